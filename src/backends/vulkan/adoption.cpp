#include "treadle/runtime/vulkan.hpp"

#include "backends/vulkan/driver.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

class AdoptedDriver : public VulkanDriver {
 public:
  using VulkanDriver::VulkanDriver;

  /// A buffer has one allocation however often it is wrapped, so that a launch knows which arguments overlap.
  std::map<Handle, std::weak_ptr<Allocation>> wrapped;
  std::mutex wrapping;
};

void require_usable(const Adapter& adapter, U32 queue_family) {
  if (const std::string obstacle = adapter.info().obstacle; !obstacle.empty()) {
    throw UnsupportedError(concat("adopt: as it was created, ", obstacle));
  }
  if (queue_family >= adapter.queue_families.size() ||
      (adapter.queue_families[queue_family].flags & compute_queue) == 0) {
    throw ArgumentError(concat("adopt: queue family ", queue_family, " cannot compute"));
  }
}

Block block_over(const Context& context, Handle buffer, const BufferCreateInfo& info, U64 most_bytes) {
  if ((info.usage & address_usage) == 0) throw ArgumentError("wrap: the buffer lacks SHADER_DEVICE_ADDRESS usage");
  if (info.bytes > most_bytes) {
    throw ArgumentError(
        concat("wrap: a buffer has at most ", most_bytes, " bytes on this device, and not ", info.bytes));
  }
  auto storage = std::make_unique<VulkanStorage>();
  storage->start = {buffer};
  storage->first_address = address_of(context, buffer);
  storage->usage = info.usage;
  if (storage->first_address % 16 != 0) throw ArgumentError("wrap: bind the buffer's memory at a multiple of 16 bytes");
  Block block = {.segments = {}, .bytes = info.bytes, .last_queue = {}};
  block.segments.push_back(std::move(storage));
  return block;
}

}  // namespace

Device adopt(const Application& application, const DeviceOptions& options) {
  if (application.find_function == nullptr || application.instance == nullptr ||
      application.physical_device == nullptr || application.device == nullptr || application.created_with == nullptr ||
      application.queue == nullptr) {
    throw ArgumentError("adopt: only the Application's queue_mutex may be null");
  }
  const InstanceApi vk([&](const char* name) { return application.find_function(application.instance, name); });
  Adapter adapter = describe_adapter(vk, application.physical_device);
  const auto& created_with = *reinterpret_cast<const DeviceCreateInfo*>(application.created_with);
  adapter.features = features_in(created_with.core_features, created_with.link.next);
  require_usable(adapter, application.queue_family);
  DeviceInfo info = adapter.info();
  info.name = "vulkan:adopted";
  const DeviceHandles handles = {application.device, application.queue_family, application.queue,
                                 application.queue_mutex, true};
  return backend::make_device(std::make_unique<AdoptedDriver>(vk, std::move(adapter), handles, options), info, options);
}

Buffer<> wrap(const Device& device, VkBuffer_T* buffer, const VkBufferCreateInfo& created_with, DType type) {
  auto* driver = dynamic_cast<AdoptedDriver*>(device.state()->driver.get());
  if (driver == nullptr) throw ArgumentError(concat("wrap: ", device.name(), " did not come from vulkan::adopt()"));
  if (buffer == nullptr || type == DType::UIndex)
    throw ArgumentError("wrap: takes a VkBuffer, and a type other than UIndex");
  const std::scoped_lock lock(driver->wrapping);
  std::erase_if(driver->wrapped, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Allocation> known = driver->wrapped[buffer].lock();
  if (!known) {
    const auto& info = reinterpret_cast<const BufferCreateInfo&>(created_with);
    const U64 most_bytes = device.properties().target.binding.segment_bytes;
    driver->wrapped[buffer] = known =
        std::make_shared<Allocation>(device.state(), block_over(driver->context, buffer, info, most_bytes));
  }
  return Buffer<>({known, type, 0, known->block.bytes / size_of(type)});
}

}  // namespace treadle::vulkan
