// What an algorithm's policy needs to know of the kind of a device.
#pragma once

#include "treadle/primitives/tile_shape.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::primitives {

/// Whether one core runs a whole workgroup, as on a CPU. Further threads then bring only barriers, so work goes to
/// workgroups of one thread, in loops that the C compiler can vectorise and pieces that fit the core's cache.
inline bool is_sequential(DeviceKind kind) { return kind == DeviceKind::Cpu; }
inline bool is_sequential(const DeviceProperties& device) { return is_sequential(device.kind); }
inline bool is_sequential(const Device& device) { return is_sequential(device.properties()); }

/// How many workgroups such a device runs at once.
inline std::uint64_t core_count(const DeviceProperties& device) {
  return std::max<std::uint64_t>(device.resident_threads / device.target.max_workgroup_size, 1);
}

/// The threads of a workgroup that can use up to `wanted`.
inline std::uint32_t workgroup_threads(const DeviceProperties& device, std::uint32_t wanted) {
  return is_sequential(device) ? 1 : wanted;
}

/// An algorithm's tile for each kind of device. Its kernel then depends on the tile, and not on the device.
struct TilePolicy {
  TileShape parallel;
  std::uint32_t sequential_items = 1;

  TileShape on(const DeviceProperties& device) const {
    return is_sequential(device) ? TileShape{1, sequential_items} : parallel;
  }
};

}  // namespace treadle::primitives
