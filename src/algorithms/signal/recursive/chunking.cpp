#include "algorithms/signal/recursive/chunking.hpp"

#include "primitives/common/policy.hpp"

namespace treadle::signal {
namespace {

/// Up to this amplification, the order in which a step rounds changes the error by little.
constexpr double most_fused_amplification = 32;
/// Errors of two filters that round differently are alike only over several independent stretches of a row.
constexpr std::uint64_t least_stretches = 8;
/// More parts of states than this, as double words, do not fit a thread's registers.
constexpr std::uint64_t widest_compensated = 32;

/// The work of chunks as a multiple of that of whole rows: a pass from rest, and then the pass that gives the results.
constexpr std::uint64_t chunked_cost = 2;
/// The same where the pass from rest is in double words.
constexpr std::uint64_t compensated_cost = 8;

struct ChunkTuning {
  std::uint64_t usual_samples;             ///< In a chunk, unless the filter's memory needs more.
  std::uint64_t most_samples;              ///< That a thread may take in one launch.
  std::uint64_t resident_threads_per_row;  ///< One row keeps so many of the device's `resident_threads` busy.
  bool is_bound_by_memory;                 ///< Further arithmetic is then free, and idle threads are the cost.
};

/// One in four of a GPU's threads saturates its memory. A CPU counts 1,024 threads for each core, which one row keeps
/// busy. With so few to fill, its chunks are longer, and there are fewer states to scan.
constexpr primitives::DevicePolicy<ChunkTuning> chunk_policy = {.parallel = {512, longest_chunk, 4, true},
                                                                .sequential = {2048, UINT64_MAX, 1024, false}};

/// Chunks up to this multiple of the usual length are not worth a compensated pass, even if they leave a GPU idle.
constexpr std::uint64_t tolerated_chunk_growth = 4;

// Finding the transitions takes the cube of a state's width, and a sample takes only the width. So the samples that
// repay it are counted in squares of the width.
/// In a row, for chunks to repay it.
constexpr std::uint64_t least_samples_to_chunk = 16;
/// In all rows, if they stay whole and the only gain is Rounding::Fused.
constexpr std::uint64_t least_samples_to_fuse = 4096;

/// Below this, the scan's double words add less error than one step of a serial filter.
double most_amplification(DType type) { return type == DType::F32 ? 0x1p18 : 0x1p46; }

/// Whether so many rows would finish sooner whole than in chunks that take `cost` times the work.
bool are_whole_rows_faster(const DeviceProperties& device, std::uint64_t rows, std::uint64_t cost) {
  const ChunkTuning tuning = chunk_policy.on(device);
  return rows * tuning.resident_threads_per_row * (tuning.is_bound_by_memory ? 1 : cost) >= device.resident_threads;
}

}  // namespace

std::uint64_t most_samples_a_launch(const DeviceProperties& device) { return chunk_policy.on(device).most_samples; }

Chunking choose_chunking(const DeviceProperties& device, const Cascade& cascade, const Numbers& numbers,
                         std::uint64_t rows, std::uint64_t length, const FilterOptions& options) {
  const ChunkTuning tuning = chunk_policy.on(device);
  const bool is_forced = options.chunk != 0;
  const std::uint64_t shortest = is_forced ? options.chunk : tuning.usual_samples;
  const std::uint64_t width = cascade.states() * numbers.parts();
  const bool stays_whole = length <= shortest || (!is_forced && (length <= least_samples_to_chunk * width * width ||
                                                                 are_whole_rows_faster(device, rows, chunked_cost)));
  if (stays_whole && rows * length < least_samples_to_fuse * width * width) return {};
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
                              (is_forced || !are_whole_rows_faster(device, rows, compensated_cost));
  const std::uint64_t longest_to_fill_device = std::max(
      tuning.resident_threads_per_row * rows * length / device.resident_threads, tolerated_chunk_growth * shortest);
  const bool is_too_long =
      memory > tuning.most_samples || (tuning.is_bound_by_memory && can_compensate && memory > longest_to_fill_device);
  if (forgets && !is_too_long) return {rounding, rounding, std::max(memory, shortest), std::move(transitions)};
  if (can_compensate) return {rounding, Rounding::Compensated, shortest, std::move(transitions)};
  return {rounding};
}

}  // namespace treadle::signal
