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
  Scalar(DType type, std::uint64_t bits) : type(type), bits(bits) {}
  template <Number T>
  Scalar(T value) : type(dtype_of<T>) {
    std::memcpy(&bits, &value, sizeof value);
  }

  /// The ends of a type's range: infinities for floats.
  static Scalar lowest(DType type);
  static Scalar highest(DType type);

  /// The number as `wanted`, the way a literal adapts: any number becomes a float, rounded, and an integer becomes
  /// any integer type that holds it. Otherwise nothing.
  std::optional<Scalar> adapted(DType wanted) const;

  std::int64_t as_signed() const;
  double as_double() const;

  /// The shortest text that reads back as the same number.
  std::string text() const;

  bool operator==(const Scalar&) const = default;
};

}  // namespace treadle
