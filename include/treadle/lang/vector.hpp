#pragma once

#include <initializer_list>
#include <utility>

#include "treadle/lang/operators.hpp"

namespace treadle {
namespace lang {

Tuple make_lanes(std::initializer_list<Operand> operands, std::optional<DType> type);
Value<> extract_lane(const Tuple& lanes, const Operand& lane);
Tuple insert_lane(const Tuple& lanes, const Operand& lane, const Operand& value);
Tuple each_lane(ir::Op op, const Tuple& a, const Tuple& b, const Where& where);
Value<> sum_lanes(const Tuple& lanes, const Where& where);
Value<> length_of(const Tuple& lanes, const Where& where);
Tuple normalized(const Tuple& lanes, const Where& where);

}  // namespace lang

/// A few values of one type, kept in registers. Arithmetic works lane by lane.
template <class T = Any>
class Vector {
 public:
  Vector(std::initializer_list<Operand> lanes) {
    if constexpr (std::is_same_v<T, Any>) {
      lanes_ = lang::make_lanes(lanes, std::nullopt);
    } else {
      lanes_ = lang::make_lanes(lanes, dtype_of<T>);
    }
  }
  explicit Vector(Tuple lanes) : lanes_(std::move(lanes)) {}

  /// `value` in each of `size` lanes.
  static Vector broadcast(const Operand& value, std::size_t size) { return Vector(Tuple(size, Vector{value}[0])); }

  std::size_t size() const { return lanes_.size(); }
  const Tuple& lanes() const { return lanes_; }

  /// A literal lane must exist. A traced lane that does not gives 0.
  Value<T> operator[](const Operand& lane) const { return lang::extract_lane(lanes_, lane); }
  /// A copy with one lane replaced. A traced lane that does not exist changes nothing.
  Vector insert(const Operand& lane, const Operand& value) const {
    return Vector(lang::insert_lane(lanes_, lane, value));
  }

  /// The right side of an operator: a vector of the same size, or one value for every lane.
  struct Other {
    Other(const Vector& vector, const Where& where = Where::current()) : lanes(vector.lanes_), single(0, where) {}
    template <class V>
      requires Traced<V> || Number<V>
    Other(const V& value, const Where& where = Where::current()) : single(value, where) {}

    Tuple lanes;
    Operand single;
  };
  Vector operator+(const Other& other) const { return combine(ir::Op::Add, other); }
  Vector operator-(const Other& other) const { return combine(ir::Op::Subtract, other); }
  Vector operator*(const Other& other) const { return combine(ir::Op::Multiply, other); }
  Vector operator/(const Other& other) const { return combine(ir::Op::Divide, other); }

 private:
  Vector combine(ir::Op op, const Other& other) const {
    const Tuple right = other.lanes.empty() ? Tuple(size(), other.single.as(lanes_.at(0).type())) : other.lanes;
    return Vector(lang::each_lane(op, lanes_, right, other.single.where));
  }

  Tuple lanes_;
};

/// Adds from the first lane to the last.
template <class T>
Value<T> horizontal_sum(const Vector<T>& vector, const Where& where = Where::current()) {
  return lang::sum_lanes(vector.lanes(), where);
}

template <class T>
Value<T> dot(const Vector<T>& a, const Vector<T>& b, const Where& where = Where::current()) {
  return lang::sum_lanes(lang::each_lane(ir::Op::Multiply, a.lanes(), b.lanes(), where), where);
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
