#pragma once

#include "treadle/array/array.hpp"

namespace treadle::lazy {

/// If `values` is a formula of items that `mask` selects, such as `x[mask] ** 2`, the same formula of all the items,
/// in the mask's shape. An assignment through the mask is then elementwise.
std::optional<Array> before_selection(const Array& values, const Array& mask);

}  // namespace treadle::lazy
