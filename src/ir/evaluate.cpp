#include "ir/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "treadle/base/arithmetic.hpp"

namespace treadle::ir {
namespace {

using Word = std::uint64_t;
using Out = std::span<Word>;

template <class Rule>
void each_row(const Columns& columns, Out out, const Rule& rule) {
  for (std::size_t row = 0; row < out.size(); ++row) out[row] = rule(columns[0][row], columns[1][row]);
}

double decode_float(DType type, Word bits) {
  if (type == DType::F64) return std::bit_cast<double>(bits);
  if (type == DType::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == DType::BF16) return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
  if (type == DType::F8E4M3) return static_cast<float>(std::bit_cast<Float8E4M3>(static_cast<std::uint8_t>(bits)));
  if (type == DType::F8E5M2) return static_cast<float>(std::bit_cast<Float8E5M2>(static_cast<std::uint8_t>(bits)));
  return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
}

Word encode_float(DType type, double value) {
  if (type == DType::F64) return std::bit_cast<Word>(value);
  if (type == DType::BF16) return BFloat16(value).bits;
  if (is_float8(type)) return type == DType::F8E4M3 ? Float8E4M3(value).bits : Float8E5M2(value).bits;
  return type == DType::F32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : Half(value).bits;
}

Word saturate(double value, DType type) {
  if (std::isnan(value)) return 0;
  const double limit = std::ldexp(1.0, static_cast<int>(bits_of(type)) - (is_signed(type) ? 1 : 0));
  if (value >= limit) return Scalar::highest(type).bits;
  if (value <= (is_signed(type) ? -limit : 0.0)) return Scalar::lowest(type).bits;
  const Word bits = value < 0 ? static_cast<Word>(static_cast<std::int64_t>(value)) : static_cast<Word>(value);
  return bits & low_bits(bits_of(type));
}

/// The integer with its bits beyond a double's precision gathered into one, so that rounding it again is rounding once.
template <class Integer>
double rounded_to_odd(Integer value) {
  constexpr Integer excess = 0x7ff;
  const bool fits = std::abs(static_cast<double>(value)) < 0x1p53 || (value & excess) == 0;
  return static_cast<double>(fits ? value : (value & ~excess) | (excess + 1));
}

template <class Integer>
Word integer_to_float(Integer value, DType type) {
  if (type == DType::BF16) return BFloat16(rounded_to_odd(value)).bits;
  return encode_float(type, type == DType::F32 ? static_cast<float>(value) : static_cast<double>(value));
}

Word cast_bits(Word bits, DType from, DType to) {
  if (is_float(from)) {
    const double value = decode_float(from, bits);
    if (to == DType::Bool) return value != 0 ? 1 : 0;
    return is_float(to) ? encode_float(to, value) : saturate(value, to);
  }
  if (to == DType::Bool) return bits != 0 ? 1 : 0;
  if (!is_signed(from)) return is_float(to) ? integer_to_float(bits, to) : bits & low_bits(bits_of(to));
  const std::int64_t value = Scalar(from, bits).as_signed();
  return is_float(to) ? integer_to_float(value, to) : static_cast<Word>(value) & low_bits(bits_of(to));
}

double float_extreme(double a, double b, bool smallest) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? a : b;
  const bool a_first = a < b || (a == b && std::signbit(a));
  return a_first == smallest ? a : b;
}

// A double holds over twice the bits of the narrower floats, so rounding its result again is still exact.
void evaluate_floats(Op op, DType type, const Columns& columns, Out out) {
  const auto compute = [&](auto rule) {
    each_row(columns, out,
             [&](Word a, Word b) { return encode_float(type, rule(decode_float(type, a), decode_float(type, b))); });
  };
  const auto compare = [&](auto rule) {
    each_row(columns, out, [&](Word a, Word b) { return rule(decode_float(type, a), decode_float(type, b)); });
  };
  const Word sign = 1ULL << (bits_of(type) - 1);
  switch (op) {
    case Op::Negate: return each_row(columns, out, [&](Word a, Word) { return a ^ sign; });
    case Op::Abs: return each_row(columns, out, [&](Word a, Word) { return a & ~sign; });
    case Op::Sqrt: return compute([](double a, double) { return std::sqrt(a); });
    case Op::Floor: return compute([](double a, double) { return std::floor(a); });
    case Op::Ceil: return compute([](double a, double) { return std::ceil(a); });
    case Op::Trunc: return compute([](double a, double) { return std::trunc(a); });
    case Op::Rint: return compute([](double a, double) { return std::nearbyint(a); });
    case Op::Add: return compute([](double a, double b) { return a + b; });
    case Op::Subtract: return compute([](double a, double b) { return a - b; });
    case Op::Multiply: return compute([](double a, double b) { return a * b; });
    case Op::FastDivide:
    case Op::Divide: return compute([](double a, double b) { return a / b; });
    case Op::Min: return compute([](double a, double b) { return float_extreme(a, b, true); });
    case Op::Max: return compute([](double a, double b) { return float_extreme(a, b, false); });
    case Op::FastSin: return compute([](double a, double) { return std::sin(a); });
    case Op::FastCos: return compute([](double a, double) { return std::cos(a); });
    case Op::FastExp: return compute([](double a, double) { return std::exp(a); });
    case Op::FastExp2: return compute([](double a, double) { return std::exp2(a); });
    case Op::FastLog: return compute([](double a, double) { return std::log(a); });
    case Op::FastLog2: return compute([](double a, double) { return std::log2(a); });
    case Op::FastTanh: return compute([](double a, double) { return std::tanh(a); });
    case Op::FastRsqrt: return compute([](double a, double) { return 1 / std::sqrt(a); });
    case Op::FastPow: return compute([](double a, double b) { return std::pow(a, b); });
    case Op::Equal: return compare([](double a, double b) { return a == b; });
    case Op::NotEqual: return compare([](double a, double b) { return a != b; });
    case Op::Less: return compare([](double a, double b) { return a < b; });
    case Op::LessEqual: return compare([](double a, double b) { return a <= b; });
    default:
      for (std::size_t row = 0; row < out.size(); ++row) {
        const auto wide = [&](int k) { return decode_float(type, columns[k][row]); };
        const auto narrow = [&](int k) { return static_cast<float>(wide(k)); };
        out[row] = encode_float(
            type, type == DType::F64 ? std::fma(wide(0), wide(1), wide(2)) : std::fma(narrow(0), narrow(1), narrow(2)));
      }
  }
}

Word reversed(Word bits) {
  Word result = 0;
  for (int k = 0; k < 64; ++k) result = result << 1 | ((bits >> k) & 1);
  return result;
}

void evaluate_integers(Op op, DType type, const Columns& columns, Out out) {
  __extension__ using Wide = __int128;
  __extension__ using WideWord = unsigned __int128;
  const unsigned width = bits_of(type);
  const Word mask = low_bits(width);
  const Word sign = is_signed(type) ? 1ULL << (width - 1) : 0;
  const auto compute = [&](auto rule) {
    each_row(columns, out, [&](Word a, Word b) { return static_cast<Word>(rule(a, b)) & mask; });
  };
  const auto exact = [=](Word a) { return static_cast<Wide>(a ^ sign) - static_cast<Wide>(sign); };
  const auto less = [=](Word a, Word b) { return (a ^ sign) < (b ^ sign); };
  switch (op) {
    case Op::Negate: return compute([](Word a, Word) { return 0 - a; });
    case Op::Not: return compute([](Word a, Word) { return ~a; });
    case Op::Abs: return compute([=](Word a, Word) { return (a & sign) != 0 ? 0 - a : a; });
    case Op::PopCount: return compute([](Word a, Word) { return std::popcount(a); });
    case Op::LeadingZeros: return compute([=](Word a, Word) { return width - std::bit_width(a); });
    case Op::TrailingZeros: return compute([=](Word a, Word) { return std::countr_zero(a | ~mask); });
    case Op::ReverseBits: return compute([=](Word a, Word) { return reversed(a) >> (64 - width); });
    case Op::Add: return compute([](Word a, Word b) { return a + b; });
    case Op::Subtract: return compute([](Word a, Word b) { return a - b; });
    case Op::Multiply: return compute([](Word a, Word b) { return a * b; });
    case Op::Divide: return compute([=](Word a, Word b) { return b == 0 ? 0 : exact(a) / exact(b); });
    case Op::Remainder: return compute([=](Word a, Word b) { return b == 0 ? 0 : exact(a) % exact(b); });
    case Op::MultiplyHigh:
      return compute(
          [=](Word a, Word b) { return (static_cast<WideWord>(exact(a)) * static_cast<WideWord>(exact(b))) >> width; });
    case Op::Min: return compute([=](Word a, Word b) { return less(a, b) ? a : b; });
    case Op::Max: return compute([=](Word a, Word b) { return less(a, b) ? b : a; });
    case Op::And: return compute([](Word a, Word b) { return a & b; });
    case Op::Or: return compute([](Word a, Word b) { return a | b; });
    case Op::Xor: return compute([](Word a, Word b) { return a ^ b; });
    case Op::ShiftLeft: return compute([=](Word a, Word b) { return a << (b & (width - 1)); });
    case Op::ShiftRight: return compute([=](Word a, Word b) { return exact(a) >> (b & (width - 1)); });
    case Op::Equal: return compute([](Word a, Word b) { return a == b; });
    case Op::NotEqual: return compute([](Word a, Word b) { return a != b; });
    case Op::Less: return compute(less);
    default: return compute([=](Word a, Word b) { return !less(b, a); });
  }
}

}  // namespace

