#include "backends/vulkan/api.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

template <class Function>
void load(Function*& function, const FunctionFinder& find, const char* name) {
  function = reinterpret_cast<Function*>(find(name));
  if (function == nullptr) throw DeviceError(concat("the Vulkan driver has no ", name));
}

}  // namespace

#define TREADLE_LOAD_VULKAN_FUNCTION(name, ...) load(name, find, "vk" #name);

InstanceApi::InstanceApi(const FunctionFinder& find) {
  TREADLE_VULKAN_INSTANCE_FUNCTIONS(TREADLE_LOAD_VULKAN_FUNCTION)
  auto& list_matrices = GetPhysicalDeviceCooperativeMatrixPropertiesKHR;
  list_matrices = reinterpret_cast<decltype(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)>(
      find("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
}

DeviceApi::DeviceApi(const InstanceApi& instance, Handle device) {
  const FunctionFinder find = [&](const char* name) { return instance.GetDeviceProcAddr(device, name); };
  TREADLE_VULKAN_DEVICE_FUNCTIONS(TREADLE_LOAD_VULKAN_FUNCTION)
}

#undef TREADLE_LOAD_VULKAN_FUNCTION

void check(Result result, std::string_view doing) {
  if (result >= 0) return;
  const auto message = [&](const auto&... reason) { return concat("Vulkan could not ", doing, ": ", reason...); };
  switch (result) {
    case out_of_host_memory: throw OutOfMemoryError(message("the host is out of memory"));
    case out_of_device_memory: throw OutOfMemoryError(message("the device is out of memory"));
    case too_many_objects: throw OutOfMemoryError(message("the driver allows no more objects"));
    case device_lost:
      throw DeviceError(
          message("the device was lost, as when a kernel runs past the system's time limit or makes an "
                  "unchecked access out of range; open it anew"));
    case incompatible_driver: throw DeviceError(message("no driver is installed"));
    default: throw DeviceError(message("the driver gave VkResult ", result));
  }
}

}  // namespace treadle::vulkan
