// NumPy's order "K". The order of an array's axes in memory decides whether its reshape is a view or a copy, so a
// result takes the order that NumPy's would have. Only the layout changes, and no item moves until one is written.
#pragma once

#include "treadle/array/reference.hpp"

namespace treadle::ops {

/// A new base for `result`, with its axes in the order that the layouts agree on, or else in row-major order. The
/// layouts broadcast to its shape.
ArrayRef in_order_of(const Array& result, std::span<const ArrayLayout> operands);

}  // namespace treadle::ops
