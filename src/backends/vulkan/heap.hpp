#pragma once

#include <list>
#include <map>

#include "backends/vulkan/timeline.hpp"

namespace treadle::vulkan {

/// Device memory. A driver may allow as few as 4,096 allocations, so small storages share blocks. All work runs in one
/// order, so a range can be given out again at once, and only freeing a block waits for the device.
class Heap {
 public:
  Heap(const Context& context, Timeline& timeline) : context_(context), timeline_(timeline) {}

  std::unique_ptr<backend::Storage> allocate(U64 bytes);

 private:
  struct Block {
    Block(const Context& context, U64 bytes) : memory(context, bytes, MemoryUse::Device), bytes(bytes) {
      gaps[0] = bytes;
    }

    /// Gives the offset of the first gap that fits.
    std::optional<U64> take(U64 wanted);
    void give_back(U64 offset, U64 size);

    MemoryBlock memory;
    U64 bytes;
    std::map<U64, U64> gaps;  ///< Sizes by offset. No two touch.
  };
  using Blocks = std::list<Block>;
  class Range;

  void add_block(U64 wanted);
  void release(Blocks::iterator block, U64 offset, U64 bytes);

  const Context& context_;
  Timeline& timeline_;
  std::mutex mutex_;
  Blocks blocks_;
};

}  // namespace treadle::vulkan
