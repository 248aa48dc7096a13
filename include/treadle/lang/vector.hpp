#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "treadle/lang/operators.hpp"

namespace treadle {
namespace lang {

Tuple make_lanes(std::initializer_list<Operand> operands, std::optional<DType> type);
Value<> extract_lane(const Tuple& lanes, const Operand& lane);
Tuple insert_lane(const Tuple& lanes, const Operand& lane, const Operand& value);
Tuple each_lane(ir::Op op, const Tuple& a, const Tuple& b, const Where& where);
Value<> sum_lanes(const Tuple& lanes, const Where& where);
/// Combines them from the first to the last.
Value<> fold_lanes(ir::Op op, const Tuple& lanes, const Where& where);
Tuple swizzled(const Tuple& lanes, std::initializer_list<Operand> picks);
Tuple swizzled(const Tuple& lanes, std::string_view letters, const Where& where);
Tuple select_lanes(const Tuple& conditions, const Tuple& chosen, const Tuple& otherwise, const Where& where);
Tuple cross_of(const Tuple& a, const Tuple& b, const Where& where);
Value<> length_of(const Tuple& lanes, const Where& where);
Tuple normalized(const Tuple& lanes, const Where& where);

}  // namespace lang

/// A few values of one type, kept in registers. Arithmetic works lane by lane.
template <class T = Any>
class Vector {
 public:
  /// Literals take the type T, or in a Vector<> that of the traced lanes.
  Vector(std::initializer_list<Operand> lanes) {
    if constexpr (std::is_same_v<T, Any>) {
      lanes_ = lang::make_lanes(lanes, std::nullopt);
    } else {
      lanes_ = lang::make_lanes(lanes, dtype_of<T>);
    }
  }
  /// The caller sees to it that they have the type T.
  explicit Vector(Tuple lanes) : lanes_(std::move(lanes)) {}

  // With no move, an assignment reaches each Value's own, which checks it.
  Vector(const Vector&) = default;
  Vector& operator=(const Vector&) = default;
  ~Vector() = default;

  /// `value` in each of `size` lanes.
  static Vector broadcast(const Operand& value, std::size_t size) { return Vector(Tuple(size, Vector{value}[0])); }

  /// The number of lanes, which is fixed while tracing.
  std::size_t size() const { return lanes_.size(); }
  const Tuple& lanes() const { return lanes_; }

  /// A literal lane must exist. A traced lane that does not gives 0.
  Value<T> operator[](const Operand& lane) const { return lang::extract_lane(lanes_, lane); }
  /// A copy with one lane replaced. A traced lane that does not exist changes nothing.
  Vector insert(const Operand& lane, const Operand& value) const {
    return Vector(lang::insert_lane(lanes_, lane, value));
  }

  /// The lanes with these numbers, in any order and as often as wanted.
  Vector swizzle(std::initializer_list<Operand> lanes) const { return Vector(lang::swizzled(lanes_, lanes)); }
  /// The same by letters: "xyzw" or "rgba" for the first four.
  Vector swizzle(std::string_view letters, const Where& where = Where::current()) const {
    return Vector(lang::swizzled(lanes_, letters, where));
  }

  /// Applies a function of one value, such as a maths function or a cast, to each lane.
  template <class F>
  auto map(const F& function) const {
    Tuple results;
    for (const Value<>& lane : lanes_) results.push_back(function(Value<T>(lane)));
    return Vector<typename std::invoke_result_t<F, Value<T>>::TracedType>(results);
  }

  /// The right side of an operator: a vector of the same size, or one value for every lane.
  struct Other {
    Other(const Vector& vector, const Where& where = Where::current()) : lanes(vector.lanes_), single(0, where) {}
    template <class V>
      requires Traced<V> || Number<V>
    Other(const V& value, const Where& where = Where::current()) : single(value, where) {}
    Other(const Operand& single) : single(single) {}

