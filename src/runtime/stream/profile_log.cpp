#include "runtime/stream/profile_log.hpp"

namespace treadle {

ProfileLog::ProfileLog(backend::Driver& driver, Clock::time_point start) : start_(start) {
  const std::unique_ptr<backend::Queue> queue = driver.make_queue();
  queue->finish();
  origin_ = queue->mark();
  origin_->wait();
  origin_seconds_ = seconds_at(Clock::now());
}

void ProfileLog::add(ProfiledSpan span, std::unique_ptr<backend::Mark> begin, std::unique_ptr<backend::Mark> end) {
  const std::scoped_lock lock(mutex_);
  pending_.push_back({std::move(span), std::move(begin), std::move(end)});
}

void ProfileLog::add_compile(const std::string& name, Clock::time_point begin) {
  const double start = seconds_at(begin);
  const std::scoped_lock lock(mutex_);
  spans_.push_back(
      {.activity = Activity::Compile, .name = name, .start = start, .seconds = seconds_at(Clock::now()) - start});
}

std::vector<ProfiledSpan> ProfileLog::spans() {
  const std::scoped_lock lock(mutex_);
  for (Pending& each : std::exchange(pending_, {})) {
    each.end->wait();
    each.span.start = origin_seconds_ + each.begin->seconds_since(*origin_);
    each.span.seconds = each.end->seconds_since(*each.begin);
    spans_.push_back(std::move(each.span));
  }
  return spans_;
}

}  // namespace treadle
