#include <map>

#include "backends/webgpu/driver.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {
namespace {

class AdoptedDriver : public WebGpuDriver {
 public:
  using WebGpuDriver::WebGpuDriver;

  /// WebGPU forbids binding one buffer both for reading and for writing, so each has one allocation however often it
  /// is wrapped. The context's lock guards them.
  std::map<WGPUBuffer, std::weak_ptr<Allocation>> wrapped;
};

void require_default_limits(const WGPULimits& limits) {
  const auto require = [](std::string_view name, std::uint64_t limit, std::uint64_t least) {
    if (limit < least) throw UnsupportedError(concat("adopt: ", name, " is ", limit, ", and Treadle needs ", least));
  };
  require("maxStorageBuffersPerShaderStage", limits.maxStorageBuffersPerShaderStage, 8);
  require("maxComputeWorkgroupStorageSize", limits.maxComputeWorkgroupStorageSize, 16 << 10);
  require("maxComputeInvocationsPerWorkgroup", limits.maxComputeInvocationsPerWorkgroup, 256);
  require("maxComputeWorkgroupSizeX", limits.maxComputeWorkgroupSizeX, 256);
  require("maxComputeWorkgroupsPerDimension", limits.maxComputeWorkgroupsPerDimension, 65535);
}

Block block_over(const Api& wgpu, WGPUBuffer buffer, std::uint64_t most_bytes) {
  auto storage = std::make_unique<WebGpuStorage>();
  storage->usage = wgpu.BufferGetUsage(buffer);
  Block block = {.segments = {}, .bytes = wgpu.BufferGetSize(buffer), .last_queue = {}};
  if ((storage->usage & WGPUBufferUsage_Storage) == 0) throw ArgumentError("wrap: the buffer lacks Storage usage");
  if (block.bytes == 0 || block.bytes % 16 != 0 || block.bytes > most_bytes) {
    throw ArgumentError(concat("wrap: a buffer's size is a multiple of 16 bytes, from 16 to ", most_bytes,
                               " on this device, and not ", block.bytes));
  }
  wgpu.BufferAddRef(buffer);
  storage->buffer = own(wgpu, buffer);
  block.segments.push_back(std::move(storage));
  return block;
}

}  // namespace

Device adopt(WGPUAdapter adapter, WGPUDevice device, const EntryPoints& functions, const DeviceOptions& options) {
  if (adapter == nullptr || device == nullptr) throw ArgumentError("adopt: the adapter or the device is null");
  const Api wgpu(functions);
  WGPULimits limits{};
  wgpu.DeviceGetLimits(device, &limits);
  require_default_limits(limits);
  Adapter described = describe_adapter(wgpu, adapter);
  described.info.name = "webgpu:adopted";
  const auto has_feature = [&](WGPUFeatureName feature) { return wgpu.DeviceHasFeature(device, feature) != 0; };
  auto driver = std::make_unique<AdoptedDriver>(std::make_unique<Context>(wgpu, device),
                                                capabilities_of(described, limits, has_feature, options));
  return backend::make_device(std::move(driver), described.info, options);
}

Buffer<> wrap(const Device& device, WGPUBuffer buffer, DType type) {
  auto* driver = dynamic_cast<AdoptedDriver*>(device.state()->driver.get());
  if (driver == nullptr) throw ArgumentError(concat("wrap: ", device.name(), " did not come from webgpu::adopt()"));
  if (buffer == nullptr || type == DType::UIndex)
    throw ArgumentError("wrap: takes a buffer, and a type other than UIndex");
  const std::scoped_lock lock(driver->context());
  std::erase_if(driver->wrapped, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Allocation> allocation = driver->wrapped[buffer].lock();
  if (!allocation) {
    allocation = std::make_shared<Allocation>(
        device.state(), block_over(driver->context().wgpu, buffer, device.properties().target.binding.segment_bytes));
    driver->wrapped[buffer] = allocation;
  }
  return Buffer<>({allocation, type, 0, allocation->block.bytes / size_of(type)});
}

}  // namespace treadle::webgpu
