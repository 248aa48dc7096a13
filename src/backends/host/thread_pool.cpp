// A work-stealing pool that takes no lock.
//
// A job is cut into one share for each core. A thread works through its share from the front, and when that is empty
// it steals the back half of another. A thread asks for the same share of every job, so consecutive kernels over one
// array find their part of it in that core's cache. The caller alone can finish a job, so it never waits for a thread
// to wake.
#include "backends/host/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <optional>

#include "base/fork.hpp"
#include "base/system.hpp"
#include "base/system/waiting.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::host {
namespace {

using RangeWork = std::function<void(std::uint32_t, std::uint32_t)>;

constexpr std::size_t cache_line = 64;
constexpr unsigned no_core = ~0U;
/// A job that can be stopped looks at its flag about this often, unless one number takes longer.
constexpr std::chrono::microseconds time_between_looks(500);

class Job {
 public:
  /// The first share is the caller's.
  Job(std::uint32_t count, unsigned cores, const RangeWork& work, const std::atomic<bool>* stop)
      : work_(work), stop_(stop), shares_(std::min(count, cores)) {
    const auto start = [&](std::uint64_t k) { return static_cast<std::uint32_t>(count * k / shares_.size()); };
    for (std::size_t k = 0; k < shares_.size(); ++k) {
      shares_[k].rest.store({start(k), start(k + 1)}, std::memory_order_relaxed);
    }
    shares_[0].has_thread.store(true, std::memory_order_relaxed);
  }

  /// Returns once no work is left to start.
  void work_on(std::size_t own) {
    std::uint64_t slice = 1;
    do {
      while (const std::optional<Span> next = take_front(shares_[own])) run(*next, slice);
    } while (steal_for(own));
  }

