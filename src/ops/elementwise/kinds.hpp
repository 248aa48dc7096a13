#pragma once

#include <limits>

#include "treadle/ops/promotion.hpp"

namespace treadle::ops {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// In the order in which promotion rises.
enum class Kind : std::uint8_t { Bool, Integer, Float, Complex };

constexpr Kind kind_of(ItemType type) {
  if (type.is_complex) return Kind::Complex;
  if (type.part == DType::Bool) return Kind::Bool;
  return is_float(type.part) ? Kind::Float : Kind::Integer;
}

constexpr bool is_inexact(ItemType type) { return is_float(type.part); }

/// The type in which several steps of arithmetic on `type` are done, so that they round once.
constexpr DType working_part(DType type) { return is_float(type) && size_of(type) < 4 ? DType::F32 : type; }
constexpr ItemType working_type(ItemType type) { return {working_part(type.part), type.is_complex}; }

/// The smallest float that holds the type. It is float64 whatever the device.
constexpr ItemType float_holding(ItemType type) {
  if (is_inexact(type)) return type;
  if (size_of(type.part) == 1) return float16;
  return size_of(type.part) == 2 ? float32 : float64;
}

/// The type of a mean of the array: its own if that is inexact, and else the default float.
inline ItemType averaged_type(const Array& x) { return is_inexact(x.dtype()) ? x.dtype() : x.place().default_float(); }

/// Holds the values of every integer type, and their differences.
__extension__ using WideInteger = __int128;
inline WideInteger widened(Scalar number) {
  return is_signed(number.type) ? WideInteger{number.as_signed()} : WideInteger{number.bits};
}

/// Whether the array is a weak integer that an integer type does not hold.
bool overflows(const Array& x, ItemType type);

/// astype(), naming `caller` in an error.
Array converted(std::string_view caller, const Array& x, ItemType type);

/// result_type(), likewise.
ItemType promoted(std::string_view caller, std::span<const Array> arrays);

/// A host number as a kernel argument of the given type.
Array number_as(Scalar number, ItemType type);

}  // namespace treadle::ops
