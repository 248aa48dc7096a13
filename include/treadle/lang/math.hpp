// Elementary functions of f16, f32 and f64, written in the kernel language. Each is within 4 ULP over its whole domain
// on every device, and treats NaN, infinities and zeros as C's does.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle {

#define TREADLE_ELEMENTARY(name)                                                          \
  namespace lang {                                                                        \
  Value<> name##_of(const Operand& x);                                                    \
  }                                                                                       \
  template <Traced V>                                                                     \
  Value<typename V::TracedType> name(const V& x, const Where& where = Where::current()) { \
    return lang::name##_of({x, where});                                                   \
  }
TREADLE_ELEMENTARY(sin)
TREADLE_ELEMENTARY(cos)
/// sin(pi x) and cos(pi x). They are exact at multiples of 1/2, and cheaper than sin() and cos().
TREADLE_ELEMENTARY(sinpi)
TREADLE_ELEMENTARY(cospi)
TREADLE_ELEMENTARY(exp)
/// Exact at integers.
TREADLE_ELEMENTARY(exp2)
TREADLE_ELEMENTARY(log)
/// Exact at powers of two.
TREADLE_ELEMENTARY(log2)
#undef TREADLE_ELEMENTARY

}  // namespace treadle
