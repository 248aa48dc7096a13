// Shorter forms of the commonest f32 functions, for ordinary arguments on a target with Target::has_shortcuts. They
// rely on a fused multiply_add(), and on fast::exp2 and fast::divide being within 2 ULP. They leave their
// polynomials in view, since on WebGPU hiding one costs as much as summing it.
#pragma once

#include "lang/math/support.hpp"

namespace treadle::lang {

struct Shortcut {
  Value<bool> holds;
  Value<> result;
};

using Core = std::function<Value<>(const FloatFormat&, const Value<>&)>;
using BinaryCore = std::function<Value<>(const FloatFormat&, const Value<>&, const Value<>&)>;

/// The same core, which is skipped where the shortcut can be had and holds.
Core with_shortcut(Shortcut (*shortcut)(const Value<>&), const Core& core);
BinaryCore with_shortcut(Shortcut (*shortcut)(const Value<>&, const Value<>&), const BinaryCore& core);

/// `a / b`, where the items of a run that have one divisor share the work on it.
Value<> shared_quotient(const Value<>& a, const Value<>& b);

Shortcut short_sin(const Value<>& x);
Shortcut short_cos(const Value<>& x);
Shortcut short_exp(const Value<>& x);
Shortcut short_tanh(const Value<>& x);
Shortcut short_pow(const Value<>& x, const Value<>& y);

}  // namespace treadle::lang
