// The values of a kernel. C++ code that uses them is run once, on the host, and leaves a record of what it did.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "treadle/base/where.hpp"
#include "treadle/ir/op.hpp"
#include "treadle/ir/scalar.hpp"

namespace treadle {

template <class T = Any>
class Value;

/// A Value or a Var.
template <class V>
concept Traced = requires { typename V::TracedType; };

/// A value whose type is known when the kernel is traced, rather than when the program is compiled.
template <>
class Value<Any> {
 public:
  using TracedType = Any;

  /// No value. Using it is an error.
  Value() = default;
  /// A constant.
  explicit Value(Scalar constant, const Where& where = Where::current());
  Value(const Value&) = default;

  /// Only a name can be assigned to.
  Value& operator=(const Value&) & = default;
  template <class V>
  Value& operator=(const V&) const&& = delete;  // y[i] is a copy: use y.store(i, x), insert() or with().

  DType type() const { return type_; }
  /// Whether it is no value.
  bool empty() const { return trace_ == 0; }

 private:
  friend class Trace;

  std::uint32_t id_ = 0;
  std::uint32_t trace_ = 0;
  DType type_ = DType::U32;
};

/// Several values of any types, such as one item of a primitive.
using Tuple = std::vector<Value<>>;

/// A host number beside a traced value. It takes that value's type.
struct Literal {
  template <Number T>
  Literal(T number, const Where& where = Where::current()) : number(number), where(where) {}

  Scalar number;
  Where where;
};

/// Whatever may stand in an expression: a Value, a Var or a literal.
struct Operand {
  template <Traced V>
  Operand(const V& traced, const Where& where = Where::current()) : where(where) {
    if constexpr (std::is_base_of_v<Value<>, V>) {
      value = traced;
    } else {
      value = traced.get(where);
    }
  }
  template <Number T>
  Operand(T number, const Where& where = Where::current()) : Operand(Scalar(number), where) {}
  Operand(Scalar number, const Where& where = Where::current()) : literal(number), is_literal(true), where(where) {}

  /// A literal's is its C++ type's, until it adapts.
  DType type() const { return is_literal ? literal.type : value.type(); }

  /// As a value of `wanted`. A literal adapts and a u32 widens to Index; any other difference is an error.
  Value<> as(DType wanted) const;

  Value<> value;
  Scalar literal;
  bool is_literal = false;
  Where where;
};

/// One immutable number in each thread. Assignment only points the C++ name at another value. A host `if` cannot see
/// it: use if_() or select().
template <class T>
class Value : public Value<> {
 public:
  using TracedType = T;

  Value() = default;
  /// A constant. Throws KernelError if T is an integer that does not hold it.
  template <Number N>
  Value(N number, const Where& where = Where::current()) : Value<>(Operand(number, where).as(dtype_of<T>)) {}
  /// From Value<>, which throws KernelError if that has another type; or from a u32 to Index.
  template <class U>
    requires std::is_same_v<U, Any> || (std::is_same_v<T, Index> && std::is_same_v<U, std::uint32_t>)
  Value(const Value<U>& other, const Where& where = Where::current())
      : Value<>(Operand(other, where).as(dtype_of<T>)) {}
  Value(const Value&) = default;

  /// Only a name can be assigned to.
  Value& operator=(const Value&) & = default;
  template <class V>
  Value& operator=(const V&) const&& = delete;  // y[i] is a copy: use y.store(i, x), insert() or with().
};

namespace lang {

Value<> declare_variable(const Value<>& initial, const Where& where);
Value<> read_variable(const Value<>& variable, const Where& where);
void write_variable(const Value<>& variable, const Operand& value);
/// Applies a binary operation to the variable and `value`, and stores the result.
void update_variable(const Value<>& variable, ir::Op op, const Operand& value);

}  // namespace lang

/// A number that a thread can change, and so carry out of a branch or round a loop.
template <class T = Any>
class Var {
 public:
  using TracedType = T;

  /// It lasts until the end of the branch or the turn of a loop that it is declared in.
  explicit Var(const Operand& initial) {
    if constexpr (std::is_same_v<T, Any>) {
      slot_ = lang::declare_variable(initial.as(initial.type()), initial.where);
    } else {
      slot_ = lang::declare_variable(initial.as(dtype_of<T>), initial.where);
    }
  }
  Var(const Var&) = delete;
  Var(Var&&) noexcept = default;
  ~Var() = default;

  DType type() const { return slot_.type(); }
  /// What it holds at this point. Later assignments do not change that Value.
  Value<T> get(const Where& where = Where::current()) const { return lang::read_variable(slot_, where); }
  operator Value<T>() const { return get(); }

  /// Assignments run on the device, and never change the type.
  Var& operator=(const Operand& value) {
    lang::write_variable(slot_, value);
    return *this;
  }
  Var& operator=(const Var& other) {
    if (&other != this) lang::write_variable(slot_, other);
    return *this;
  }
  void operator+=(const Operand& value) { lang::update_variable(slot_, ir::Op::Add, value); }
  void operator-=(const Operand& value) { lang::update_variable(slot_, ir::Op::Subtract, value); }
  void operator*=(const Operand& value) { lang::update_variable(slot_, ir::Op::Multiply, value); }
  void operator/=(const Operand& value) { lang::update_variable(slot_, ir::Op::Divide, value); }
  void operator%=(const Operand& value) { lang::update_variable(slot_, ir::Op::Remainder, value); }
  void operator<<=(const Operand& value) { lang::update_variable(slot_, ir::Op::ShiftLeft, value); }
  void operator>>=(const Operand& value) { lang::update_variable(slot_, ir::Op::ShiftRight, value); }
  void operator&=(const Operand& value) { lang::update_variable(slot_, ir::Op::And, value); }
  void operator|=(const Operand& value) { lang::update_variable(slot_, ir::Op::Or, value); }
  void operator^=(const Operand& value) { lang::update_variable(slot_, ir::Op::Xor, value); }

 private:
  Value<> slot_;
};

template <class T>
Var(const Value<T>&) -> Var<T>;
template <Number T>
Var(T) -> Var<T>;

/// A Var for each value of a tuple.
class TupleVar {
 public:
  explicit TupleVar(const Tuple& initial, const Where& where = Where::current());

  Tuple get(const Where& where = Where::current()) const;
  /// Throws KernelError unless the values have the number and the types of the first.
  void set(const Tuple& values, const Where& where = Where::current());

 private:
  Tuple slots_;
};

/// The constants as values.
Tuple constants(const std::vector<Scalar>& numbers, const Where& where = Where::current());

/// One for each value, in order.
std::vector<DType> types_of(const Tuple& values);

}  // namespace treadle
