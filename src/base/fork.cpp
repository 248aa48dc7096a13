#include "base/fork.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "base/system.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

/// The call in the way may itself be waiting for something that the forking thread holds.
constexpr auto longest_wait_to_fork = std::chrono::seconds(10);

enum class Gate : std::uint8_t { Open, Forking, Broken };

struct ForkHook {
  void (*before)();
  void (*in_child)();
};

std::atomic<Gate> gate = Gate::Open;
std::atomic<unsigned> threads_inside = 0;
thread_local unsigned guard_depth = 0;
std::atomic<void (*)()> blocking_hook = nullptr;
unsigned generation = 0;
bool is_quiescent = false;  ///< At the fork that is under way.

std::vector<ForkHook>& fork_hooks() {
  static auto& hooks = *new std::vector<ForkHook>();
  return hooks;
}

void pause_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

void prepare_fork() {
  for (Gate seen = Gate::Open; !gate.compare_exchange_strong(seen, Gate::Forking); seen = Gate::Open) {
    if (seen == Gate::Broken) return;
    pause_briefly();
  }
  const auto deadline = std::chrono::steady_clock::now() + longest_wait_to_fork;
  is_quiescent = false;
  while (guard_depth == 0 && std::chrono::steady_clock::now() < deadline) {
    is_quiescent = threads_inside == 0;
    if (is_quiescent) break;
    pause_briefly();
  }
  if (!is_quiescent) return;
  for (const ForkHook& hook : fork_hooks()) {
    if (hook.before != nullptr) hook.before();
  }
}

void resume_parent() {
  if (gate == Gate::Forking) gate = Gate::Open;
}

void resume_child() {
  ++generation;
  gate = is_quiescent ? Gate::Open : Gate::Broken;
  if (!is_quiescent) return;
  // A thread that has just found the gate shut may still be counted.
  threads_inside = 0;
  for (const ForkHook& hook : fork_hooks()) {
    if (hook.in_child != nullptr) hook.in_child();
  }
}

[[maybe_unused]] const bool watches_forks = (system::at_fork(prepare_fork, resume_parent, resume_child), true);

}  // namespace

unsigned fork_generation() { return generation; }

bool was_forked_mid_call() { return gate == Gate::Broken; }

void ForkGuard::enter() {
  unsigned& depth = guard_depth;
  while (depth == 0) {
    ++threads_inside;
    if (gate == Gate::Open) break;
    --threads_inside;
    if (gate == Gate::Broken) {
      throw DeviceError(
          "this process was forked in the middle of a call to Treadle; start it with spawn (in Python, "
          "multiprocessing.get_context('spawn'))");
    }
    about_to_block();
    pause_briefly();
  }
  ++depth;
}

void ForkGuard::leave() {
  if (--guard_depth == 0) --threads_inside;
}

void ForkGuard::exempt_this_thread() { ++guard_depth; }

void about_to_block() {
  if (const auto hook = blocking_hook.load()) hook();
}

void on_blocking(void (*hook)()) { blocking_hook = hook; }

void on_fork(void (*before)(), void (*in_child)()) {
  static Mutex mutex;
  const std::scoped_lock lock(mutex);
  fork_hooks().push_back({before, in_child});
}

}  // namespace treadle
