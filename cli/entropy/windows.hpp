#pragma once

#include <cstdint>

namespace treadle::cli {

/// Which bytes each value is taken over.
struct Windows {
  std::uint64_t length = 256;
  std::uint64_t stride = 1;

  std::uint64_t begin_of(std::uint64_t index) const { return index * stride; }
  std::uint64_t end_of(std::uint64_t index) const { return index * stride + length; }
};

}  // namespace treadle::cli
