#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "treadle/ir/dtype.hpp"

namespace treadle {

/// One number on the host, with its type.
struct Scalar {
  DType type = DType::U32;
  std::uint64_t bits = 0;  ///< Zero-extended.

  Scalar() = default;
  /// Takes the bits as they are. To convert a number, use adapted().
  Scalar(DType type, std::uint64_t bits) : type(type), bits(bits) {}
  template <Number T>
  Scalar(T value) : type(dtype_of<T>) {
    std::memcpy(&bits, &value, sizeof value);
  }

  /// The ends of a type's range: infinities for the floats that have them.
  static Scalar lowest(DType type);
  static Scalar highest(DType type);

  /// The number as `wanted`, the way a literal adapts: any number becomes a float, rounded, unless that makes it
  /// NaN, and an integer becomes any integer type that holds it. Otherwise nothing.
  std::optional<Scalar> adapted(DType wanted) const;

  /// An integer's bits, extended by their top one even if the type is unsigned.
  std::int64_t as_signed() const;
  /// The nearest, for any type.
  double as_double() const;

  /// The shortest text that reads back as the same number.
  std::string text() const;

  /// By type and bits, so -0 is not 0 and a NaN equals itself.
  bool operator==(const Scalar&) const = default;
};

}  // namespace treadle
