#include "backends/vulkan/driver.hpp"
#include "base/lists.hpp"

namespace treadle::vulkan {
namespace {

std::vector<DeviceInfo> list_adapters() {
  return map_list(loaded_instance().adapters, [](const Adapter& adapter) { return adapter.info(); });
}

std::unique_ptr<backend::Driver> open_adapter(unsigned index, const DeviceOptions& options) {
  const Instance& instance = loaded_instance();
  const Adapter& adapter = instance.adapters.at(index);
  return std::make_unique<VulkanDriver>(instance.vk, adapter, open_device(instance.vk, adapter), options);
}

backend::Backend describe() {
  return {.name = "vulkan",
          .rank = 2,
          .remedy = "It needs a Vulkan 1.3 driver (Debian, Ubuntu: apt install libvulkan1 mesa-vulkan-drivers).",
          .list = list_adapters,
          .open = open_adapter};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::vulkan
