// Arithmetic that serves real and complex matrices alike.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::linalg {

/// One value, or a real and an imaginary part.
using Item = Tuple;
using Position = Value<UIndex>;
using Word = Value<std::uint32_t>;

/// The type in which products of `type` are summed: it has at least 32 bits.
constexpr DType summed_type(DType type) {
  if (size_of(type) >= 4) return type;
  return is_float(type) ? DType::F32 : integer_type(4, is_signed(type));
}

Item zero_item(DType type, unsigned parts);
Item cast_item(const Item& item, DType type);
Item conjugate_item(Item item);
Item negated(const Item& item);
Item item_sum(const Item& a, const Item& b);
/// sum + a b. It is relaxed(), since the order of a dot product is unspecified.
Item plus_product(const Item& sum, const Item& a, const Item& b);
/// `factor` is real.
Item item_times(const Item& item, const Value<>& factor);
Item times(const Item& a, const Item& b);
Value<> squared_size(const Item& item);
/// The size of its larger part.
Value<> larger_part(const Item& item);
Item quotient(const Item& a, const Item& b);
/// |real| + |imag|, by which LAPACK chooses pivots.
Value<> magnitude(const Item& item);

}  // namespace treadle::linalg
