#pragma once

#include <barrier>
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

  unsigned size() const { return static_cast<unsigned>(threads_.size() + 1); }
  /// Calls `job`, which does not throw, with each number below size() at once, and waits for all.
  void run(const std::function<void(unsigned)>& job);

 private:
  const std::function<void(unsigned)>* job_ = nullptr;
  std::barrier<> turn_;
  std::vector<std::thread> threads_;
};

}  // namespace treadle::cli
