#include "backends/host/host_driver.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "backends/host/thread_pool.hpp"
#include "base/fork.hpp"
#include "base/system.hpp"
#include "runtime/stream/unfinished_work.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::host {
namespace {

struct HostStorage : backend::Storage {
  void* address() const override { return pages.get(); }

  std::shared_ptr<std::byte> pages;
};

/// The address, which keeps its pages alive for a queued task.
std::shared_ptr<std::byte> pinned(backend::Address address) {
  const auto& pages = static_cast<HostStorage*>(address.storage)->pages;
  return {pages, pages.get() + address.offset};
}

class HostMark : public backend::Mark {
 public:
  using Time = std::chrono::steady_clock::time_point;

  explicit HostMark(std::shared_future<Time> reached) : reached(std::move(reached)) {}

  bool is_done() override { return reached.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  void wait() override { reached.wait(); }
  double seconds_since(backend::Mark& earlier) override {
    return std::chrono::duration<double>(reached.get() - static_cast<HostMark&>(earlier).reached.get()).count();
  }

  std::shared_future<Time> reached;
};

class HostQueue : public AbandonableQueue {
 public:
  HostQueue() {
    // The first all() holds a static's initialisation guard, which a child forked meanwhile would wait on for ever.
    const ForkGuard until_it_is_registered;
    const std::scoped_lock lock(all().mutex);
    all().queues.insert(this);
  }
  HostQueue(const HostQueue&) = delete;
  HostQueue& operator=(const HostQueue&) = delete;
  ~HostQueue() override {  // NOLINT(bugprone-exception-escape): the worker is running, so enqueue() starts none.
    const ForkGuard until_it_is_gone;
    if (worker_) {
      enqueue(nullptr);
      worker_->join();
    }
    const std::scoped_lock lock(all().mutex);
    all().queues.erase(this);
  }

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    wait_until_idle();
    copy_on_all_cores(pinned(to).get(), bytes.data(), bytes.size());
  }

  void download(backend::Address from, std::span<std::byte> bytes) override {
    finish();
    copy_on_all_cores(bytes.data(), pinned(from).get(), bytes.size());
  }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    enqueue_task([to = pinned(to), from = pinned(from), bytes] { copy_on_all_cores(to.get(), from.get(), bytes); });
  }

  void launch(const backend::Dispatch& dispatch) override {
    const auto* program = static_cast<const HostProgram*>(dispatch.program);
    if (dispatch.is_brief && program->fits_any_stack() && is_idle()) return run_here(*program, dispatch);
    HostDispatch own = {{}, dispatch.parameters, dispatch.workgroups, dispatch.is_brief};
    std::vector<std::shared_ptr<std::byte>> alive;
    for (const backend::Address& buffer : dispatch.buffers)
      own.buffers.push_back(alive.emplace_back(pinned(buffer)).get());
    enqueue_task([this, program, own = std::move(own), alive = std::move(alive), fault = dispatch.fault] {
      label_jobs(program->fits_any_stack() ? this : nullptr);
      const std::string found = program->run(own);
      if (fault && fault->empty()) *fault = found;
    });
  }

  void follow(backend::Queue& earlier) override {
    auto& queue = static_cast<HostQueue&>(earlier);
    if (queue.is_idle()) return;
    ++blocked_followers;
    queue.wait_until_idle();
    --blocked_followers;
  }

  void finish() override {
    wait_until_idle();
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  std::unique_ptr<backend::Mark> mark() override {
    const auto time = std::make_shared<std::promise<HostMark::Time>>();
    auto mark = std::make_unique<HostMark>(time->get_future());
    enqueue([time] { time->set_value(std::chrono::steady_clock::now()); });
    return mark;
  }

  void wait_for(backend::Mark& mark) override {
    enqueue([reached = static_cast<HostMark&>(mark).reached] { reached.wait(); });
  }

  std::uint64_t tasks_given() const override { return tasks_given_; }
  std::uint64_t tasks_done() const override { return tasks_done_; }
  bool has_blocked_followers() const override { return blocked_followers != 0; }

  bool finishes_within(std::chrono::milliseconds time) override {
    if (is_idle()) return true;
    about_to_block();
    const auto is_done = [this, awaited = given_.load()] { return done_ >= awaited; };
    linger(is_done);
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, time, is_done);
  }

  void abandon(std::uint64_t first, std::uint64_t end) override {
    const std::scoped_lock lock(mutex_);
    abandoned_.emplace(end, first);
    if (is_abandoned(tasks_done_)) stops_task_ = true;
  }

 private:
  struct Registry {
    Registry() { on_fork(finish_all, restart_all); }

