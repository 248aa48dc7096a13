#include "io/thread_pool.hpp"

#include <algorithm>

#include "base/system/waiting.hpp"

namespace treadle::cli {

ThreadPool::ThreadPool(unsigned size) : size_(std::max(size, 1U)) {
  for (unsigned number = 1; number < size; ++number) {
    threads_.emplace_back([this, number] {
      for (meet(); job_ != nullptr; meet()) {
        (*job_)(number);
        meet();
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  meet();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::meet() {
  const unsigned held = meetings_;
  if (++arrived_ < size_) return system::sleep_while(meetings_, held);
  arrived_ = 0;
  ++meetings_;
  system::wake_all(meetings_);
}

void ThreadPool::run(const std::function<void(unsigned)>& job) {
  job_ = &job;
  meet();
  job(0);
  meet();
}

}  // namespace treadle::cli
