#include "treadle/ir/scalar.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "ir/evaluate.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle {

Scalar Scalar::lowest(DType type) {
  if (!info_of(type).has_infinity) return ir::convert(-highest(type).as_double(), type);
  if (is_float(type)) return ir::convert(-std::numeric_limits<double>::infinity(), type);
  return {type, is_signed(type) ? 1ULL << (bits_of(type) - 1) : 0};
}

Scalar Scalar::highest(DType type) {
  if (!info_of(type).has_infinity) return {type, low_bits(bits_of(type) - 1) - 1};
  if (is_float(type)) return ir::convert(std::numeric_limits<double>::infinity(), type);
  return {type, low_bits(bits_of(type) - (is_signed(type) ? 1 : 0))};
}

std::optional<Scalar> Scalar::adapted(DType wanted) const {
  if (wanted == type) return *this;
  if (type == DType::Bool || wanted == DType::Bool) return std::nullopt;
  if (is_float(wanted)) {
    const Scalar rounded = ir::convert(*this, wanted);
    // NaN in place of a large number would make every comparison with it false.
    const bool is_lost = !info_of(wanted).has_infinity && std::isnan(rounded.as_double()) && !std::isnan(as_double());
    return is_lost ? std::nullopt : std::optional(rounded);
  }
  if (is_float(type)) return std::nullopt;
  const bool negative = is_signed(type) && as_signed() < 0;
  const bool fits =
      negative ? is_signed(wanted) && as_signed() >= lowest(wanted).as_signed() : bits <= highest(wanted).bits;
  return fits ? std::optional(ir::convert(*this, wanted)) : std::nullopt;
}

std::int64_t Scalar::as_signed() const {
  const unsigned spare = 64 - bits_of(type);
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

double Scalar::as_double() const { return std::bit_cast<double>(ir::convert(*this, DType::F64).bits); }

std::string Scalar::text() const {
  if (type == DType::Bool) return bits != 0 ? "true" : "false";
  if (is_integer(type)) return is_signed(type) ? std::to_string(as_signed()) : std::to_string(bits);
  // libc++ would add the kind of NaN in brackets.
  if (std::isnan(as_double())) return std::signbit(as_double()) ? "-nan" : "nan";
  std::array<char, 32> buffer{};
  const auto result = type == DType::F64 ? std::to_chars(buffer.begin(), buffer.end(), as_double())
                                         : std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(as_double()));
  return {buffer.data(), result.ptr};
}

}  // namespace treadle
