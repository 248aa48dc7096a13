#pragma once

#include <cstdint>

namespace treadle {

/// How much of a primitive's input one workgroup takes.
struct TileShape {
  std::uint32_t threads = 256;
  std::uint32_t items = 1;      ///< A thread.
  std::uint32_t residents = 0;  ///< See Workgroup::residents.

  std::uint64_t size() const { return std::uint64_t{threads} * items; }
};

}  // namespace treadle
