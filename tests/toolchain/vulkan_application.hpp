// A program with a Vulkan device of its own, written against Khronos's header. The validation layer watches it, with
// its checks of synchronisation, and any message fails the test.
#pragma once

#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <functional>

#include "treadle/runtime/vulkan.hpp"

namespace toolchain {

class VulkanApplication {
 public:
  /// A buffer that the host can read and write directly.
  struct MappedBuffer {
    VkBufferCreateInfo info{};
    VkBuffer buffer = nullptr;
    VkDeviceMemory memory = nullptr;
    std::span<std::uint32_t> words;
  };

  /// It enables only the features that Treadle must have.
  VulkanApplication();
  VulkanApplication(const VulkanApplication&) = delete;
  VulkanApplication& operator=(const VulkanApplication&) = delete;
  ~VulkanApplication();

  MappedBuffer make_buffer(std::size_t words, VkBufferUsageFlags usage);
  /// Records, submits and waits.
  void frame(const std::function<void(VkCommandBuffer)>& record) const;

  treadle::vulkan::Application handles;
  VkPhysicalDeviceVulkan12Features features_1_2{};

 private:
  void open_device();

  VkDebugUtilsMessengerEXT messenger_ = nullptr;
  VkPhysicalDeviceFeatures core_features_{};
  VkPhysicalDeviceVulkan11Features features_1_1_{};
  VkPhysicalDeviceVulkan13Features features_1_3_{};
  VkDeviceCreateInfo device_info_{};
  std::vector<MappedBuffer> buffers_;
};

/// A Vulkan structure of zeros, with its type.
template <class Structure>
Structure blank(VkStructureType type) {
  Structure structure{};
  structure.sType = type;
  return structure;
}

}  // namespace toolchain
