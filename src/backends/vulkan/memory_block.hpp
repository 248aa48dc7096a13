#pragma once

#include "backends/vulkan/context.hpp"

namespace treadle::vulkan {

/// A VkBuffer over a whole allocation of its own. Device memory has an address, and staging memory is mapped.
class MemoryBlock {
 public:
  /// Throws OutOfMemoryError if no suitable memory type has room.
  MemoryBlock(const Context& context, U64 bytes, MemoryUse use);

  Handle buffer() const { return buffer_.get(); }
  U64 address() const { return address_; }
  std::byte* mapped() const { return mapped_; }

  /// Lets the host read the first bytes, which the device has finished writing. Cached memory need not be coherent.
  /// The block's size is a multiple of 256.
  void invalidate(U64 bytes) const;

 private:
  void allocate(MemoryUse use);

  const Context& context_;
  Owned memory_;
  Owned buffer_;
  U64 address_ = 0;
  std::byte* mapped_ = nullptr;
};

U64 address_of(const Context& context, Handle buffer);

}  // namespace treadle::vulkan
