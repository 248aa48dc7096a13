#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace treadle {

/// Work that can run on a spare thread while its owner goes on, such as a call of a compiler. Any thread may use it.
/// A fork waits for all tasks that have been started, and the end of the process for those that are running.
class BackgroundTask {
 public:
  explicit BackgroundTask(std::function<void()> work) : work_(std::move(work)) {}
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;
  /// Waits if the work is running, and otherwise drops it.
  ~BackgroundTask();

  bool is_done() const { return state_ == State::Done; }
  bool has_failed() const { return state_ == State::Failed; }

  /// Offers it to the spare threads, unless it has been offered or run.
  void start();
  /// Returns once it is done. The caller runs it if no other thread is doing so. Work that has failed is tried again,
  /// so the caller gets the exception.
  void finish();

 private:
  enum class State : std::uint8_t { New, Queued, Running, Failed, Done };
  class Workers;

  std::function<void()> work_;
  std::atomic<State> state_ = State::New;
};

}  // namespace treadle