  /// The same on a share that has no thread yet, if there is one, so that a job never has more threads than cores.
  void join(std::size_t preferred) {
    for (std::size_t k = 0; k < shares_.size(); ++k) {
      const std::size_t own = (preferred + k) % shares_.size();
      if (!shares_[own].has_thread && !shares_[own].has_thread.exchange(true)) return work_on(own);
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(8) Span {
    std::uint32_t first;
    std::uint32_t end;
  };
  struct alignas(cache_line) Share {
    std::atomic<Span> rest;
    std::atomic<bool> has_thread = false;
  };

  // What a thread has taken cannot be stolen, so it takes an eighth at a time.
  static std::optional<Span> take_front(Share& share) {
    for (Span rest = share.rest; rest.first < rest.end;) {
      const std::uint32_t cut = rest.first + std::max((rest.end - rest.first) / 8, 1U);
      if (share.rest.compare_exchange_weak(rest, {cut, rest.end})) return Span{rest.first, cut};
    }
    return std::nullopt;
  }

  bool steal_for(std::size_t own) {
    for (std::size_t k = 1; k < shares_.size(); ++k) {
      Share& victim = shares_[(own + k) % shares_.size()];
      for (Span rest = victim.rest; rest.first < rest.end;) {
        const std::uint32_t cut = rest.first + (rest.end - rest.first) / 2;
        if (!victim.rest.compare_exchange_weak(rest, {rest.first, cut})) continue;
        shares_[own].rest = {cut, rest.end};
        return true;
      }
    }
    return false;
  }

  /// `slice` is how many numbers go between looks at the flag. It grows for as long as they take little time.
  void run_until_stopped(Span span, std::uint64_t& slice) const {
    while (!stop_->load(std::memory_order_relaxed)) {
      if (span.end - span.first <= slice) return work_(span.first, span.end);
      const auto begin = std::chrono::steady_clock::now();
      const auto cut = static_cast<std::uint32_t>(span.first + slice);
      work_(span.first, cut);
      span.first = cut;
      if (4 * (std::chrono::steady_clock::now() - begin) < time_between_looks) slice *= 4;
    }
  }

  void run(Span span, std::uint64_t& slice) {
    try {
      stop_ == nullptr ? work_(span.first, span.end) : run_until_stopped(span, slice);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const RangeWork& work_;
  const std::atomic<bool>* stop_;
  std::vector<Share> shares_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

/// Where a caller shows its job to other threads. A visitor counts itself in before it looks, and the caller hides the
/// job before it waits for the count to be 0, so no visitor sees a job that has been destroyed.
class alignas(cache_line) Slot {
 public:
  bool offer(Job& job, const void* label) {
    if (is_taken_ || is_taken_.exchange(true)) return false;
    label_ = label;
    job_ = &job;
    return true;
  }

  void withdraw() {
    job_ = nullptr;
    linger([this] { return visitors_ == 0; });
    for (unsigned seen = 0; (seen = visitors_) != 0;) system::sleep_while(visitors_, seen);
    is_taken_ = false;
  }

  /// With a label, it joins only a job that has that label.
  void visit(std::size_t preferred_share, const void* label = nullptr) {
    const auto wanted_job = [&] {
      Job* job = job_;
      return label == nullptr || label == label_ ? job : nullptr;
    };
    if (wanted_job() == nullptr) return;
    ++visitors_;
    if (Job* job = wanted_job()) job->join(preferred_share);
    if (--visitors_ == 0) system::wake_all(visitors_);
  }

 private:
  std::atomic<bool> is_taken_ = false;
  std::atomic<Job*> job_ = nullptr;
  std::atomic<const void*> label_ = nullptr;
  std::atomic<unsigned> visitors_ = 0;
};

class ThreadPool {
 public:
  ThreadPool() {
    for (unsigned k = 1; k < cores_; ++k) threads_.emplace_back(kernel_stack_bytes, [this, k] { serve(k); });
  }

  void run(std::uint32_t count, const RangeWork& work, const void* label, const std::atomic<bool>* stop) {
    Job job(count, cores_, work, stop);
    Slot* slot = offer(job, label);
    job.work_on(0);
    if (slot != nullptr) slot->withdraw();
    job.rethrow_failure();
  }

  void join(const void* label) {
    for (Slot& slot : slots_) slot.visit(1, label);
  }

 private:
  Slot* offer(Job& job, const void* label) {
    for (Slot& slot : slots_) {
      if (!slot.offer(job, label)) continue;
      callers_core_.store(system::current_core().value_or(no_core), std::memory_order_relaxed);
      ++offers_;
      system::wake_all(offers_);
      return &slot;
    }
    return nullptr;
  }

  // Its polling never yields: on a busy machine that gives the core away for a whole time slice, whereas a sleeper is
  // woken at once. A queue's thread and the pool's fill all cores, so one of these gives way early to the
  // application's.
  [[noreturn]] void serve(unsigned number) {
    const std::chrono::microseconds patience(number == 1 ? 5 : 50);
    for (;;) {
      const unsigned seen = offers_;
      // Threads start at different slots, which spreads them over the callers.
      for (std::size_t k = 0; k < slots_.size(); ++k) slots_[(number - 1 + k) % slots_.size()].visit(number);
      // On the caller's core, polling would only keep the caller waiting.
      const auto end = std::chrono::steady_clock::now() + patience;
      while (offers_ == seen && system::current_core() != callers_core_.load() &&
             std::chrono::steady_clock::now() < end) {
      }
      system::sleep_while(offers_, seen);
    }
  }

  /// Any further callers run their jobs alone.
  std::array<Slot, 8> slots_;
  alignas(cache_line) std::atomic<unsigned> offers_ = 0;
  std::atomic<unsigned> callers_core_ = no_core;  ///< At the last offer.
  const unsigned cores_ = system::core_count();
  std::vector<system::Thread> threads_;
};

std::atomic<ThreadPool*> running_pool = nullptr;
thread_local const void* own_label = nullptr;
thread_local const std::atomic<bool>* own_stop = nullptr;

/// Never destroyed, since its threads wait on it until the process ends. A forked child starts one of its own.
ThreadPool& thread_pool() {
  if (running_pool == nullptr) {
    static Mutex mutex;
    const std::scoped_lock lock(mutex);
    [[maybe_unused]] static const bool watches = (on_fork(nullptr, [] { running_pool = nullptr; }), true);
    if (running_pool == nullptr) running_pool = new ThreadPool();
  }
  return *running_pool;
}

}  // namespace

void run_on_all_cores(std::uint32_t count, const RangeWork& work) {
  if (count == 1) return work(0, 1);
  if (count != 0) thread_pool().run(count, work, own_label, own_stop);
}

void copy_on_all_cores(std::byte* to, const std::byte* from, std::uint64_t bytes) {
  constexpr std::uint64_t piece = 1 << 20;
  run_on_all_cores(static_cast<std::uint32_t>(ceil_div(bytes, piece)), [&](std::uint32_t first, std::uint32_t end) {
    std::memcpy(to + first * piece, from + first * piece, std::min(bytes, end * piece) - first * piece);
  });
}

void label_jobs(const void* label) { own_label = label; }

void stop_jobs_when(const std::atomic<bool>* flag) { own_stop = flag; }

void join_labelled_job(const void* label) {
  if (ThreadPool* pool = running_pool) pool->join(label);
}

}  // namespace treadle::host
