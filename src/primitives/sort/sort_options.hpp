#pragma once

#include "treadle/primitives/sort.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// A sort's options, with their end_bit. Throws ArgumentError, starting with `caller`, unless the items can be stored,
/// the bits are within their key and the tile can sort.
SortOptions checked_options(std::string_view caller, const Source& items, SortOptions options);

/// The order that a sort's options ask for.
class KeyOrder {
 public:
  /// `options` has its end_bit.
  explicit KeyOrder(const SortOptions& options);

  void add_to(KernelCall& call) const { call.with(begin_bit_, bits_, descending_); }

  unsigned bits() const { return bits_; }
  bool is_descending() const { return descending_; }
  /// A u32 or u64 of bits() bits, which ascends in that order.
  Value<> of(const Value<>& key) const;

 private:
  unsigned begin_bit_;
  unsigned bits_;
  bool descending_;
};

}  // namespace treadle::primitives
