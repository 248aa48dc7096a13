// WGSL allows f32 `/` and `sqrt` to be a few ULP off, so that 6 / 3 may be less than 2. One Newton step on the residual
// makes the driver's estimate the nearest float. The residual is exact only if multiply_add() is fused, and the step
// needs a good fast::divide. WGSL promises neither, so use these only on a target with Target::has_shortcuts.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::passes {

Value<> refine_quotient(const Value<>& a, const Value<>& b, const Value<>& estimate);
Value<> refine_root(const Value<>& a, const Value<>& estimate);

}  // namespace treadle::passes
