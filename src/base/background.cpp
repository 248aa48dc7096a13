#include "base/background.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>

#include "base/fork.hpp"
#include "base/system.hpp"

namespace treadle {

/// Its mutex guards every change to a task's state.
class BackgroundTask::Workers {
 public:
  /// Never destroyed, since its threads wait on it until the process ends.
  static Workers& all() {
    static Workers* workers = [] {
      on_fork([] { all().wait_until_idle(); }, [] { workers = new Workers(); });
      std::atexit([] { all().stop(); });
      return new Workers();
    }();
    return *workers;
  }

  /// Then the mutex may stay locked, and a task running, for ever.
  static bool have_vanished() { return was_forked_mid_call() || system::other_threads_are_gone(); }

  void offer(BackgroundTask& task) {
    const std::scoped_lock lock(mutex_);
    if (task.state_ != State::New || has_stopped_) return;
    if (queue_.size() + running_ >= threads_.size() && threads_.size() < most_threads_) {
      threads_.emplace_back(stack_bytes, [this] { serve(); });
    }
    queue_.push_back(&task);
    task.state_ = State::Queued;
    changed_.notify_all();
  }

  /// Waits while the task is running. Then gives false if it is done, and else leaves it to the caller.
  bool claim(BackgroundTask& task) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return task.state_ != State::Running; });
    if (task.state_ == State::Done) return false;
    std::erase(queue_, &task);
    task.state_ = State::Running;
    return true;
  }

  void run(BackgroundTask& task) {
    const auto end_as = [&](State state) {
      const std::scoped_lock lock(mutex_);
      task.state_ = state;
      changed_.notify_all();
    };
    try {
      task.work_();
    } catch (...) {
      end_as(State::Failed);
      throw;
    }
    task.work_ = nullptr;
    end_as(State::Done);
  }

 private:
  /// Compilers recurse deeply.
  static constexpr std::size_t stack_bytes = 16 << 20;

  void serve() {
    ForkGuard::exempt_this_thread();
    std::unique_lock lock(mutex_);
    for (;; --running_, changed_.notify_all()) {
      changed_.wait(lock, [&] { return !queue_.empty() && !has_stopped_; });
      BackgroundTask& task = *queue_.front();
      queue_.pop_front();
      task.state_ = State::Running;
      ++running_;
      lock.unlock();
      try {
        run(task);
      } catch (...) {  // NOLINT(bugprone-empty-catch): finish() repeats the work, and throws.
      }
      lock.lock();
    }
  }

  void wait_until_idle() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return running_ == 0 && (queue_.empty() || has_stopped_); });
  }

  void stop() {
    if (have_vanished()) return;
    std::unique_lock lock(mutex_);
    has_stopped_ = true;
    changed_.wait(lock, [&] { return running_ == 0; });
  }

  const std::size_t most_threads_ = std::min(system::core_count(), 8U);
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<BackgroundTask*> queue_;
  std::vector<system::Thread> threads_;
  std::size_t running_ = 0;
  bool has_stopped_ = false;
};

// NOLINTNEXTLINE(bugprone-exception-escape): only locking could throw.
BackgroundTask::~BackgroundTask() {
  if ((state_ == State::Queued || state_ == State::Running) && !Workers::have_vanished()) Workers::all().claim(*this);
}

void BackgroundTask::start() {
  if (state_ != State::New) return;
  const ForkGuard until_it_is_queued;
  Workers::all().offer(*this);
}

void BackgroundTask::finish() {
  if (is_done()) return;
  about_to_block();
  const ForkGuard until_it_is_done;
  if (Workers::all().claim(*this)) Workers::all().run(*this);
}

}  // namespace treadle
