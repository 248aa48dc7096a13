#pragma once

#include <string_view>

#include "treadle/ir/dtype.hpp"

namespace treadle {

/// What an Array holds: numbers of a DType, or complex pairs of f32 or f64.
struct ItemType {
  constexpr ItemType(DType part, bool is_complex = false) : part(part), is_complex(is_complex) {}

  DType part;  ///< Of the item, or of each half of a complex one.
  bool is_complex;

  /// How many values an item is in a kernel. A complex one is its real part and then its imaginary.
  constexpr unsigned parts() const { return is_complex ? 2 : 1; }
  constexpr unsigned bytes() const { return parts() * size_of(part); }
  /// NumPy's: "float32", "complex64", "bool".
  std::string_view name() const;

  constexpr bool operator==(const ItemType&) const = default;
};

/// Every type that an Array holds. A complex one is named for the bits of both parts.
inline constexpr ItemType bool_{DType::Bool};  // NOLINT(readability-identifier-naming): NumPy's name.
inline constexpr ItemType int8{DType::I8};
inline constexpr ItemType int16{DType::I16};
inline constexpr ItemType int32{DType::I32};
inline constexpr ItemType int64{DType::I64};
inline constexpr ItemType uint8{DType::U8};
inline constexpr ItemType uint16{DType::U16};
inline constexpr ItemType uint32{DType::U32};
inline constexpr ItemType uint64{DType::U64};
inline constexpr ItemType float8_e4m3fn{DType::F8E4M3};
inline constexpr ItemType float8_e5m2{DType::F8E5M2};
inline constexpr ItemType float16{DType::F16};
inline constexpr ItemType bfloat16{DType::BF16};
inline constexpr ItemType float32{DType::F32};
inline constexpr ItemType float64{DType::F64};
inline constexpr ItemType complex64{DType::F32, true};
inline constexpr ItemType complex128{DType::F64, true};

/// std::complex, recognised without its header.
template <class Z>
concept ComplexNumber = std::is_floating_point_v<typename Z::value_type> && requires(const Z& z) { z.imag(); };

/// The ItemType of a number or a std::complex.
template <class T>
constexpr ItemType item_type_of = [] {
  if constexpr (ComplexNumber<T>) {
    return ItemType(dtype_of<typename T::value_type>, true);
  } else {
    return ItemType(dtype_of<T>);
  }
}();

}  // namespace treadle
