#include "backends/host/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/fork.hpp"
#include "base/system.hpp"

namespace treadle::host {
namespace {

using RangeWork = std::function<void(std::uint32_t, std::uint32_t)>;

class ThreadPool {
 public:
  ThreadPool() {
    for (unsigned k = 1; k < cores_; ++k) {
      threads_.emplace_back(kernel_stack_bytes, [this] {
        std::unique_lock lock(mutex_);
        for (;;) {
          offered_.wait(lock, [&] { return next_ < count_; });
          help(lock);
        }
      });
    }
  }

  void run(std::uint32_t count, const RangeWork& work) {
    const std::scoped_lock one_job(job_mutex_);
    std::unique_lock lock(mutex_);
    work_ = &work;
    next_ = 0;
    count_ = count;
    offered_.notify_all();
    help(lock);
    finished_.wait(lock, [&] { return busy_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  // Ranges shrink as the work runs out, so that the cores finish together.
  void help(std::unique_lock<std::mutex>& lock) {
    ++busy_;
    while (next_ < count_) {
      const std::uint32_t first = next_;
      const std::uint32_t end = next_ += std::max(1U, (count_ - first) / (4 * cores_));
      lock.unlock();
      std::exception_ptr failure;
      try {
        (*work_)(first, end);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (failure && !failure_) failure_ = failure;
    }
    if (--busy_ == 0) finished_.notify_one();
  }

  const unsigned cores_ = system::core_count();
  std::mutex job_mutex_;
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  const RangeWork* work_ = nullptr;
  std::uint32_t next_ = 0;
  std::uint32_t count_ = 0;
  unsigned busy_ = 0;
  std::exception_ptr failure_;
  std::vector<system::Thread> threads_;
};

/// Never destroyed, since its threads wait on it until the process ends. A forked child starts one of its own.
ThreadPool& thread_pool() {
  static std::atomic<ThreadPool*> pool = nullptr;
  if (pool == nullptr) {
    static Mutex mutex;
    const std::scoped_lock lock(mutex);
    [[maybe_unused]] static const bool watches = (on_fork(nullptr, [] { pool = nullptr; }), true);
    if (pool == nullptr) pool = new ThreadPool();
  }
  return *pool;
}

}  // namespace

void run_on_all_cores(std::uint32_t count, const RangeWork& work) {
  if (count == 1) return work(0, 1);
  thread_pool().run(count, work);
}

}  // namespace treadle::host