void evaluate(Op op, DType operand, DType result, const Columns& columns, std::span<std::uint64_t> out) {
  if (op == Op::Opaque || op == Op::Bitcast) {
    std::copy_n(columns[0], out.size(), out.begin());
  } else if (op == Op::Cast) {
    each_row(columns, out, [&](Word a, Word) { return cast_bits(a, operand, result); });
  } else if (op == Op::HalfToFloat) {
    each_row(columns, out, [](Word a, Word) { return cast_bits(a & 0xffff, DType::F16, DType::F32); });
  } else if (op == Op::FloatToHalf) {
    each_row(columns, out, [](Word a, Word) { return cast_bits(a, DType::F32, DType::F16); });
  } else if (op == Op::FloatsToHalves || op == Op::FloatsToBFloats) {
    const DType half = op == Op::FloatsToHalves ? DType::F16 : DType::BF16;
    each_row(columns, out,
             [&](Word a, Word b) { return cast_bits(a, DType::F32, half) | cast_bits(b, DType::F32, half) << 16; });
  } else if (op == Op::Select) {
    for (std::size_t row = 0; row < out.size(); ++row) out[row] = columns[columns[0][row] != 0 ? 1 : 2][row];
  } else if (is_float(operand)) {
    evaluate_floats(op, operand, columns, out);
  } else {
    evaluate_integers(op, operand, columns, out);
  }
}

Scalar convert(Scalar value, DType type) { return {type, cast_bits(value.bits, value.type, type)}; }

}  // namespace treadle::ir
