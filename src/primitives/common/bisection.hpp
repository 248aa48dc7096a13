#pragma once

#include "primitives/common/parallelism.hpp"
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

/// The same for a CPU, whose searches of a large range wait on memory. Each step tests three positions that do not
/// depend on each other, so it waits half as often.
inline Value<> quadrisect(const Value<>& begin, const Value<>& end,
                          const std::function<Value<bool>(const Value<>&)>& is_before) {
  Var<> low(begin);
  Var<> size(end - begin);
  while_([&] { return size >= 4; },
         [&] {
           const Value<> quarter = size / 4;
           Value<> passed = cast(0, low.type());
           for (unsigned k = 1; k < 4; ++k) passed = passed + cast(is_before(low + (k * quarter - 1)), low.type());
           low += passed * quarter;
           size -= 3 * quarter;
         });
  Var<> found(low.get());
  for_(low, low + size, [&](const Value<>& position) { found += cast(is_before(position), low.type()); });
  return found.get();
}

inline auto bisection_for(DeviceKind kind) { return is_sequential(kind) ? quadrisect : bisect; }

}  // namespace treadle::primitives
