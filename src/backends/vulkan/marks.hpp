#pragma once

#include "backends/vulkan/timeline.hpp"

namespace treadle::vulkan {

/// Makes marks, whose timestamps share query pools. Any thread may call it.
class Marks {
 public:
  Marks(const Context& context, Timeline& timeline) : context_(context), timeline_(timeline) {}

  /// On a queue without timestamps it waits, and reads the host's clock.
  std::unique_ptr<backend::Mark> make();

 private:
  const Context& context_;
  Timeline& timeline_;
  std::mutex mutex_;
  std::shared_ptr<Owned> pool_;
  U32 used_ = 0;  ///< Of that pool's queries.
};

}  // namespace treadle::vulkan
