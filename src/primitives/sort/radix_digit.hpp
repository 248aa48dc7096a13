#pragma once

#include "treadle/primitives/workgroup_sort.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// The bits of a key that one pass of a sort orders by. They are arguments, so all passes share their kernels.
struct RadixDigit {
  RadixDigit(unsigned first_bit, unsigned bits, bool descending)
      : shift(first_bit), mask((1U << bits) - 1), descending(descending) {}

  void add_to(KernelCall& call) const { call.with(shift, mask, descending); }

  Value<std::uint32_t> of(const Value<>& key) const {
    const Value<> radix = radix_of(key);
    return cast<std::uint32_t>((descending ? ~radix : radix) >> shift.get()) & (mask.get() % digit_values);
  }

  Param shift;
  Param mask;
  bool descending;
};

}  // namespace treadle::primitives
