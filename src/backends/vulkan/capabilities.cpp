#include "backends/vulkan/capabilities.hpp"

#include <algorithm>

#include "base/system.hpp"

namespace treadle::vulkan {
namespace {

constexpr U32 intel_vendor = 0x8086;
constexpr U32 nvidia_vendor = 0x10de;

/// The widths for which a mode can be set. A device may demand one mode for several widths.
spirv::Widths settable_widths(const FloatControlsProperties::ByWidth& supported, U32 independence) {
  const spirv::Widths widths =
      (supported[0] != 0 ? 16 : 0) | (supported[1] != 0 ? 32 : 0) | (supported[2] != 0 ? 64 : 0);
  const spirv::Widths tied = independence == independent_32_only ? 16 | 64 : 16 | 32 | 64;
  return independence == independent_all || (widths & tied) == tied ? widths : widths & ~tied;
}

/// Mesa 26 crashes on a guarded load that is out of range, and flushes subnormals. Mesa 22.3, which has Vulkan 1.3.230,
/// does neither.
bool is_later_lavapipe(const Adapter& adapter) {
  return adapter.driver.id == lavapipe_driver && adapter.properties.api_version > version_1_3 + 230;
}

spirv::Options spirv_options(const Adapter& adapter) {
  const FloatControlsProperties& floats = adapter.floats;
  // Each dispatch copies its push constants, and a few drivers offer kilobytes of them.
  return {.push_bytes = std::min(adapter.properties.limits.push_constant_bytes, 256U) / 8 * 8,
          .keeps_special_values = settable_widths(floats.keeps_special_values, independent_all),
          .rounds_to_nearest = settable_widths(floats.rounds_to_nearest, floats.rounding_independence),
          .keeps_subnormals = settable_widths(floats.keeps_subnormals, floats.subnormal_independence),
          .reconverges = adapter.features.contains(Feature::Reconvergence),
          .fills_subgroups_in_order = adapter.driver.id == nvidia_driver,
          .hides_uniform_addresses = is_later_lavapipe(adapter)};
}

// Naming the only size would gain nothing, and would bound the subgroups in a workgroup.
bool can_pin_subgroups(const Adapter& adapter) {
  const SubgroupSizeControlProperties& sizes = adapter.subgroup_sizes;
  return (sizes.stages & compute_shader) != 0 && sizes.least != sizes.most;
}

U32 subgroup_size_of(const Adapter& adapter, const DeviceOptions& options) {
  constexpr Flags used = subgroup_ballots | subgroup_shuffles;
  if ((adapter.subgroups.operations & used) != used || options.subgroup_size == 1U) return 1;
  if (!can_pin_subgroups(adapter)) return adapter.subgroups.size;
  // The primitives are tuned for 32. Intel's GPUs divide a fixed set of registers among a subgroup's threads, so there
  // 16 is better, as long as the largest workgroup still fits.
  const bool prefers_16 =
      adapter.properties.vendor == intel_vendor && adapter.subgroup_sizes.most_in_workgroup >= 1024 / 16;
  const U32 wanted = options.subgroup_size.value_or(prefers_16 ? 16 : 32);
  return std::clamp(std::bit_floor(wanted), adapter.subgroup_sizes.least, adapter.subgroup_sizes.most);
}

Instructions instructions_of(const Adapter& adapter, const spirv::Options& spirv) {
  const auto has = [&](Feature feature) { return adapter.features.contains(feature); };
  const auto widest = [&](Feature f32, Feature f64) -> std::uint8_t {
    if (!has(f32)) return 0;
    return has(f64) ? 8 : 4;
  };
  Instructions instructions = defaults_of(Dialect::Spirv).instructions;
  // Mesa 22.3's lavapipe keeps the subnormals of an f16 without saying so.
  const bool keeps_them_anyway = adapter.driver.id == lavapipe_driver && !is_later_lavapipe(adapter);
  const spirv::Widths keeps_subnormals = keeps_them_anyway ? 16 : spirv.keeps_subnormals;
  instructions.half_conversions =
      has(Feature::Float16) && (spirv.keeps_special_values & spirv.rounds_to_nearest & keeps_subnormals & 16) != 0;
  instructions.buffer_float_adds = widest(Feature::BufferFloat32Adds, Feature::BufferFloat64Adds);
  instructions.shared_float_adds = widest(Feature::SharedFloat32Adds, Feature::SharedFloat64Adds);
  return instructions;
}

MatrixUnits matrix_units_of(const Adapter& adapter, U32 subgroup_size) {
  using Matrix = CooperativeMatrixProperties;
  const auto has = [&](Feature feature) { return adapter.features.contains(feature); };
  const auto multiplies = [&](U32 side, U32 factors) {
    return std::ranges::any_of(adapter.matrices, [&](const Matrix& one) {
      return one.sides == std::array{side, side, side} && one.scope == Matrix::subgroup_scope && one.saturates == 0 &&
             one.types == std::array{factors, factors, Matrix::float32, Matrix::float32};
    });
  };
  if (!has(Feature::CooperativeMatrices) || !has(Feature::Float16) || subgroup_size == 1) return {};
  const std::uint8_t side = multiplies(16, Matrix::float16) ? 16 : 8;
  if (!multiplies(side, Matrix::float16)) return {};
  return {.cooperative_side = side,
          .cooperative_bf16 =
              has(Feature::BFloat16) && has(Feature::BFloat16Matrices) && multiplies(side, Matrix::bfloat16),
          .cooperative_like_teams = adapter.driver.id == nvidia_driver && side == 16 && subgroup_size == 32};
}

Quirks quirks_of(const Adapter& adapter, const spirv::Options& spirv) {
  Quirks quirks = defaults_of(Dialect::Spirv).quirks;
  const spirv::Widths widths = adapter.features.contains(Feature::Float64) ? 32 | 64 : 32;
  quirks.ignores_nan = quirks.folds_floats = (spirv.keeps_special_values & widths) != widths;
  quirks.flushes_subnormals = (spirv.keeps_subnormals & 32) == 0;
  const bool is_nvidias = adapter.driver.id == nvidia_driver;
  quirks.confuses_comparisons = quirks.assumes_positive_abs = is_nvidias;
  quirks.approximates_f64_division = !is_nvidias;
  if (adapter.driver.id == lavapipe_driver) {
    // It folds a product with a constant 0 on the way to LLVM, whatever the module says.
    quirks.folds_floats = quirks.loses_extended_sign = quirks.misreverses_bits = quirks.compiles_parameters_in = true;
    quirks.flushes_subnormals &= is_later_lavapipe(adapter);
    quirks.loop_turns = 65535;
  }
  return quirks;
}

U64 memory_bytes_of(const Adapter& adapter) {
  if (adapter.properties.device_type == cpu_device) return system::physical_memory();
  std::set<U32> heaps;
  for (const U32 type : memory_types_for(adapter, MemoryUse::Device)) heaps.insert(adapter.memory.types.at(type).heap);
  U64 bytes = 0;
  for (const U32 heap : heaps) bytes += adapter.memory.heaps.at(heap).bytes;
  return bytes;
}

U64 segment_bytes_of(const Adapter& adapter) {
  // lavapipe reports 2 GiB, and holds a buffer's size in a signed word. No GPU comes near the other bound.
  const U64 most = adapter.driver.id == lavapipe_driver ? 1ULL << 30 : 1ULL << 48;
  U64 largest_heap = 0;
  for (const U32 type : memory_types_for(adapter, MemoryUse::Device)) {
    largest_heap = std::max(largest_heap, adapter.memory.heaps.at(adapter.memory.types.at(type).heap).bytes);
  }
  const U64 bytes = std::min({adapter.allocations.allocation_bytes, adapter.buffers.buffer_bytes, most});
  // Where several heaps serve, an array that is larger than any one must be able to span them.
  return std::bit_floor(largest_heap < memory_bytes_of(adapter) ? std::min(bytes, largest_heap / 2) : bytes);
}

}  // namespace

Capabilities capabilities_of(const Adapter& adapter, const DeviceOptions& options) {
  Capabilities result = {{}, spirv_options(adapter), can_pin_subgroups(adapter)};
  const auto has = [&](Feature feature) { return adapter.features.contains(feature); };
  const Limits& limits = adapter.properties.limits;
  const bool is_software = adapter.properties.device_type == cpu_device;
  const U32 subgroup_size = subgroup_size_of(adapter, options);
  U64 threads = std::min(limits.workgroup_invocations, limits.workgroup_size[0]);
  if (result.pins_subgroups && subgroup_size > 1) {
    threads = std::min(threads, U64{subgroup_size} * adapter.subgroup_sizes.most_in_workgroup);
  }

  Target& target = result.properties.target;
  target = {.dialect = Dialect::Spirv,
            .subgroup_size = subgroup_size,
            .max_workgroup_size = static_cast<U32>(std::min<U64>(threads, 1024)),
            .shared_bytes = limits.shared_bytes,
            .has_f64 = has(Feature::Float64),
            .has_atomics64 = has(Feature::BufferAtomics64) && has(Feature::SharedAtomics64),
            // Vulkan promises less, so this rests on the hardware.
            .has_shortcuts = adapter.properties.vendor == nvidia_vendor,
            .matrices = matrix_units_of(adapter, subgroup_size),
            .instructions = instructions_of(adapter, result.spirv),
            .binding = {.segment_bytes = segment_bytes_of(adapter)},
            .quirks = quirks_of(adapter, result.spirv)};
  target.tuning.compiles_slowly = is_software;

  result.properties.memory_bytes = memory_bytes_of(adapter);
  // Vulkan does not tell; this fills the largest GPUs.
  result.properties.resident_threads = is_software ? 1024 * system::core_count() : 1 << 18;
  // Drivers may count a dispatch's threads in 32 bits.
  result.properties.max_dispatch = std::min(limits.workgroup_count[0], UINT32_MAX / target.max_workgroup_size);
  // Vulkan promises none. Under NVIDIA's own driver, workgroups are scheduled as CUDA's are.
  result.properties.forward_progress = adapter.driver.id == nvidia_driver;
  return result;
}

std::vector<U32> memory_types_for(const Adapter& adapter, MemoryUse use) {
  const MemoryProperties& memory = adapter.memory;
  const auto has = [&](U32 type, Flags flags) { return (memory.types.at(type).flags & flags) == flags; };
  const auto heap_bytes = [&](U32 type) { return memory.heaps.at(memory.types.at(type).heap).bytes; };
  const bool shares_hosts = adapter.properties.device_type == integrated_gpu;
  const std::array<Flags, 3> needed = {shares_hosts ? 0 : device_local, host_visible | host_coherent, host_visible};
  // Other flags mark memory that is protected, lazily allocated or uncached on the device.
  constexpr Flags ordinary = device_local | host_visible | host_coherent | host_cached;
  std::vector<U32> types;
  for (U32 type = 0; type < memory.type_count; ++type) {
    if (has(type, needed.at(static_cast<std::size_t>(use))) && (memory.types.at(type).flags & ~ordinary) == 0) {
      types.push_back(type);
    }
  }
  // Vulkan lists the faster of two otherwise equal types first. The host reads uncached memory very slowly.
  std::ranges::stable_sort(types, {}, [&](U32 type) {
    return std::pair(use == MemoryUse::Download && !has(type, host_cached),
                     has(type, device_local) != (use == MemoryUse::Device));
  });
  if (use != MemoryUse::Device || shares_hosts || types.empty()) return types;
  // A card's other heap is the small window that the host can map.
  const U64 largest = heap_bytes(*std::ranges::max_element(types, {}, heap_bytes));
  std::erase_if(types, [&](U32 type) { return heap_bytes(type) != largest; });
  return types;
}

}  // namespace treadle::vulkan
