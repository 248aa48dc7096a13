// A forked child has only the thread that called fork(). A lock that another thread held would stay locked for ever,
// and what it guarded half changed. So fork() waits until no thread holds any of the library's locks.
#pragma once

#include <mutex>
#include <new>
#include <utility>

namespace treadle {

/// How many forks lie between this process and the one that loaded the library.
unsigned fork_generation();

/// Whether this process was forked while a call did not let go of its locks. Taking any lock then throws DeviceError.
bool was_forked_mid_call();

/// While one lives, a fork waits. They nest.
class ForkGuard {
 public:
  ForkGuard() { enter(); }
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard() { leave(); }

  static void enter();
  static void leave();
  /// From now on this thread takes locks without delaying a fork or being blocked by one. It is for worker threads: a
  /// pending fork waits for their work, so blocking them would deadlock. Something else must see that the worker is
  /// idle at the fork, either an on_fork() hook or a thread that holds a guard while it waits for the worker.
  static void exempt_this_thread();
};

/// Says that this thread may now wait or work for long, to the hook that on_blocking() was given.
void about_to_block();
void on_blocking(void (*hook)());

/// A mutex that no other thread holds at a fork.
template <class Inner>
class ForkSafeMutex {
 public:
  void lock() {
    ForkGuard::enter();
    if (inner_.try_lock()) return;
    about_to_block();
    inner_.lock();
  }
  void unlock() {
    inner_.unlock();
    ForkGuard::leave();
  }

 private:
  Inner inner_;
};
using Mutex = ForkSafeMutex<std::mutex>;
using RecursiveMutex = ForkSafeMutex<std::recursive_mutex>;

/// Has `before` called at each fork, once no thread holds a lock, and `in_child` first thing in the child. Either may
/// be null, and neither may take a lock.
void on_fork(void (*before)(), void (*in_child)());

/// Never destroys it. In a child, destroying an object of the parent's GPU driver could wait for ever.
template <class T>
void abandon(T object) {
  static_cast<void>(new (std::nothrow) T(std::move(object)));
}

}  // namespace treadle
