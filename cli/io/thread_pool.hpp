#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace treadle::cli {

/// Threads that are kept, to do one job after another together.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  unsigned size() const { return size_; }
  /// Calls `job`, which does not throw, with each number below size() at once, and waits for all.
  void run(const std::function<void(unsigned)>& job);

 private:
  /// A barrier for all its threads and the caller.
  void meet();

  const unsigned size_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::atomic<unsigned> arrived_ = 0;
  std::atomic<unsigned> meetings_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace treadle::cli
