#include "primitives/scan/tile_scanner.hpp"

#include <algorithm>

#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/block_scan.hpp"

namespace treadle::primitives {

TileShape default_scan_shape(const DeviceProperties& device, const ScanJob& job) {
  const unsigned words = register_words(job.reader.result_types());
  if (is_sequential(device)) return {1, std::bit_floor(32768 / words)};
  if (device.target.tuning.compiles_slowly) return {256, std::max(std::bit_floor(16 / words), 1U)};
  // Measured on an H100. A bounded look-back costs more a tile, so with flags, which lengthen it further, tiles are
  // large.
  const std::uint32_t items = std::clamp(std::bit_floor(64 / words), 1U, 32U);
  // A long operation needs more threads to hide its latency, and so fewer items in each one's registers.
  if (!job.has_flags() && words == 2 && device.forward_progress && suits_block_scan(job.op)) return {256, 16, 4};
  if (!job.has_flags()) return {words == 1 || !device.forward_progress ? 256U : 128U, items};
  // For a narrower selection, a shader compiler takes twice the registers a thread.
  const bool only_counts = job.flags == Flags::Count && job.op.identity.empty();
  if (!device.forward_progress || (only_counts && device.target.tuning.is_shader_compiler)) {
    // The widest workgroup is a quarter faster at 2^28 items, and slower at 2^20.
    const bool is_long_by_key = job.flags == Flags::Segments && job.count.capacity() >= 1 << 24;
    if (is_long_by_key && words <= 3 && device.target.max_workgroup_size >= 1024) return {1024, 16};
    // A scan that also compacts would run out of registers with more items.
    const bool scans_selection = job.compacts && !job.op.identity.empty();
    return {device.target.max_workgroup_size < 512 || items == 1 ? 256U : 512U,
            scans_selection ? std::min(items, 16U) : items};
  }
  // Left to itself, the compiler gives a scan by segments so many registers that only one workgroup fits.
  return {256, items, job.flags == Flags::Segments ? 2U : 0U};
}

std::unique_ptr<TileScanner> make_scanner(const DeviceProperties& device, const ScanJob& job, const TileShape& shape) {
  if (shape.threads == 1) return make_sequential_scanner(job, shape.size());
  return make_striped_scanner(device, job, shape);
}

}  // namespace treadle::primitives
