// Which type an operation on several gives, by NumPy 2's rules.
#pragma once

#include <array>

#include "treadle/array/array.hpp"

namespace treadle {

/// The smallest type that holds both.
ItemType promote_types(ItemType a, ItemType b);

/// The type of an operation on the arrays. A weak number counts only if it is of a higher kind than the others: bool,
/// integer, float, complex. Where NumPy would bring in float64 this gives the place's default float.
ItemType result_type(std::span<const Array> arrays);
inline ItemType result_type(const Array& a, const Array& b) {
  const std::array<Array, 2> both = {a, b};
  return result_type(both);
}

/// NumPy's safe casting.
inline bool can_cast(ItemType from, ItemType to) { return promote_types(from, to) == to; }

/// The items as another type, and never weak. Integers wrap, a float saturates to an integer, and a complex number
/// loses its imaginary part except to bool. A weak integer that does not fit throws OverflowError.
Array astype(const Array& x, ItemType type);

}  // namespace treadle
