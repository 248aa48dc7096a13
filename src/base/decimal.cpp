#include "base/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

namespace treadle {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char given, char wanted) { return (given | 0x20) == wanted; });
}

/// Unsigned decimal text with the point moved into the exponent, so that the locale has no say in it: "1.25" gives
/// "125e-2".
std::optional<std::string> without_point(std::string_view text) {
  std::string digits(take_digits(text));
  const std::string_view fraction = take_one_of(text, ".") ? take_digits(text) : "";
  digits += fraction;
  std::int64_t exponent = 0;
  if (take_one_of(text, "eE")) {
    const bool is_negative = text.starts_with('-');
    take_one_of(text, "+-");
    const std::string_view power = take_digits(text);
    if (power.empty()) return std::nullopt;
    // One that overflows this is as far out of range as any.
    std::int32_t size = std::numeric_limits<std::int32_t>::max();
    std::from_chars(power.data(), power.data() + power.size(), size);
    exponent = is_negative ? -size : size;
  }
  if (digits.empty() || !text.empty()) return std::nullopt;
  return digits + 'e' + std::to_string(exponent - std::ssize(fraction));
}

}  // namespace

template <class Float>
std::optional<Float> parse_decimal(std::string_view text) {
  const Float sign = take_one_of(text, "-") ? -1 : 1;
  if (is_word(text, "inf") || is_word(text, "infinity")) return sign * std::numeric_limits<Float>::infinity();
  if (is_word(text, "nan")) return std::copysign(std::numeric_limits<Float>::quiet_NaN(), sign);
  const std::optional<std::string> plain = without_point(text);
  if (!plain) return std::nullopt;
  const Float size = sizeof(Float) == 4 ? std::strtof(plain->c_str(), nullptr) : std::strtod(plain->c_str(), nullptr);
  const bool is_zero = (*plain)[plain->find_first_not_of('0')] == 'e';
  if (std::isinf(size) || (size == 0 && !is_zero)) return std::nullopt;
  return std::copysign(size, sign);
}

template std::optional<float> parse_decimal(std::string_view text);
template std::optional<double> parse_decimal(std::string_view text);

}  // namespace treadle