    Mutex mutex;
    std::set<HostQueue*> queues;
  };

  static Registry& all() {
    static auto& registry = *new Registry();
    return registry;
  }

  // A fork waits for queued work, so that the child inherits whole results.
  static void finish_all() {
    for (HostQueue* queue : all().queues) queue->wait_until_idle();
  }

  // The child has no workers, though their waits are still recorded in the mutex and the condition variable.
  static void restart_all() {
    for (HostQueue* queue : all().queues) {
      std::construct_at(&queue->mutex_);
      std::construct_at(&queue->changed_);
      queue->worker_.reset();
    }
  }

  bool is_idle() const { return done_ == given_; }

  void run_here(const HostProgram& program, const backend::Dispatch& dispatch) {
    brief_.buffers.clear();
    for (const backend::Address& buffer : dispatch.buffers)
      brief_.buffers.push_back(bytes_of(*buffer.storage) + buffer.offset);
    brief_.parameters = dispatch.parameters;
    brief_.workgroups = dispatch.workgroups;
    program.run(brief_);
  }

  /// The caller holds the mutex. Tasks are asked about in order.
  bool is_abandoned(std::uint64_t task) {
    abandoned_.erase(abandoned_.begin(), abandoned_.upper_bound(task));
    return !abandoned_.empty() && abandoned_.begin()->second <= task;
  }

  /// A dispatch or a copy, which can be abandoned, unlike a mark.
  void enqueue_task(std::function<void()> task) { enqueue(std::move(task), true); }

  /// An empty function ends the worker.
  void enqueue(std::function<void()> run, bool is_task = false) {
    const ForkGuard until_it_is_queued;
    const std::scoped_lock lock(mutex_);
    if (!worker_) worker_.emplace(kernel_stack_bytes, [this] { work(); });
    entries_.push_back({std::move(run), is_task});
    if (is_task) ++tasks_given_;
    ++given_;
    changed_.notify_all();
  }

  void wait_until_idle() {
    if (is_idle()) return;
    about_to_block();
    const auto is_done = [this, awaited = given_.load()] { return done_ >= awaited; };
    // This thread has a core, which a thread of the pool would otherwise have to wait for.
    linger([&] {
      join_labelled_job(this);
      return is_done();
    });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, is_done);
  }

  void work() {
    ForkGuard::exempt_this_thread();
    stop_jobs_when(&stops_task_);
    std::unique_lock lock(mutex_);
    for (;; ++done_, changed_.notify_all()) {
      if (entries_.empty()) {
        lock.unlock();
        linger([this] { return given_ > done_; });
        lock.lock();
      }
      changed_.wait(lock, [&] { return !entries_.empty(); });
      const Entry entry = std::move(entries_.front());
      entries_.pop_front();
      if (!entry.run) return;
      stops_task_ = entry.is_task && is_abandoned(tasks_done_);
      lock.unlock();
      std::exception_ptr failure;
      try {
        if (!entry.is_task || !stops_task_) entry.run();
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (entry.is_task) ++tasks_done_;
      if (failure && !failure_) failure_ = failure;
    }
  }

  struct Entry {
    std::function<void()> run;
    bool is_task;
  };

  static inline std::atomic<unsigned> blocked_followers = 0;  ///< Of all queues.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
  std::atomic<std::uint64_t> given_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> tasks_given_ = 0;
  std::atomic<std::uint64_t> tasks_done_ = 0;
  std::map<std::uint64_t, std::uint64_t> abandoned_;  ///< The first task of each range, by its end.
  std::atomic<bool> stops_task_ = false;              ///< The running one.
  std::exception_ptr failure_;
  std::optional<system::Thread> worker_;
  HostDispatch brief_ = {{}, {}, 0, true};  ///< Kept between launches for its capacity.
};

}  // namespace

std::byte* bytes_of(backend::Storage& storage) { return static_cast<HostStorage&>(storage).pages.get(); }

std::unique_ptr<backend::Storage> HostDriver::allocate(std::uint64_t bytes) {
  auto storage = std::make_unique<HostStorage>();
  storage->pages = system::allocate_pages(bytes);
  if (!storage->pages) throw OutOfMemoryError("the host is out of memory");
  return storage;
}

std::unique_ptr<backend::Storage> HostDriver::wrap(void* address, std::shared_ptr<void> owner) {
  auto storage = std::make_unique<HostStorage>();
  storage->pages = {std::move(owner), static_cast<std::byte*>(address)};
  return storage;
}

std::unique_ptr<backend::Queue> HostDriver::make_queue() { return std::make_unique<HostQueue>(); }

}  // namespace treadle::host
