// What becomes of a bare number in the functions where NumPy does not promote it as a weak one.
#pragma once

#include <compare>

#include "ops/elementwise/kinds.hpp"

namespace treadle::ops {

/// A weak number with the type that asarray() would give it at the place. Any other array is itself.
Array as_strong(const Array& x, const Place& place);

/// Throws unless the integer type holds the number's whole part: ArgumentError for NaN, and else OverflowError.
void check_fits(std::string_view caller, Scalar number, ItemType type);

/// converted(), for a value that goes into an array of the type. A weak float does not saturate, but must fit.
Array as_item_of(std::string_view caller, const Array& x, ItemType type);

/// Compares numbers of any two types without rounding either.
std::partial_ordering compare_exactly(Scalar a, Scalar b);

}  // namespace treadle::ops
