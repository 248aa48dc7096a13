// What the maths functions share. They settle signs and special values on a float's bits, where no driver folds or
// flushes them, and keep float arithmetic for ordinary numbers.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <string_view>

#include "treadle/lang/control.hpp"

namespace treadle::lang {

/// fraction * 2^exponent, with the fraction in [1, 2).
struct Unpacked {
  Value<> fraction;
  Value<std::int32_t> exponent;
};

/// The bits of a number that is not subnormal, and what to take from their exponent field.
struct Normalized {
  Value<> bits;
  Value<std::int32_t> bias;
};

/// An integer as a float, and a word whose lower half holds it in two's complement.
struct NearestInteger {
  Value<> number;
  Value<> bits;
};

/// The layout of f32 or f64. A "magnitude" is the bits of a float without its sign, and orders as the floats do.
struct FloatFormat {
  explicit FloatFormat(DType type);

  DType type;
  DType word;  ///< The unsigned integer that holds its bits.
  int width;
  int fraction_bits;
  int bias;
  std::uint64_t sign = 1ULL << (width - 1);
  std::uint64_t least_normal = 1ULL << fraction_bits;
  std::uint64_t infinity = sign - least_normal;
  std::uint64_t nan = infinity | least_normal / 2;

  std::uint64_t bits(double number) const;
  Value<> bits(const Value<>& x) const { return bitcast(x, word); }
  Value<> number(double number) const { return cast(number, type); }
  Value<> from_bits(const Value<>& bits) const { return bitcast(bits, type); }
  Value<> magnitude_bits(const Value<>& x) const { return bits(x) & (sign - 1); }
  Value<> sign_bit(const Value<>& x) const { return bits(x) & sign; }
  Value<bool> is_negative(const Value<>& x) const { return bits(x) >= sign; }
  Value<std::int32_t> exponent_field(const Value<>& magnitude) const {
    return cast<std::int32_t>(magnitude >> fraction_bits);
  }
  /// The fraction with its leading one, as an integer.
  Value<> significand(const Value<>& magnitude) const { return (magnitude & (least_normal - 1)) | least_normal; }
  /// The float with this exponent field and no fraction.
  Value<> power_of_two(const Value<>& field) const { return from_bits(cast(field, word) << fraction_bits); }
  /// |x|, or `limit` if that is less or `x` is NaN.
  Value<> size_up_to(const Value<>& x, double limit) const {
    return from_bits(minimum(magnitude_bits(x), bits(limit)));
  }

  /// Both take 0 for a number far below the subnormals, and infinity for the power of two after the largest float.
  Normalized normalize(const Value<>& magnitude) const;
  Unpacked unpack(const Value<>& magnitude) const;
  /// The bits of `x` * 2^`exponent` for a positive normal `x`. It may round to a subnormal, to 0 or to infinity.
  Value<> scaled_bits(const Value<>& x, const Value<std::int32_t>& exponent) const;
  /// For `x * factor` below 2^(fraction_bits - 1) in size.
  NearestInteger nearest_integer(const Value<>& x, double factor) const;
  /// The bits of an odd function's result at `x`, from its result at |x|. NaN if |x| is above `largest`.
  Value<> odd_bits(const Value<>& x, const Value<>& result, std::uint64_t largest) const;
};

/// The first 192 bits of a constant below 2, starting with that of 2^0.
struct LongConstant {
  std::array<std::uint64_t, 3> words;

  /// What `count` bits from `first` on are worth. A piece that is short enough multiplies an integer exactly.
  double piece(int first, int count) const;
  /// A short part, whose product with any exponent of the format is exact, and the rest.
  std::array<double, 2> split(const FloatFormat& format) const;
};

// floor(c * 2^191), from arbitrary-precision arithmetic.
inline constexpr LongConstant half_pi_bits = {{0xc90fdaa22168c234, 0xc4c6628b80dc1cd1, 0x29024e088a67cc74}};
inline constexpr LongConstant ln2_bits = {{0x58b90bfbe8e7bcd5, 0xe4f1d9cc01f97b57, 0xa079a193394c5b16}};
inline constexpr LongConstant log10_2_bits = {{0x268826a13ef3fde6, 0x23e2566b02df245e, 0x09ab4c3150f47cd2}};

/// The sum of coefficient(n) * x^(n - first) from n = first on. It takes every term for which coefficient(n) * reach^n
/// is above 1/32 of the last place of 1, so one series serves both formats.
Value<> power_series(const Value<>& x, double reach, int first, const std::function<double(int)>& coefficient);

/// scale^n / n!
double taylor_coefficient(double scale, int n);

/// A function's polynomial in each format.
struct Fit {
  struct Polynomial {
    double centre;
    std::initializer_list<double> coefficients;  ///< Of the powers of x - centre, lowest first.
  };
  Polynomial f32;
  Polynomial f64;

  /// Its value, which a driver may merge with the arithmetic around it.
  Value<> in_view(const Value<>& x) const;
  Value<> operator()(const Value<>& x) const { return opaque(in_view(x)); }
};

/// x + x^3 * tail(x^2)
Value<> odd_polynomial(const Fit& tail, const Value<>& x);

/// WebGPU's own `/` and sqrt may be a few ULP off, so these add a step of Newton's method. They take ordinary numbers,
/// and `a` may be 0.
Value<> refined_quotient(const Value<>& a, const Value<>& b);
Value<> refined_root(const Value<>& a);

void branch(ir::Likelihood likelihood, const Value<bool>& condition, const Body& body);

/// An if_ that nearly no thread takes, which the CPU keeps out of its vectorised loops.
inline void rarely(const Value<bool>& condition, const Body& body) { branch(ir::Likelihood::Rare, condition, body); }

/// The type of a function's operands, of which one may be a literal. Throws unless it is a float.
DType float_type(std::string_view name, const Operand& x, const Operand& y);

/// The type that floats of `type` are computed in.
inline DType working_type(DType type) { return size_of(type) < 4 ? DType::F32 : type; }

/// Applies `core`, which takes f32s or f64s and gives its result or the bits of it, to any floats.
Value<> apply_elementary(std::string_view name, const Operand& x,
                         const std::function<Value<>(const FloatFormat&, const Value<>&)>& core);
Value<> apply_elementary(std::string_view name, const Operand& x, const Operand& y,
                         const std::function<Value<>(const FloatFormat&, const Value<>&, const Value<>&)>& core);

}  // namespace treadle::lang
