#include "treadle/ir/dtype.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace treadle {

std::string_view name_of(DType type) {
  static constexpr std::array<std::string_view, 14> names = {"bool", "i8",  "u8",  "i16",  "u16", "i32", "u32",
                                                             "i64",  "u64", "f16", "bf16", "f32", "f64", "uindex"};
  return names.at(static_cast<std::size_t>(type));
}

std::optional<DType> dtype_named(std::string_view name) {
  for (unsigned k = 0; k <= static_cast<unsigned>(DType::UIndex); ++k) {
    if (name_of(static_cast<DType>(k)) == name) return static_cast<DType>(k);
  }
  return std::nullopt;
}

Half::Half(double value) : bits(std::signbit(value) ? 0x8000 : 0) {
  const double size = std::abs(value);
  if (std::isnan(value)) {
    bits |= 0x7e00;
  } else if (size >= 65520) {
    bits |= 0x7c00;
  } else if (size != 0) {
    // The rounded significand keeps its leading one, which carries into the exponent field.
    const int exponent = std::max(std::ilogb(size), -14);
    bits |= ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  }
}

BFloat16::BFloat16(long double value) {
  if (std::isfinite(value) && value != 0) {
    const long double unit = std::ldexp(1.0L, std::max(std::ilogb(value), -126) - 7);
    value = std::nearbyint(value / unit) * unit;
  }
  if (std::abs(value) >= 0x1p128L) value *= std::numeric_limits<long double>::infinity();
  bits = std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16;
}

Half::operator float() const {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace treadle
