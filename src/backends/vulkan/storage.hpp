#pragma once

#include "backends/vulkan/types.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::vulkan {

/// A byte of a VkBuffer.
struct BufferPlace {
  Handle buffer = nullptr;
  U64 offset = 0;
};

struct VulkanStorage : backend::Storage {
  U64 device_address() const override { return first_address; }

  BufferPlace start;
  U64 first_address = 0;
  Flags usage = transfer_source | transfer_destination;
};

inline const VulkanStorage& storage_at(backend::Address at) { return *static_cast<const VulkanStorage*>(at.storage); }
inline U64 device_address_of(backend::Address at) { return storage_at(at).first_address + at.offset; }

}  // namespace treadle::vulkan
