// Runs Treadle on an application's own Vulkan device, buffers and command buffers. docs/guides/embedding.md says which
// features to enable. This header takes the types of <vulkan/vulkan.h> without including it, and treadle.hpp leaves it
// out.
#pragma once

#include <mutex>

#include "treadle/runtime/native.hpp"

// NOLINTBEGIN(readability-identifier-naming): a VkDevice is a pointer to a VkDevice_T, and so on.
struct VkInstance_T;
struct VkPhysicalDevice_T;
struct VkDevice_T;
struct VkQueue_T;
struct VkBuffer_T;
struct VkCommandBuffer_T;
// NOLINTEND(readability-identifier-naming)
struct VkDeviceCreateInfo;
struct VkBufferCreateInfo;

namespace treadle::vulkan {

/// An application's device, from an instance of Vulkan 1.3 or later.
struct Application {
  /// vkGetInstanceProcAddr. Treadle calls only the functions that it gives.
  void (*(*find_function)(VkInstance_T*, const char*))() = nullptr;
  VkInstance_T* instance = nullptr;
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  /// Tells which features are enabled. It is read only during adopt().
  const VkDeviceCreateInfo* created_with = nullptr;
  std::uint32_t queue_family = 0;
  VkQueue_T* queue = nullptr;
  /// Held while Treadle submits. Without it, no other thread may use the queue during a call to Treadle.
  std::mutex* queue_mutex = nullptr;
};

/// A device that submits to the application's queue, in order with the application's own work there. The VkDevice
/// outlives the result and all that is made on it. Throws UnsupportedError if a feature that Treadle needs is off.
Device adopt(const Application& application, const DeviceOptions& options = {});

/// All of one of the application's buffers, as items of a type. Nothing is copied. The buffer has SHADER_DEVICE_ADDRESS
/// usage, or this throws ArgumentError. It is bound to memory, and outlives the result and the work that uses it.
Buffer<> wrap(const Device& device, VkBuffer_T* buffer, const VkBufferCreateInfo& created_with, DType type);
template <class T>
Buffer<T> wrap(const Device& device, VkBuffer_T* buffer, const VkBufferCreateInfo& created_with) {
  return Buffer<T>(wrap(device, buffer, created_with, dtype_of<T>));
}

/// Records a plan, with barriers on both sides, into a command buffer that is outside a render pass and will go to the
/// adopted queue. It changes the bound compute pipeline and the push constants. It submits nothing and waits for
/// nothing. Keep the plan until those commands have run. The stream's next read or wait after their submission throws
/// if a kernel has failed.
inline void encode(const Plan& plan, Stream& stream, VkCommandBuffer_T* commands,
                   const std::vector<Plan::Setting>& settings = {}) {
  native::encode(plan, stream, commands, settings);
}

}  // namespace treadle::vulkan
