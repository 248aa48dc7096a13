#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace treadle {

// NOLINTBEGIN(readability-enum-initial-value): Index is another name.
/// The type of a value or of a buffer's items.
enum class DType : std::uint8_t {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F16,
  BF16,
  F32,
  F64,
  UIndex,
  Index = I64
};
// NOLINTEND(readability-enum-initial-value)

/// A position or a count in a kernel. The compiler computes it in 32 bits wherever that gives the same result.
using Index = std::int64_t;

/// The unsigned position in which the library's own kernels are written. It has 32 bits when every size in the launch
/// is under 2^31, and otherwise 64, as it always has on the CPU. Its arithmetic wraps at that width, so its author must
/// keep results within the launch's sizes. No buffer holds it. On the host it is a std::uint64_t.
struct UIndex;

/// Stands for the element type of a handle whose type is known only at run time.
struct Any;

/// An IEEE 754 binary16 number on the host.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  /// Rounds to nearest, ties to even.
  explicit Half(double value);
  explicit operator float() const;
};

/// A bfloat16 on the host: the upper half of an f32.
struct BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;
  /// Rounds to nearest, ties to even.
  explicit BFloat16(long double value);
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Bool is neither a float nor an integer. UIndex is an unsigned integer.
constexpr bool is_float(DType type) { return type >= DType::F16 && type <= DType::F64; }
constexpr bool is_integer(DType type) { return type != DType::Bool && !is_float(type); }
/// Whether `type` is a signed integer.
constexpr bool is_signed(DType type) {
  return type == DType::I8 || type == DType::I16 || type == DType::I32 || type == DType::I64;
}
constexpr bool is_unsigned(DType type) { return is_integer(type) && !is_signed(type); }

/// Bytes an item takes in a buffer.
constexpr unsigned size_of(DType type) {
  using enum DType;
  if (type == Bool || type == I8 || type == U8) return 1;
  if (type == I16 || type == U16 || type == F16 || type == BF16) return 2;
  return type == I32 || type == U32 || type == F32 ? 4 : 8;
}
/// 1 for Bool, and 64 for UIndex whatever its width in a launch.
constexpr unsigned bits_of(DType type) { return type == DType::Bool ? 1 : 8 * size_of(type); }

/// `bytes` is 1, 2, 4 or 8.
constexpr DType integer_type(unsigned bytes, bool with_sign) {
  return static_cast<DType>(2 * std::bit_width(bytes) - (with_sign ? 1 : 0));
}
/// The unsigned integer of the same size.
constexpr DType bits_type(DType type) { return integer_type(size_of(type), false); }

/// "f32", "u8", "bool", ..., and back. Any other name gives nothing.
std::string_view name_of(DType type);
std::optional<DType> dtype_named(std::string_view name);

/// The DType of a C++ type.
template <class T>
constexpr DType dtype_of = [] {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::Bool;
  } else if constexpr (std::is_same_v<T, UIndex>) {
    return DType::UIndex;
  } else if constexpr (std::is_same_v<T, Half>) {
    return DType::F16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return DType::BF16;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? DType::F32 : DType::F64;
  } else {
    static_assert(std::is_integral_v<T>, "kernels work on bool, integers, Half, BFloat16, float and double");
    return integer_type(sizeof(T), std::is_signed_v<T>);
  }
}();

/// A C++ type that holds one number.
template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

}  // namespace treadle
