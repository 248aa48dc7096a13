#pragma once

#include <chrono>

#include "base/fork.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/runtime/profiler.hpp"

namespace treadle {

/// What a Profiler has gathered on one device. Any thread may add to it.
class ProfileLog {
 public:
  using Clock = std::chrono::steady_clock;

  /// Ties the device's clock to the host's, on which `start` is the profile's zero.
  ProfileLog(backend::Driver& driver, Clock::time_point start);

  void add(ProfiledSpan span, std::unique_ptr<backend::Mark> begin, std::unique_ptr<backend::Mark> end);
  /// A compile that ends now.
  void add_compile(const std::string& name, Clock::time_point begin);

  /// Waits for them.
  std::vector<ProfiledSpan> spans();

 private:
  struct Pending {
    ProfiledSpan span;
    std::unique_ptr<backend::Mark> begin;
    std::unique_ptr<backend::Mark> end;
  };

  double seconds_at(Clock::time_point time) const { return std::chrono::duration<double>(time - start_).count(); }

  Clock::time_point start_;
  std::unique_ptr<backend::Mark> origin_;
  double origin_seconds_ = 0;
  Mutex mutex_;
  std::vector<Pending> pending_;
  std::vector<ProfiledSpan> spans_;
};

/// Calls `enqueue`, and times what that gives the stream's queue if the device is being profiled.
template <class Enqueue>
void profiled(StreamState& stream, Activity activity, std::string_view name, std::uint64_t size,
              const Enqueue& enqueue) {
  const std::shared_ptr<ProfileLog> log = stream.shared.profile.load();
  if (!log) return enqueue();
  std::unique_ptr<backend::Mark> begin = stream.queue->mark();
  enqueue();
  log->add({.activity = activity, .name = std::string(name), .stream = stream.number, .size = size}, std::move(begin),
           stream.queue->mark());
}

}  // namespace treadle
