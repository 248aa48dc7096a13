#include "backends/vulkan/heap.hpp"

#include <algorithm>

#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

/// With these, 4,096 allocations hold at least 64 GiB.
constexpr U64 shared_block_bytes = 32 << 20;
constexpr U64 most_shared_bytes = 16 << 20;

}  // namespace

class Heap::Range : public VulkanStorage {
 public:
  Range(Heap& heap, Blocks::iterator block, U64 offset, U64 bytes) : heap_(heap), block_(block), bytes_(bytes) {
    start = {block->memory.buffer(), offset};
    first_address = block->memory.address() + offset;
  }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() override { heap_.release(block_, start.offset, bytes_); }

 private:
  Heap& heap_;
  Blocks::iterator block_;
  U64 bytes_;
};

std::optional<U64> Heap::Block::take(U64 wanted) {
  const auto gap = std::ranges::find_if(gaps, [&](const auto& one) { return one.second >= wanted; });
  if (gap == gaps.end()) return std::nullopt;
  const auto [offset, size] = *gap;
  gaps.erase(gap);
  if (size > wanted) gaps[offset + wanted] = size - wanted;
  return offset;
}

void Heap::Block::give_back(U64 offset, U64 size) {
  if (const auto after = gaps.extract(offset + size)) size += after.mapped();
  const auto next = gaps.lower_bound(offset);
  if (next != gaps.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
    std::prev(next)->second += size;
  } else {
    gaps[offset] = size;
  }
}

std::unique_ptr<backend::Storage> Heap::allocate(U64 bytes) {
  const std::scoped_lock lock(mutex_);
  for (auto block = blocks_.begin(); block != blocks_.end() && bytes <= most_shared_bytes; ++block) {
    if (const auto offset = block->take(bytes)) return std::make_unique<Range>(*this, block, *offset, bytes);
  }
  add_block(bytes);
  return std::make_unique<Range>(*this, blocks_.begin(), blocks_.front().take(bytes).value(), bytes);
}

// The newest block comes first, since it is the likeliest to have room.
void Heap::add_block(U64 wanted) {
  try {
    blocks_.emplace_front(context_, wanted <= most_shared_bytes ? shared_block_bytes : wanted);
  } catch (const OutOfMemoryError&) {
    if (wanted > most_shared_bytes) throw;
    blocks_.emplace_front(context_, wanted);
  }
}

void Heap::release(Blocks::iterator block, U64 offset, U64 bytes) {
  Blocks unused;
  {
    const std::scoped_lock lock(mutex_);
    block->give_back(offset, bytes);
    if (block->gaps.begin()->second != block->bytes) return;
    unused.splice(unused.end(), blocks_, block);
  }
  timeline_.drain();
}

}  // namespace treadle::vulkan
