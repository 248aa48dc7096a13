#include "lang/math/support.hpp"

#include <cmath>
#include <iterator>

#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle::lang {

FloatFormat::FloatFormat(DType type)
    : type(type),
      word(bits_type(type)),
      width(static_cast<int>(bits_of(type))),
      fraction_bits(type == DType::F64 ? 52 : 23),
      bias(type == DType::F64 ? 1023 : 127) {}

std::uint64_t FloatFormat::bits(double number) const { return ir::convert(number, type).bits; }

Normalized FloatFormat::normalize(const Value<>& magnitude) const {
  // Under the exponent of 1, a subnormal's bits are an ordinary number's fraction.
  const Value<bool> subnormal = magnitude < least_normal;
  return {select(subnormal, bits(opaque(from_bits(magnitude | bits(1))) - 1), magnitude),
          select(subnormal, 2 * bias - 1, bias)};
}

Unpacked FloatFormat::unpack(const Value<>& magnitude) const {
  const Normalized normal = normalize(magnitude);
  return {from_bits((normal.bits & (least_normal - 1)) | bits(1)), exponent_field(normal.bits) - normal.bias};
}

Value<> FloatFormat::scaled_bits(const Value<>& x, const Value<std::int32_t>& exponent) const {
  const Value<> own = bits(x);
  const Value<std::int32_t> field = exponent_field(own) + exponent;
  const Value<> normal = own + (cast(exponent, word) << fraction_bits);
  const Value<> dropped = minimum(1 - field, width - 1);
  const Value<> kept = significand(own) >> dropped;
  // The lowest bit that is kept breaks a tie.
  const Value<> subnormal = kept + cast(((significand(own) << (width - dropped)) | (kept & 1)) > sign, word);
  return select(field > 2 * bias, infinity, select(field > 0, normal, subnormal));
}

// The sum has no room for a fraction. That is cheaper than rint() and a cast, which must saturate.
NearestInteger FloatFormat::nearest_integer(const Value<>& x, double factor) const {
  const double shifter = std::ldexp(1.5, fraction_bits);
  const Value<> shifted = opaque(factor == 1 ? x + shifter : multiply_add(x, factor, shifter));
  return {opaque(shifted - shifter), bits(shifted)};
}

Value<> FloatFormat::odd_bits(const Value<>& x, const Value<>& result, std::uint64_t largest) const {
  return select(magnitude_bits(x) > largest, nan, bits(result) ^ sign_bit(x));
}

double LongConstant::piece(int first, int count) const {
  double sum = 0;
  for (int bit = first; bit < first + count; ++bit) {
    if (((words.at(bit / 64) >> (63 - bit % 64)) & 1) != 0) sum += std::ldexp(1.0, -bit);
  }
  return sum;
}

std::array<double, 2> LongConstant::split(const FloatFormat& format) const {
  const int short_bits = format.fraction_bits - 11;
  return {piece(0, short_bits), piece(short_bits, 53)};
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

Value<> Fit::in_view(const Value<>& x) const {
  const Polynomial& polynomial = x.type() == DType::F64 ? f64 : f32;
  const Value<> offset = polynomial.centre == 0 ? x : opaque(x - polynomial.centre);
  auto coefficient = std::rbegin(polynomial.coefficients);
  Value<> sum = cast(*coefficient, x.type());
  while (++coefficient != std::rend(polynomial.coefficients)) sum = multiply_add(sum, offset, *coefficient);
  return sum;
}

Value<> odd_polynomial(const Fit& tail, const Value<>& x) {
  const Value<> square = opaque(x * x);
  return opaque(multiply_add(opaque(square * tail(square)), x, x));
}

Value<> refined_quotient(const Value<>& a, const Value<>& b) {
  const Value<> reciprocal = opaque(1 / opaque(b));
  const Value<> rough = opaque(opaque(a) * reciprocal);
  return opaque(multiply_add(opaque(multiply_add(-rough, opaque(b), opaque(a))), reciprocal, rough));
}

Value<> refined_root(const Value<>& a) {
  const Value<> rough = opaque(sqrt(opaque(a)));
  const Value<> step = opaque(multiply_add(-rough, rough, opaque(a))) / (rough + rough);
  return select(bitcast(rough, bits_type(a.type())) == 0, rough, opaque(rough + opaque(step)));
}

void branch(ir::Likelihood likelihood, const Value<bool>& condition, const Body& body) {
  Trace& trace = Trace::current();
  const Value<> node = trace.emit({.op = ir::Op::If,
                                   .immediate = static_cast<std::uint64_t>(likelihood),
                                   .blocks = {{}, {}},
                                   .where = Where::current()},
                                  {condition});
  trace.fill_block(Trace::position_of(node), 0, body);
}

DType float_type(std::string_view name, const Operand& x, const Operand& y) {
  const DType type = x.is_literal ? y.type() : x.type();
  if (!is_float(type)) {
    ir::reject(x.where, concat(name, ": is not defined for ", name_of(type), "; convert it with cast()"));
  }
  return type;
}

// A function's core is relaxed, and makes opaque only the values that its accuracy depends on. Arguments and results
// are opaque so that no driver merges the caller's arithmetic with the function's.
Value<> apply_elementary(std::string_view name, const Operand& x, const Operand& y,
                         const std::function<Value<>(const FloatFormat&, const Value<>&, const Value<>&)>& core) {
  const DType type = float_type(name, x, y);
  const FloatFormat format(working_type(type));
  const RelaxedScope scope(x.where);
  const Value<> first = opaque(cast(x.as(type), format.type), x.where);
  const Value<> second = opaque(cast(y.as(type), format.type), y.where);
  return cast(opaque(format.from_bits(core(format, first, second))), type);
}

Value<> apply_elementary(std::string_view name, const Operand& x,
                         const std::function<Value<>(const FloatFormat&, const Value<>&)>& core) {
  return apply_elementary(name, x, x,
                          [&](const FloatFormat& format, const Value<>& a, const Value<>&) { return core(format, a); });
}

}  // namespace treadle::lang
