#include "runtime/memory/foreign_memory.hpp"

namespace treadle {

void ForeignMemory::retire(Block block) noexcept {
  // A stream that is gone has finished, and the host's queues keep what they use alive themselves.
  const std::shared_ptr<backend::Queue> queue = block.last_queue.lock();
  if (!queue || queue->native_handle() == nullptr) return;
  try {
    std::unique_ptr<backend::Mark> last_use = queue->mark();
    if (last_use->is_done()) return;
    const std::scoped_lock lock(mutex_);
    retired_.push_back({std::move(block), std::move(last_use)});
    is_holding_ = true;
  } catch (const std::exception&) {
    // A device that has failed runs nothing more.
    return;
  }
}

void ForeignMemory::sweep() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(retired_, [](const Retired& retired) { return retired.last_use->is_done(); });
  is_holding_ = !retired_.empty();
}

}  // namespace treadle
