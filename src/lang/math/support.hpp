// What the elementary functions share. They settle signs, special values and subnormals on a float's bits, where no
// driver folds or flushes them, and keep float arithmetic for ordinary numbers.
#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "treadle/lang/control.hpp"

namespace treadle::lang {

/// The layout of f32 or f64.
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
  Value<> number(double number) const { return cast(number, type); }
  Value<> magnitude_bits(const Value<>& x) const { return bitcast(x, word) & (sign - 1); }
  Value<std::int32_t> exponent_field(const Value<>& magnitude) const {
    return cast<std::int32_t>(magnitude >> fraction_bits);
  }
  /// The fraction with its leading one, as an integer.
  Value<> significand(const Value<>& magnitude) const { return (magnitude & (least_normal - 1)) | least_normal; }

  /// The bits of `x` * 2^`exponent` for a positive normal `x`. It may round to a subnormal, to 0 or to infinity.
  Value<> scaled_bits(const Value<>& x, const Value<std::int32_t>& exponent) const;
};

/// The first 192 bits of a constant below 2, starting with that of 2^0.
struct LongConstant {
  std::array<std::uint64_t, 3> words;

  /// What `count` bits from `first` on are worth. A piece that is short enough multiplies an integer exactly.
  double piece(int first, int count) const;
};

// floor(c * 2^191), from arbitrary-precision arithmetic.
inline constexpr LongConstant half_pi_bits = {{0xc90fdaa22168c234, 0xc4c6628b80dc1cd1, 0x29024e088a67cc74}};
inline constexpr LongConstant ln2_bits = {{0x58b90bfbe8e7bcd5, 0xe4f1d9cc01f97b57, 0xa079a193394c5b16}};

/// ln 2 as a short part, whose product with any exponent of the format is exact, and the rest.
std::array<double, 2> split_ln2(const FloatFormat& format);

/// The sum of coefficient(n) * x^(n - first) from n = first on. It takes every term for which coefficient(n) * reach^n
/// is above 1/32 of the last place of 1, so one series serves both formats.
Value<> power_series(const Value<>& x, double reach, int first, const std::function<double(int)>& coefficient);

/// scale^n / n!
double taylor_coefficient(double scale, int n);

/// Applies `core`, which takes an f32 or an f64 and gives the bits of its result, to any float.
Value<> apply_elementary(std::string_view name, const Operand& x,
                         const std::function<Value<>(const FloatFormat&, const Value<>&)>& core);

}  // namespace treadle::lang
