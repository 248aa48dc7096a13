// What NumPy's elementwise functions share: the choice of a type, the refusal of the wrong kind, and casting.
#pragma once

#include "ops/elementwise/kinds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/lang/complex.hpp"

namespace treadle::ops {

/// Which real types a function takes, and what it turns them into first.
enum class Takes : std::uint8_t {
  All,
  Numbers,        ///< Not bools.
  BoolsAsInt8,    ///< Any, with bools as int8.
  Bits,           ///< Bools and integers.
  Integers,       ///< Likewise, with bools as int8.
  OnlyIntegers,   ///< Not bools.
  Floats,         ///< Others become the smallest float that holds them.
  DefaultFloats,  ///< Others become the default float.
};

/// A function of one or two operands, which are promoted to one type.
class Ufunc {
 public:
  /// The bodies take their operands' parts. With no `complex`, it refuses complex numbers.
  Ufunc(const char* name, Takes takes, Callable real, std::optional<Callable> complex = {});

  Array operator()(const Array& x) const;
  Array operator()(const Array& a, const Array& b) const;

  ItemType type_for(std::span<const Array> operands) const;

 private:
  const Formula& formula_for(ItemType type) const { return type.is_complex ? *complex_ : real_; }

  std::string_view name_;
  Takes takes_;
  Formula real_;
  std::optional<Formula> complex_;
};

using Real = const Value<>&;
using Pair = const Complex<>&;

inline Tuple parts_of(const Complex<>& z) { return {z.real, z.imag}; }
inline Tuple parts_of(const Value<>& x) { return {x}; }

/// A function of one or two Complex values, as one of their parts.
template <class F>
Callable on_complex(F function) {
  return [function](const Tuple& parts) {
    if constexpr (std::is_invocable_v<F, Pair>) {
      return parts_of(function(Complex<>{parts[0], parts[1]}));
    } else {
      return parts_of(function(Complex<>{parts[0], parts[1]}, Complex<>{parts[2], parts[3]}));
    }
  };
}

Tuple call_widened(const Callable& body, const Tuple& operands);

/// The same body, with 16-bit floats taken through f32 so that its steps round once.
template <class F>
Callable rounding_once(F body) {
  return [body](const Tuple& operands) { return call_widened(body, operands); };
}

/// NumPy's order of complex numbers: by real parts, then by imaginary ones. It is false beside a NaN.
Value<bool> complex_less(Pair a, Pair b);
inline Value<bool> has_nan(Pair z) { return isnan(z.real) || isnan(z.imag); }

}  // namespace treadle::ops

/// Each defines a public function as a row: its name, what it takes, and its real and complex bodies.
#define TREADLE_UNARY_UFUNC(name, takes, ...)                             \
  Array name(const Array& x) {                                            \
    static const ops::Ufunc ufunc(#name, ops::Takes::takes, __VA_ARGS__); \
    return ufunc(x);                                                      \
  }
#define TREADLE_BINARY_UFUNC(name, takes, ...)                            \
  Array name(const Array& a, const Array& b) {                            \
    static const ops::Ufunc ufunc(#name, ops::Takes::takes, __VA_ARGS__); \
    return ufunc(a, b);                                                   \
  }
