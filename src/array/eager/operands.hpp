#pragma once

#include <array>

#include "treadle/array/item_type.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::lazy::eager {

inline constexpr std::size_t most_loop_axes = 8;
using Strides = std::array<std::int64_t, most_loop_axes>;

/// Where an array's items start, or nowhere.
struct Memory {
  std::byte* address = nullptr;
  Allocation* allocation = nullptr;  ///< Unless the address is the host's.

  explicit operator bool() const { return address != nullptr; }
};

/// Item (i, j, ...) is item first + i * strides[0] + j * strides[1] + ... of `memory`.
struct LoopOperand {
  std::byte* memory;
  Allocation* allocation;
  DType part;
  bool is_complex;
  std::int64_t first;
  Strides strides;
  std::array<std::uint64_t, 2> number;  ///< The memory of a Constant.

  ItemType type() const { return {part, is_complex}; }
};

}  // namespace treadle::lazy::eager
