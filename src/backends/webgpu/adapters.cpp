#include "backends/webgpu/adapters.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/system.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {
namespace {

constexpr std::uint32_t mesa_software = 0x10005;
constexpr std::uint32_t nvidia = 0x10de;

std::vector<Adapter> find_adapters() {
  const Api& wgpu = loaded_api();
  // Mesa's layer that orders devices asks Wayland for the display's, which prints errors where there is no session.
  std::optional<system::ScopedVariable> no_ordering;
  if (!system::environment("XDG_RUNTIME_DIR").value_or("").starts_with('/'))
    no_ordering.emplace("NODEVICE_SELECT", "1");
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  static WGPUInstance instance = wgpu.CreateInstance(&descriptor);

  std::vector<WGPUAdapter> handles(wgpu.InstanceEnumerateAdapters(instance, nullptr, nullptr));
  if (!handles.empty()) wgpu.InstanceEnumerateAdapters(instance, nullptr, handles.data());
  std::vector<Adapter> found = map_list(handles, [&](WGPUAdapter handle) { return describe_adapter(wgpu, handle); });
  std::ranges::stable_sort(found, {}, &Adapter::preference);
  return found;
}

/// A driver with a range of sizes may choose one for each kernel, so none can be compiled in. For Metal, wgpu reports
/// the range of all Macs, while each GPU of Apple's has one size. It may also report no size at all.
/// For those this gives 0, and the size is measured.
std::uint32_t subgroup_size_of(const WGPUAdapterInfo& info) {
  constexpr std::uint32_t intel = 0x8086;
  // Intel's drivers are known to choose.
  if (info.subgroupMaxSize == 0) return info.vendorID == intel ? 1 : 0;
  if (info.subgroupMinSize == info.subgroupMaxSize) return info.subgroupMinSize;
  const bool is_apples = info.backendType == WGPUBackendType_Metal && text_of(info.device).starts_with("Apple");
  return is_apples ? 0 : 1;
}

void hold_to_standard(WGPULimits& limits) {
  limits.maxStorageBuffersPerShaderStage = 8;
  limits.maxStorageBufferBindingSize = 128 << 20;
  limits.maxBufferSize = 256 << 20;
  limits.maxComputeWorkgroupStorageSize = 16 << 10;
  limits.maxComputeInvocationsPerWorkgroup = limits.maxComputeWorkgroupSizeX = limits.maxComputeWorkgroupSizeY = 256;
}

}  // namespace

Adapter describe_adapter(const Api& wgpu, WGPUAdapter handle) {
  WGPUAdapterInfo info{};
  wgpu.AdapterGetInfo(handle, &info);
  const bool software = info.adapterType == WGPUAdapterType_CPU;
  Adapter adapter = {
      handle, {"", text_of(info.device), software ? DeviceKind::EmulatedGpu : DeviceKind::Gpu}, info.vendorID};
  adapter.preference = (software ? 2 : 0) + (info.adapterType == WGPUAdapterType_DiscreteGPU ? 0 : 1);
  adapter.subgroup_size = subgroup_size_of(info);
  wgpu.AdapterInfoFreeMembers(info);
  return adapter;
}

const std::vector<Adapter>& adapters() {
  // They last as long as the process, since releasing them at its exit would race with the driver's own end.
  static const auto& found = *new std::vector<Adapter>(find_adapters());
  if (found.empty()) throw DeviceError("wgpu-native finds no Vulkan, Metal or Direct3D 12 device");
  return found;
}

Capabilities capabilities_of(const Adapter& adapter, const WGPULimits& offered,
                             const std::function<bool(WGPUFeatureName)>& has_feature, const DeviceOptions& options) {
  Capabilities result;
  WGPULimits& limits = result.limits;
  limits = offered;
  if (options.standard_limits) hold_to_standard(limits);
  const auto request = [&](auto name, bool wanted) {
    const auto feature = static_cast<WGPUFeatureName>(name);
    if (!wanted || !has_feature(feature)) return false;
    result.features.push_back(feature);
    return true;
  };
  const bool extended = !options.standard_limits;
  result.has_timestamps = request(WGPUFeatureName_TimestampQuery, true);

  Target& target = result.properties.target;
  target = {.dialect = Dialect::Wgsl};
  const bool has_subgroups = request(WGPUNativeFeature_Subgroup, extended && adapter.subgroup_size != 1);
  target.subgroup_size = has_subgroups ? adapter.subgroup_size : 1;
  target.max_workgroup_size = std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX);
  target.shared_bytes = limits.maxComputeWorkgroupStorageSize;
  target.binding.max_bindings = std::min(limits.maxStorageBuffersPerShaderStage, 256U);
  target.binding.segment_bytes =
      std::bit_floor(std::min({limits.maxStorageBufferBindingSize, limits.maxBufferSize, std::uint64_t{1} << 31}));
  target.has_i64 = request(WGPUNativeFeature_ShaderInt64, extended);
  // An f64 is loaded and taken apart as a u64.
  target.has_f64 = request(WGPUNativeFeature_ShaderF64, target.has_i64);
  target.has_atomics64 = request(WGPUNativeFeature_ShaderInt64AtomicAllOps, target.has_i64);
  // wgpu has none in workgroup memory.
  target.instructions.buffer_float_adds = request(WGPUNativeFeature_ShaderFloat32Atomic, extended) ? 4 : 0;
  target.quirks.loop_turns = adapter.vendor == mesa_software ? 65535 : 0;
  // Mesa 22.3 also keeps the memory of each such compile.
  target.quirks.compiles_parameters_in = adapter.vendor == mesa_software;
  // WGSL promises less, so this rests on the hardware, and a stand-in for a browser goes without.
  target.has_shortcuts = extended && adapter.vendor == nvidia;

  const bool software = adapter.info.kind == DeviceKind::EmulatedGpu;
  result.is_software = software;
  result.counts_loops = !extended || adapter.vendor != nvidia;
  target.tuning.compiles_slowly = software;
  result.properties.memory_bytes = software ? system::physical_memory() : 0;
  // WebGPU does not tell; this fills the largest GPUs.
  result.properties.resident_threads = software ? 1024 * system::core_count() : 1 << 18;
  result.properties.max_dispatch = 1 << 30;
  result.properties.forward_progress = false;
  result.properties.copy_alignment = 4;
  return result;
}

}  // namespace treadle::webgpu
