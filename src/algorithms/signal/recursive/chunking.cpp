#include "algorithms/signal/recursive/chunking.hpp"

namespace treadle::signal {
namespace {

/// Up to this amplification, the order in which a step rounds changes the error by little.
constexpr double most_fused_amplification = 32;
/// Errors of two filters that round differently are alike only over several independent stretches of a row.
constexpr std::uint64_t least_stretches = 8;
/// More parts of states than this, as double words, do not fit a thread's registers.
constexpr std::uint64_t widest_compensated = 32;

/// Below this, the scan's double words add less error than one step of a serial filter.
double most_amplification(DType type) { return type == DType::F32 ? 0x1p18 : 0x1p46; }

/// Whether so many rows would finish sooner whole than in chunks that take `cost` times the work.
bool are_whole_rows_faster(const DeviceProperties& device, std::uint64_t rows, std::uint64_t cost) {
  // A CPU counts 1,024 threads a core. A GPU is limited by memory, whatever the arithmetic costs.
  return rows * (device.kind == DeviceKind::Cpu ? 1024 * cost : 4) >= device.resident_threads;
}

}  // namespace

Chunking choose_chunking(const DeviceProperties& device, const Cascade& cascade, const Numbers& numbers,
                         std::uint64_t rows, std::uint64_t length, const FilterOptions& options) {
  const bool is_cpu = device.kind == DeviceKind::Cpu;
  const bool is_forced = options.chunk != 0;
  const std::uint64_t usual = is_cpu ? 2048 : 512;
  const std::uint64_t shortest = is_forced ? options.chunk : usual;
  const std::uint64_t width = cascade.states() * numbers.parts();
  // Finding the transitions takes the cube of the width, which small jobs do not repay.
  const bool stays_whole =
      length <= shortest || (!is_forced && (length <= 16 * width * width || are_whole_rows_faster(device, rows, 2)));
  if (stays_whole && rows * length < 4096 * width * width) return {};
  std::optional<Transitions> transitions = Transitions::find(
      cascade, numbers, length, stays_whole ? most_fused_amplification : most_amplification(numbers.type));
  if (!transitions) return {};

  const std::uint64_t memory = transitions->memory();
  const bool forgets = memory <= length / least_stretches;
  const Rounding rounding =
      forgets && transitions->amplification() <= most_fused_amplification ? Rounding::Fused : Rounding::Serial;
  if (stays_whole) return {rounding};

  // Starting from rest adds a transient, which may be far larger than the true states. Its rounding errors fade with it
  // if a chunk outlasts the filter's memory, and must otherwise be compensated.
  const bool can_compensate = width <= widest_compensated && length / least_stretches >= shortest &&
                              (is_forced || !are_whole_rows_faster(device, rows, 8));
  const std::uint64_t longest_to_fill_gpu = std::max(4 * rows * length / device.resident_threads, 4 * shortest);
  const bool is_too_long = !is_cpu && (memory > longest_chunk || (can_compensate && memory > longest_to_fill_gpu));
  if (forgets && !is_too_long) return {rounding, rounding, std::max(memory, shortest), std::move(transitions)};
  if (can_compensate) return {rounding, Rounding::Compensated, shortest, std::move(transitions)};
  return {rounding};
}

}  // namespace treadle::signal
