#include "grep/ordered_output.hpp"

#include <iostream>
#include <utility>

#include "io/records.hpp"

namespace treadle::cli {
namespace {

/// Of one running job, and of all finished ones.
constexpr std::size_t most_waiting_bytes = 16 << 20;

}  // namespace

void OrderedOutput::write(Printed& printed, bool waits) {
  std::unique_lock lock(mutex_);
  if (waits || printed.out.size() > most_waiting_bytes) turn_moved_.wait(lock, [&] { return turn_ == printed.job; });
  if (turn_ != printed.job) return;
  // No other job writes during this one's turn.
  lock.unlock();
  write_now(printed);
  if (waits) flush_output();
}

void OrderedOutput::finish(Printed printed) {
  std::unique_lock lock(mutex_);
  turn_moved_.wait(lock, [&] { return turn_ == printed.job || finished_bytes_ < most_waiting_bytes; });
  finished_bytes_ += printed.out.size();
  const std::uint64_t job = printed.job;
  finished_.emplace(job, std::move(printed));
  while (auto next = finished_.extract(turn_)) {
    finished_bytes_ -= next.mapped().out.size();
    write_now(next.mapped());
    ++turn_;
  }
  turn_moved_.notify_all();
}

void OrderedOutput::write_now(Printed& printed) {
  const std::string_view out = printed.out;
  std::size_t done = 0;
  const auto write_to = [&](std::size_t end) {
    if (printed.first_group < end) {
      std::cout << out.substr(done, printed.first_group - done) << (has_group_ ? group_separator_ : "");
      done = std::exchange(printed.first_group, std::string::npos);
      has_group_ = true;
    }
    std::cout << out.substr(done, end - done);
    done = end;
  };
  for (const auto& [place, line] : printed.errors) {
    write_to(place);
    std::cerr << "treadle: " + line + '\n';
  }
  write_to(out.size());
  if (is_line_buffered_ || !std::cout) flush_output();
  printed.out.clear();
  printed.errors.clear();
}

}  // namespace treadle::cli
