#pragma once

#include "treadle/array/layout.hpp"

namespace treadle::lazy {

/// An array is strided_view(whole, layout).
struct StridedItems {
  Array whole;
  ArrayLayout layout;
};

/// For a Stage that takes strides, and so needs no copy of a view. It evaluates nothing but a count.
StridedItems strided_items(const Array& array);

/// Throws ArgumentError, starting with `caller`, unless each position is below `size`.
void require_fit(std::string_view caller, const ArrayLayout& layout, std::int64_t size);

/// Whether it is elementwise work that has not run, or a view of some.
bool is_computed_when_read(const Array& array);
/// Whether it is a pending formula that a kernel would rather compute again, in any order, than read from memory.
bool is_cheap_to_recompute(const Array& array);

}  // namespace treadle::lazy
