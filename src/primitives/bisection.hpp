#pragma once

#include "treadle/lang/control.hpp"

namespace treadle::primitives {

/// The first position in [begin, end) for which `is_before` fails, or `end`. It holds for all positions up to some
/// point and for none after. The bounds have one unsigned type.
inline Value<> bisect(const Value<>& begin, const Value<>& end,
                      const std::function<Value<bool>(const Value<>&)>& is_before) {
  Var<> low(begin);
  Var<> high(end);
  while_([&] { return low < high; },
         [&] {
           const Value<> middle = low + (high - low) / 2;
           const Value<bool> before = is_before(middle);
           low = select(before, middle + 1, low);
           high = select(before, high, middle);
         });
  return low.get();
}

}  // namespace treadle::primitives
