#include "primitives/cpu_sort/key_cells.hpp"

#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

constexpr unsigned kept_binades = 12;

/// All ones where the highest bit is set, and otherwise 0.
Value<> top_bit_mask(const Value<>& word) { return -(word >> (bits_of(word.type()) - 1)); }

Value<> negated_where(const Value<>& mask, const Value<>& word) { return (word ^ mask) - mask; }

}  // namespace

Value<std::uint32_t> width_of(const Value<>& number) {
  return bits_of(number.type()) - cast<std::uint32_t>(leading_zeros(number));
}

Value<> SortKeys::of(const Value<>& item) const {
  if (!is_float(type_)) return order_.of(item);
  const Value<> bits = bitcast(item, bits_type(type_));
  const Value<> magnitude = bits & (zero() - 1);
  const Value<> nan_mask = top_bit_mask(infinity() - magnitude);
  return order_.of((zero() + negated_where(top_bit_mask(bits), magnitude)) | nan_mask);
}

bool SortKeys::are_reversible() const {
  return type_ != DType::Bool && bits_of(type_) <= 32 && order_.bits() == bits_of(type_);
}

Value<> SortKeys::item_of(const Value<>& key) const {
  const Value<> radix = cast(order_.is_descending() ? ~key : key, bits_type(type_));
  if (!is_float(type_)) return bitcast(is_signed(type_) ? radix ^ zero() : radix, type_);
  const Value<> is_negative = top_bit_mask(~radix);
  return bitcast(negated_where(is_negative, radix - zero()) | (is_negative & zero()), type_);
}

KeyCells::KeyCells(const SortKeys& keys, const KeyBounds& bounds, const Value<std::uint32_t>& bits,
                   const Value<bool>& skips_tiny) {
  if (keys.are_logarithmic()) {
    const Value<> zero(Scalar(keys.key_type(), keys.zero()));
    const Value<> reach = maximum(maximum(bounds.high, zero) - zero, zero - minimum(bounds.low, zero));
    const std::uint64_t kept = kept_binades * keys.binade();
    const Value<> gap = select(skips_tiny, maximum(reach, kept) - kept, 0);
    tiny_ = {zero - gap, zero + gap};
  }
  first_ = squeezed(bounds.low);
  shift_ = cast(maximum(width_of(squeezed(bounds.high) - first_), bits) - bits, keys.key_type());
  count_ = cast<UIndex>(of(bounds.high)) + 1;
}

Value<bool> KeyCells::are_exact() const {
  return shift_ == 0 && (tiny_ ? tiny_->low == tiny_->high : Value<bool>(true));
}

// It may wrap around, which its difference from `first_` undoes.
Value<> KeyCells::squeezed(const Value<>& key) const {
  return tiny_ ? key - minimum(maximum(key, tiny_->low), tiny_->high) : key;
}

}  // namespace treadle::primitives
