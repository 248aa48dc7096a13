#include "lang/math/approximations.hpp"

#include "lang/math/support.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {

Value<> accurate_form(ir::Op approximation, const Tuple& operands) {
  using enum ir::Op;
  if (approximation == FastPow) return pow_of(operands[0], operands[1]);
  if (approximation == FastDivide) return operands[0] / operands[1];
  // In the order of the enumeration.
  constexpr std::array forms = {sin_of, cos_of, exp_of, exp2_of, log_of, log2_of, tanh_of, rsqrt_of};
  return forms.at(static_cast<std::size_t>(approximation) - static_cast<std::size_t>(FastSin))(operands[0]);
}

Value<> approximate(ir::Op op, const Operand& x, const Operand& y) {
  const DType type = float_type(ir::info(op).name, x, y);
  const Value<> a = cast(x.as(type), working_type(type));
  const Value<> b = cast(y.as(type), working_type(type));
  if (type == DType::F64) return accurate_form(op, {a, b});
  return cast(ir::info(op).operands == 1 ? unary(op, a, x.where) : binary(op, a, b, x.where), type);
}

}  // namespace treadle::lang