    Tuple lanes;
    Operand single;
  };
#define TREADLE_LANEWISE(symbol, op, Result, first, second)                                \
  friend Vector<Result> operator symbol(const Vector& vector, const Other& other) {        \
    const Tuple& a = vector.lanes_;                                                        \
    const Tuple b = vector.lanes_for(other);                                               \
    return Vector<Result>(lang::each_lane(ir::Op::op, first, second, other.single.where)); \
  }                                                                                        \
  friend Vector<Result> operator symbol(const Operand& single, const Vector& vector) {     \
    return Vector(vector.lanes_for({single})) symbol Other(vector, single.where);          \
  }
  /// Either side may be one value for every lane. A comparison gives a Vector<bool>.
  TREADLE_LANEWISE(+, Add, T, a, b)
  TREADLE_LANEWISE(-, Subtract, T, a, b)
  TREADLE_LANEWISE(*, Multiply, T, a, b)
  TREADLE_LANEWISE(/, Divide, T, a, b)
  TREADLE_LANEWISE(%, Remainder, T, a, b)
  TREADLE_LANEWISE(&, And, T, a, b)
  TREADLE_LANEWISE(|, Or, T, a, b)
  TREADLE_LANEWISE(^, Xor, T, a, b)
  TREADLE_LANEWISE(<<, ShiftLeft, T, a, b)
  TREADLE_LANEWISE(>>, ShiftRight, T, a, b)
  TREADLE_LANEWISE(==, Equal, bool, a, b)
  TREADLE_LANEWISE(!=, NotEqual, bool, a, b)
  TREADLE_LANEWISE(<, Less, bool, a, b)
  TREADLE_LANEWISE(<=, LessEqual, bool, a, b)
  TREADLE_LANEWISE(>, Less, bool, b, a)
  TREADLE_LANEWISE(>=, LessEqual, bool, b, a)
#undef TREADLE_LANEWISE
  Vector operator-() const {
    return map([](const Value<T>& lane) { return -lane; });
  }
  Vector operator~() const {
    return map([](const Value<T>& lane) { return ~lane; });
  }

  /// `other` as this vector's partner, lane for lane.
  Tuple lanes_for(const Other& other) const {
    return other.lanes.empty() ? Tuple(size(), other.single.as(lanes_.at(0).type())) : other.lanes;
  }

 private:
  Tuple lanes_;
};

/// Lane by lane, as for values: NaN spreads.
template <class T>
Vector<T> minimum(const Vector<T>& a, const typename Vector<T>::Other& b) {
  return Vector<T>(lang::each_lane(ir::Op::Min, a.lanes(), a.lanes_for(b), b.single.where));
}
template <class T>
Vector<T> maximum(const Vector<T>& a, const typename Vector<T>::Other& b) {
  return Vector<T>(lang::each_lane(ir::Op::Max, a.lanes(), a.lanes_for(b), b.single.where));
}

/// Lane by lane, `chosen` where the condition holds and else `otherwise`.
template <class T>
Vector<T> select(const Vector<bool>& conditions, const Vector<T>& chosen, const typename Vector<T>::Other& otherwise) {
  return Vector<T>(
      lang::select_lanes(conditions.lanes(), chosen.lanes(), chosen.lanes_for(otherwise), otherwise.single.where));
}

/// These four combine one vector's lanes, within one thread.
inline Value<bool> any(const Vector<bool>& vector, const Where& where = Where::current()) {
  return lang::fold_lanes(ir::Op::Or, vector.lanes(), where);
}
inline Value<bool> all(const Vector<bool>& vector, const Where& where = Where::current()) {
  return lang::fold_lanes(ir::Op::And, vector.lanes(), where);
}
template <class T>
Value<T> horizontal_min(const Vector<T>& vector, const Where& where = Where::current()) {
  return lang::fold_lanes(ir::Op::Min, vector.lanes(), where);
}
template <class T>
Value<T> horizontal_max(const Vector<T>& vector, const Where& where = Where::current()) {
  return lang::fold_lanes(ir::Op::Max, vector.lanes(), where);
}

/// Adds from the first lane to the last.
template <class T>
Value<T> horizontal_sum(const Vector<T>& vector, const Where& where = Where::current()) {
  return lang::sum_lanes(vector.lanes(), where);
}

/// The products' horizontal_sum().
template <class T>
Value<T> dot(const Vector<T>& a, const Vector<T>& b, const Where& where = Where::current()) {
  return lang::sum_lanes(lang::each_lane(ir::Op::Multiply, a.lanes(), b.lanes(), where), where);
}

/// Of two vectors of three lanes.
template <class T>
Vector<T> cross(const Vector<T>& a, const Vector<T>& b, const Where& where = Where::current()) {
  return Vector<T>(lang::cross_of(a.lanes(), b.lanes(), where));
}

/// The Euclidean length. Squares that would overflow or vanish are scaled first.
template <class T>
Value<T> length(const Vector<T>& vector, const Where& where = Where::current()) {
  return lang::length_of(vector.lanes(), where);
}

/// The vector of length 1 in the same direction. A vector of zeros stays as it is.
template <class T>
Vector<T> normalize(const Vector<T>& vector, const Where& where = Where::current()) {
  return Vector<T>(lang::normalized(vector.lanes(), where));
}

}  // namespace treadle
