#pragma once

#include <array>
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
  F8E4M3,
  F8E5M2,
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

/// An 8-bit float on the host. docs/reference/kernels.md gives the two formats.
template <DType type>
struct Float8 {
  std::uint8_t bits = 0;

  Float8() = default;
  /// Rounds to nearest, ties to even.
  explicit Float8(double value);
  explicit operator float() const;
};
using Float8E4M3 = Float8<DType::F8E4M3>;
using Float8E5M2 = Float8<DType::F8E5M2>;

/// What is fixed about a type.
struct DTypeInfo {
  enum class Kind : std::uint8_t { Bool, Signed, Unsigned, Float };

  std::string_view name;
  std::string_view numpy_name;
  Kind kind;
  std::uint8_t bytes;
  std::uint8_t fraction_bits = 0;  ///< Of a float, as stored.
  /// Without one, a float's top exponent holds numbers too, and only the largest fraction there is NaN.
  bool has_infinity = true;

  constexpr int exponent_bias() const { return (1 << (8 * bytes - fraction_bits - 2)) - 1; }
};

/// In the order of the enumeration.
inline constexpr std::array<DTypeInfo, 16> dtype_table = [] {
  using enum DTypeInfo::Kind;
  return std::array<DTypeInfo, 16>{{{"bool", "bool", Bool, 1},
                                    {"i8", "int8", Signed, 1},
                                    {"u8", "uint8", Unsigned, 1},
                                    {"i16", "int16", Signed, 2},
                                    {"u16", "uint16", Unsigned, 2},
                                    {"i32", "int32", Signed, 4},
                                    {"u32", "uint32", Unsigned, 4},
                                    {"i64", "int64", Signed, 8},
                                    {"u64", "uint64", Unsigned, 8},
                                    {"f16", "float16", Float, 2, 10},
                                    {"bf16", "bfloat16", Float, 2, 7},
                                    {"f32", "float32", Float, 4, 23},
                                    {"f64", "float64", Float, 8, 52},
                                    {"uindex", "index", Unsigned, 8},
                                    {"f8e4m3", "float8_e4m3fn", Float, 1, 3, false},
                                    {"f8e5m2", "float8_e5m2", Float, 1, 2}}};
}();
/// The type's row of that table.
constexpr const DTypeInfo& info_of(DType type) { return dtype_table[static_cast<std::size_t>(type)]; }

/// Bool is neither a float nor an integer. UIndex is an unsigned integer.
constexpr bool is_float(DType type) { return info_of(type).kind == DTypeInfo::Kind::Float; }
constexpr bool is_integer(DType type) { return type != DType::Bool && !is_float(type); }
/// Whether `type` is a signed integer.
constexpr bool is_signed(DType type) { return info_of(type).kind == DTypeInfo::Kind::Signed; }
constexpr bool is_unsigned(DType type) { return info_of(type).kind == DTypeInfo::Kind::Unsigned; }
/// Whether it is one of the two 8-bit floats.
constexpr bool is_float8(DType type) { return is_float(type) && info_of(type).bytes == 1; }

/// Bytes an item takes in a buffer.
constexpr unsigned size_of(DType type) { return info_of(type).bytes; }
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
  } else if constexpr (std::is_same_v<T, Float8E4M3> || std::is_same_v<T, Float8E5M2>) {
    return std::is_same_v<T, Float8E4M3> ? DType::F8E4M3 : DType::F8E5M2;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? DType::F32 : DType::F64;
  } else {
    static_assert(std::is_integral_v<T>, "kernels work on bool, integers, Half, BFloat16, Float8, float and double");
    return integer_type(sizeof(T), std::is_signed_v<T>);
  }
}();

/// A C++ type that holds one number.
template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_same_v<T, Half> || std::is_same_v<T, BFloat16> ||
                 std::is_same_v<T, Float8E4M3> || std::is_same_v<T, Float8E5M2>;

}  // namespace treadle
