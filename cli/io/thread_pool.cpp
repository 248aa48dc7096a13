#include "io/thread_pool.hpp"

namespace treadle::cli {

ThreadPool::ThreadPool(unsigned size) : turn_(size) {
  for (unsigned number = 1; number < size; ++number) {
    threads_.emplace_back([this, number] {
      for (turn_.arrive_and_wait(); job_ != nullptr; turn_.arrive_and_wait()) {
        (*job_)(number);
        turn_.arrive_and_wait();
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  turn_.arrive_and_wait();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(const std::function<void(unsigned)>& job) {
  job_ = &job;
  turn_.arrive_and_wait();
  job(0);
  turn_.arrive_and_wait();
}

}  // namespace treadle::cli
