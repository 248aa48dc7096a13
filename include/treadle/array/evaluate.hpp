// Starting, awaiting and watching the work of arrays.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// Starts the work that the arrays need, as one graph, and returns without waiting.
void eval(const std::vector<Array>& arrays);
template <class... Others>
void eval(const Array& first, const Others&... others) {
  eval(std::vector<Array>{first, others...});
}

/// Waits for all array work that this thread has started.
void synchronize();

/// Which kernels eval() would run, where and why. It runs none.
std::string explain(const std::vector<Array>& arrays);
inline std::string explain(const Array& array) { return explain(std::vector<Array>{array}); }

/// The sums over all devices that arrays have used.
struct ArrayCounters : Counters {
  /// Times that work could not run where it was meant to, and ran elsewhere.
  std::uint64_t fallbacks = 0;
};
/// A snapshot, which starts no work. Its `limit_bytes` is 0: ask a Device for that.
ArrayCounters counters();
/// Makes peak_bytes start again from the bytes in use.
void reset_peak_bytes();

/// In strict mode a fallback throws UnsupportedError. Gives the former setting.
bool set_strict(bool strict);
/// Counts a fallback that is about to happen, or throws in strict mode. `reason` says what moves and why.
void note_fallback(std::string_view reason);

/// With fusion off, each operation is a kernel of its own. That tells a fault of fusion from any other. Gives the
/// former setting.
bool set_fusion(bool fuses);

/// On the CPU, and under "auto" for arrays in the host's memory, an operation on at most this many items runs at once
/// instead of being recorded. So does one on numbers that the host knows, wherever they are placed, except on the
/// interpreter. The default is 8,192, and 0 has everything recorded. Gives the former setting.
std::int64_t set_eager_limit(std::int64_t items);

/// With this on, WebGPU's drivers may reassociate, contract and fold the float arithmetic of the elementwise work that
/// starts from then on, as inside a kernel's relaxed(). Gives the former setting.
bool set_relaxed_floats(bool relaxes);

/// When a check is recorded whose failure shows only later, `describe` is asked where the user's program is, such as
/// "solver.py:12". It is called without any of the library's locks.
void set_call_site_source(std::string (*describe)());
/// What it says, or nothing.
std::string current_call_site();

/// `hook` is called before a thread waits for a lock, a compiler or a device, or starts work on one. A front end can
/// then keep its interpreter's lock through calls that only record.
void set_blocking_hook(void (*hook)());

/// While an array waits for a device, `check` is called every few milliseconds. What it throws ends the wait. The
/// thread's queued work on the host is then abandoned, which poisons its results. Work on a GPU goes on.
void set_interruption_check(void (*check)());

}  // namespace treadle
