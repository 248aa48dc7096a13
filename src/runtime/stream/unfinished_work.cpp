#include "runtime/stream/unfinished_work.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <unordered_set>

namespace treadle {
namespace {

/// How long Ctrl-C waits for other threads to stop following a queue. Most do so only to reuse a block of the pool.
constexpr std::chrono::milliseconds patience_with_followers(50);

std::atomic<bool> has_abandoned_work = false;

}  // namespace

void UnfinishedWork::forget_all_but_unfinished(std::uint64_t next_task) {
  if (!submissions_.empty() && submissions_.back().end != next_task) submissions_.clear();
  const std::uint64_t done = queue_->tasks_done();
  while (!submissions_.empty() && submissions_.front().end <= done) submissions_.pop_front();
}

void UnfinishedWork::log(std::uint64_t first, std::vector<LedgerItem::Touch> touches, bool is_brief) {
  forget_all_but_unfinished(first);
  submissions_.push_back({first, queue_->tasks_given(), std::move(touches), is_brief});
}

bool UnfinishedWork::may_abandon() const {
  if (queue_ == nullptr) return false;
  const auto end = std::chrono::steady_clock::now() + patience_with_followers;
  while (queue_->has_blocked_followers()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

LedgerItem UnfinishedWork::abandon() {
  has_abandoned_work = true;
  forget_all_but_unfinished(queue_->tasks_given());
  LedgerItem item = {.defers = true, .spoils = abandonment()};
  std::unordered_set<const Poison*> spoilt;
  const auto is_spoilt = [&](const LedgerItem::Touch& touch) { return spoilt.contains(touch.poison.get()); };
  // A launch that writes nothing checks the inputs of later ones, whose results cannot be trusted without it.
  bool has_dropped_check = false;
  for (const Submission& submission : std::exchange(submissions_, {})) {
    if (submission.is_brief && !has_dropped_check && std::ranges::none_of(submission.touches, is_spoilt)) continue;
    queue_->abandon(submission.first, submission.end);
    const std::size_t earlier_writes = item.touches.size();
    for (const LedgerItem::Touch& touch : submission.touches) {
      if (!touch.use.written) continue;
      spoilt.insert(touch.poison.get());
      item.touches.push_back({touch.poison, touch.begin, touch.end, {.written = true}});
    }
    has_dropped_check |= item.touches.size() == earlier_writes;
  }
  return item;
}

const Cause& abandonment() {
  static const Cause& cause = *new Cause(std::make_shared<std::string>(
      "this array depends on work that was abandoned when a wait was interrupted, as by Ctrl-C; compute it again"));
  return cause;
}

bool may_be_abandoned(const BufferRange& buffer) {
  if (!has_abandoned_work.load(std::memory_order_relaxed) || !buffer.allocation) return false;
  const std::scoped_lock lock(buffer.allocation->device->submitting);
  return !buffer.allocation->poison->is_certainly_sound();
}

}  // namespace treadle
