#include "lang/math/support.hpp"

#include <cmath>

#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/rules.hpp"

namespace treadle::lang {

FloatFormat::FloatFormat(DType type)
    : type(type),
      word(bits_type(type)),
      width(static_cast<int>(bits_of(type))),
      fraction_bits(type == DType::F64 ? 52 : 23),
      bias(type == DType::F64 ? 1023 : 127) {}

std::uint64_t FloatFormat::bits(double number) const { return ir::convert(number, type).bits; }

Value<> FloatFormat::scaled_bits(const Value<>& x, const Value<std::int32_t>& exponent) const {
  const Value<> own = bitcast(x, word);
  const Value<std::int32_t> field = exponent_field(own) + exponent;
  const Value<> normal = own + (cast(exponent, word) << fraction_bits);
  const Value<> subnormal = ((significand(own) >> minimum(-field, width - 1)) + 1) >> 1;
  return select(field > 2 * bias, infinity, select(field > 0, normal, subnormal));
}

double LongConstant::piece(int first, int count) const {
  double sum = 0;
  for (int bit = first; bit < first + count; ++bit) {
    if (((words.at(bit / 64) >> (63 - bit % 64)) & 1) != 0) sum += std::ldexp(1.0, -bit);
  }
  return sum;
}

std::array<double, 2> split_ln2(const FloatFormat& format) {
  const int short_bits = format.fraction_bits - 11;
  return {ln2_bits.piece(0, short_bits), ln2_bits.piece(short_bits, 53)};
}

Value<> power_series(const Value<>& x, double reach, int first, const std::function<double(int)>& coefficient) {
  const FloatFormat format(x.type());
  const double negligible = std::ldexp(1.0, -format.fraction_bits - 5);
  int last = first;
  while (std::abs(coefficient(last + 1)) * std::pow(reach, last + 1) > negligible) ++last;
  Value<> sum = format.number(coefficient(last));
  for (int n = last - 1; n >= first; --n) sum = multiply_add(sum, x, coefficient(n));
  return sum;
}

double taylor_coefficient(double scale, int n) {
  double power = 1;
  double factorial = 1;
  for (int k = 1; k <= n; ++k) {
    power *= scale;
    factorial *= k;
  }
  return power / factorial;
}

Value<> apply_elementary(std::string_view name, const Operand& x,
                         const std::function<Value<>(const FloatFormat&, const Value<>&)>& core) {
  if (!is_float(x.type())) {
    ir::reject(x.where, concat(name, ": is not defined for ", name_of(x.type()), "; convert it with cast()"));
  }
  const FloatFormat format(x.type() == DType::F16 ? DType::F32 : x.type());
  // The argument is opaque so that no driver merges the caller's arithmetic with a range reduction.
  const Value<> argument = opaque(cast(x, format.type), x.where);
  return cast(bitcast(core(format, argument), format.type), x.type());
}

}  // namespace treadle::lang
