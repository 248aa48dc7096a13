#include "treadle/ir/dtype.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace treadle {
namespace {

/// The bits of an f16 or an 8-bit float that is nearest the value.
unsigned encode_small_float(double value, DType type) {
  const DTypeInfo& format = info_of(type);
  const unsigned sign = 1U << (bits_of(type) - 1);
  const unsigned top_exponent = sign - (1U << format.fraction_bits);
  const unsigned not_a_number = format.has_infinity ? top_exponent | 1U << (format.fraction_bits - 1) : sign - 1;
  const unsigned too_large = format.has_infinity ? top_exponent : not_a_number;
  const double size = std::abs(value);
  unsigned bits = std::isnan(value) ? not_a_number : too_large;
  if (std::isfinite(value)) {
    // The rounded significand keeps its leading one, which carries into the exponent field.
    const int exponent = std::max(std::ilogb(size), 1 - format.exponent_bias());
    const auto significand = static_cast<unsigned>(std::nearbyint(std::ldexp(size, format.fraction_bits - exponent)));
    bits = std::min(((exponent + format.exponent_bias() - 1) << format.fraction_bits) + significand, too_large);
  }
  return std::signbit(value) ? bits | sign : bits;
}

float decode_small_float(unsigned bits, DType type) {
  const DTypeInfo& format = info_of(type);
  const unsigned sign = 1U << (bits_of(type) - 1);
  const unsigned one = 1U << format.fraction_bits;
  const unsigned magnitude = bits % sign;
  const auto exponent = static_cast<int>(magnitude / one);
  float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * magnitude : one + magnitude % one),
                          exponent - format.exponent_bias() - format.fraction_bits);
  if (magnitude >= sign - (format.has_infinity ? one : 1)) {
    size = magnitude % one == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  return bits >= sign ? -size : size;
}

}  // namespace

std::string_view name_of(DType type) { return dtype_table.at(static_cast<std::size_t>(type)).name; }

std::optional<DType> dtype_named(std::string_view name) {
  const auto row = std::ranges::find(dtype_table, name, &DTypeInfo::name) - dtype_table.begin();
  return row == std::ssize(dtype_table) ? std::nullopt : std::optional(static_cast<DType>(row));
}

Half::Half(double value) : bits(encode_small_float(value, DType::F16)) {}
Half::operator float() const { return decode_small_float(bits, DType::F16); }

template <DType type>
Float8<type>::Float8(double value) : bits(encode_small_float(value, type)) {}
template <DType type>
Float8<type>::operator float() const {
  return decode_small_float(bits, type);
}
template struct Float8<DType::F8E4M3>;
template struct Float8<DType::F8E5M2>;

BFloat16::BFloat16(long double value) {
  if (std::isfinite(value) && value != 0) {
    const long double unit = std::ldexp(1.0L, std::max(std::ilogb(value), -126) - 7);
    value = std::nearbyint(value / unit) * unit;
  }
  if (std::abs(value) >= 0x1p128L) value *= std::numeric_limits<long double>::infinity();
  bits = std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16;
}

}  // namespace treadle
