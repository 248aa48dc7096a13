#include "runtime/stream/ledger.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "runtime/stream/unfinished_work.hpp"

namespace treadle {

void Ledger::enter(const std::shared_ptr<StreamErrors>& account, std::shared_ptr<const std::vector<LedgerItem>> steps) {
  std::size_t weight = 1;
  for (const LedgerItem& step : *steps) {
    for (const LedgerItem::Touch& touch : step.touches) ++touch.poison->unsettled;
    if (step.report && step.report->has_log()) weight += most_unsettled / 16;
  }
  account->unsettled += weight;
  entries_.push_back({account, std::move(steps), weight});
}

bool Ledger::holds(const StreamErrors& account, const std::shared_ptr<const std::vector<LedgerItem>>& steps) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.account.get() == &account && entry.steps == steps; });
}

void Ledger::watch(StreamErrors& account, const std::shared_ptr<const std::vector<LedgerItem>>& steps) {
  std::erase_if(account.encoded, [&](const auto& other) { return other.expired() || other.lock() == steps; });
  account.encoded.push_back(steps);
}

void Ledger::enter_watched(const std::shared_ptr<StreamErrors>& account) {
  for (const auto& watched : account->encoded) {
    auto steps = watched.lock();
    if (!steps || holds(*account, steps)) continue;
    enter(account, std::move(steps));
    entries_.back().may_not_have_run = true;
  }
}

// Work follows earlier work of its stream, and any earlier work on an allocation that it touches.
std::vector<bool> Ledger::finished_with(const StreamErrors& account) const {
  std::vector<bool> finished(entries_.size(), true);
  if (std::ranges::all_of(entries_, [&](const Entry& entry) { return entry.account.get() == &account; }))
    return finished;
  std::unordered_set<const void*> followed = {&account};
  for (std::size_t k = entries_.size(); k-- > 0;) {
    std::vector<const void*> links = {entries_[k].account.get()};
    for (const LedgerItem& step : *entries_[k].steps) {
      for (const LedgerItem::Touch& touch : step.touches) links.push_back(touch.poison.get());
    }
    finished[k] = std::ranges::any_of(links, [&](const void* link) { return followed.contains(link); });
    if (finished[k]) followed.insert(links.begin(), links.end());
  }
  return finished;
}

std::shared_ptr<Report> Ledger::report_to_copy(const StreamErrors& account) const {
  // With an encoded plan, settling also takes in what other streams launch from now on, which a copy would miss.
  if (!std::ranges::all_of(account.encoded, [](const auto& plan) { return plan.expired(); })) return nullptr;
  for (const Entry& entry : std::views::reverse(entries_)) {
    if (entry.account.get() != &account) continue;
    for (const LedgerItem& step : *entry.steps) {
      if (step.report && !step.report->has_log()) return step.report;
    }
  }
  return nullptr;
}

void Ledger::settle(const std::shared_ptr<StreamErrors>& account, const std::shared_ptr<backend::Queue>& queue,
                    const PageCopy& since) {
  enter_watched(account);
  if (account->unsettled == 0) return;
  const std::vector<bool> finished = finished_with(*account);
  std::vector<const Report*> due;
  std::unordered_set<const Report*> seen = {nullptr};
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    for (const LedgerItem& step : *entries_[k].steps) {
      if (finished[k] && seen.insert(step.report.get()).second) due.push_back(step.report.get());
    }
  }
  const auto [causes, lines] = reports->collect(queue, due, since);
  for (std::size_t k = 0; k < due.size(); ++k) {
    if (!causes[k]) continue;
    for (Entry& entry : entries_) entry.causes.try_emplace(due[k], causes[k]);
  }

  std::vector<Entry> rest;
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    if (finished[k]) {
      apply(entries_[k]);
    } else {
      rest.push_back(std::move(entries_[k]));
    }
  }
  entries_ = std::move(rest);
  // Last, so that no failure is lost if the user's on_print throws.
  reports->print(lines);
}

namespace {

Cause inherited_cause(const LedgerItem& step) {
  Cause cause = step.spoils;
  for (const LedgerItem::Touch& touch : step.touches) {
    if (cause || !(touch.use.read || (touch.use.written && step.may_write_part))) continue;
    const Cause found = touch.poison->cause_in(touch.begin, touch.end);
    if (touch.use.read || found == abandonment()) cause = found;
  }
  return cause;
}

}  // namespace

void Ledger::apply(const Entry& entry) {
  StreamErrors& account = *entry.account;
  account.unsettled -= entry.weight;
  bool has_run = !entry.may_not_have_run;
  for (const LedgerItem& step : *entry.steps) {
    for (const LedgerItem::Touch& touch : step.touches) --touch.poison->unsettled;
    has_run |= entry.causes.contains(step.report.get());
  }
  if (!has_run) return;
  for (const LedgerItem& step : *entry.steps) {
    const Cause inherited = inherited_cause(step);
    const auto told = entry.causes.find(step.report.get());
    const Cause own = told == entry.causes.end() ? nullptr : told->second;
    const Cause& cause = inherited ? inherited : own;
    Cause& first = step.defers ? account.deferred : account.failure;
    if (!first && (own || step.reads_back)) first = cause;
    for (const LedgerItem::Touch& touch : step.touches) {
      if (touch.use.written) touch.poison->set(touch.begin, touch.end, cause);
    }
  }
}

}  // namespace treadle
