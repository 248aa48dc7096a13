#pragma once

#include <map>

#include "treadle/ir/function.hpp"

namespace treadle::codegen {

/// Where a CUDA kernel's Shared arrays lie in the memory that a launch supplies.
struct SharedOffsets {
  explicit SharedOffsets(const ir::Function& lowered);

  std::map<std::size_t, std::uint64_t> of_memory;
  std::uint64_t alignment = 16;
  std::uint64_t bytes = 0;
};

}  // namespace treadle::codegen
