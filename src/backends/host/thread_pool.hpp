#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>

namespace treadle::host {

/// The stack of each thread that runs kernels. It holds a workgroup's arrays: up to 4 MiB of Local and 1 MiB of Shared.
inline constexpr std::size_t kernel_stack_bytes = 16 << 20;

/// Calls `work(first, end)` on ranges that cover 0 to `count`, in any order, on this thread and on whichever of the
/// pool's are free. Any number of threads may call it at once, and none waits for another's job. Throws the first
/// exception that any call throws.
void run_on_all_cores(std::uint32_t count, const std::function<void(std::uint32_t, std::uint32_t)>& work);

/// One core copies at a fraction of the speed of memory, and of a GPU's bus.
void copy_on_all_cores(std::byte* to, const std::byte* from, std::uint64_t bytes);

/// Labels the jobs that this thread starts from now on, as work that a thread with a small stack may join. Null is no
/// label.
void label_jobs(const void* label);
/// Once `*flag` is set, the jobs that this thread starts from now on skip the ranges that they have not begun.
void stop_jobs_when(const std::atomic<bool>* flag);
/// Works on a running job with that label, if there is one and it has a core to spare.
void join_labelled_job(const void* label);

/// Polls for a moment before the caller sleeps, since waking a thread takes longer than small work does.
template <class Condition>
void linger(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

}  // namespace treadle::host
