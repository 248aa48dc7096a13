// Keys as unsigned integers, and their division into ascending cells.
#pragma once

#include "primitives/sort/sort_options.hpp"

namespace treadle::primitives {

/// The keys of one type in one order. All of it is arithmetic, since GCC turns selects into branches and then makes no
/// vectors of their loop.
class SortKeys {
 public:
  SortKeys(DType type, const KeyOrder& order) : type_(type), order_(order) {}

  void add_to(KernelCall& call) const { call.with(type_, order_); }

  /// What KeyOrder::of() gives.
  Value<> of(const Value<>& item) const;
  DType key_type() const { return order_.bits() > 32 ? DType::U64 : DType::U32; }

  /// Whether keys are words that item_of() takes.
  bool are_reversible() const;
  /// The item that has the key. Of several, as for 0 and -0 and for NaNs, it gives one.
  Value<> item_of(const Value<>& key) const;

  /// Whether they are whole floats, and so grow as the logarithm of the item.
  bool are_logarithmic() const { return is_float(type_) && order_.bits() == bits_of(type_); }
  /// For such keys: that of 0, give or take 1; how far from it infinity is; and how far apart 1 and 2 are.
  std::uint64_t zero() const { return 1ULL << (bits_of(type_) - 1); }
  std::uint64_t infinity() const { return Scalar::highest(type_).bits; }
  std::uint64_t binade() const { return infinity() & -infinity(); }

 private:
  DType type_;
  KeyOrder order_;
};

/// The least and the greatest of some keys.
struct KeyBounds {
  Value<> low;
  Value<> high;
};

/// Cuts the keys within some bounds into at most 2^`bits` cells of equal width.
///
/// Most keys of floats belong to numbers very near 0, and most data does not. So where `skips_tiny` holds, one cell
/// takes all numbers that are thousands of times smaller than the largest, which leaves the other cells for the rest.
class KeyCells {
 public:
  KeyCells(const SortKeys& keys, const KeyBounds& bounds, const Value<std::uint32_t>& bits,
           const Value<bool>& skips_tiny);

  Value<std::uint32_t> of(const Value<>& key) const { return cast<std::uint32_t>((squeezed(key) - first_) >> shift_); }
  Value<UIndex> count() const { return count_; }
  /// Whether no two keys share a cell.
  Value<bool> are_exact() const;

 private:
  Value<> squeezed(const Value<>& key) const;

  std::optional<KeyBounds> tiny_;
  Value<> first_;
  Value<> shift_;
  Value<UIndex> count_;
};

/// The number of bits that an unsigned integer needs.
Value<std::uint32_t> width_of(const Value<>& number);

}  // namespace treadle::primitives
