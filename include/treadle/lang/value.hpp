// The values of a kernel. C++ code that uses them is run once, on the host, and leaves a record of what it did.
#pragma once

#include <atomic>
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

namespace lang {

/// How many branches and loops the process has traced. It tells whether a C++ name is older than an open block.
extern std::atomic<std::uint32_t> blocks_opened;

template <class T>
concept PositionType = std::is_same_v<T, Index> || std::is_same_v<T, UIndex>;

}  // namespace lang

/// A value whose type is known when the kernel is traced, rather than when the program is compiled.
template <>
class Value<Any> {
 public:
  using TracedType = Any;

  /// No value. Using it is an error.
  Value() = default;
  /// A constant.
  explicit Value(Scalar constant, const Where& where = Where::current());
  Value(const Value& other) noexcept
      : id_(other.id_), trace_(other.trace_), branch_assignment_(other.branch_assignment_), type_(other.type_) {}

  /// Points the name at another value while tracing, which a branch or a loop on the device cannot do. So assigning in
  /// a loop to a Value from outside it throws KernelError, as does using one after the branch that assigned to it.
  Value& operator=(
      const Value& other) & {  // NOLINT(bugprone-unhandled-self-assignment, cert-oop54-cpp): it changes nothing.
    const bool may_be_outer = !other.empty() && born_ != lang::blocks_opened.load(std::memory_order_relaxed);
    branch_assignment_ = may_be_outer ? checked_assignment(other) : other.branch_assignment_;
    id_ = other.id_;
    trace_ = other.trace_;
    type_ = other.type_;
    return *this;
  }
  template <class V>
  Value& operator=(const V&) const&& = delete;  // y[i] is a copy: use y.store(i, x), insert() or with().

  DType type() const { return type_; }
  /// Whether it is no value.
  bool empty() const { return trace_ == 0; }

 private:
  friend class Trace;

  std::uint32_t checked_assignment(const Value& other) const;

  std::uint32_t id_ = 0;
  std::uint32_t trace_ = 0;
  std::uint32_t born_ = lang::blocks_opened.load(std::memory_order_relaxed);
  std::uint32_t branch_assignment_ = 0;  ///< If not 0, the trace's number for the assignment that gave it this value.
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

  /// As a value of `wanted`. A literal adapts, a u32 widens to Index or UIndex, and those two convert to each other.
  /// Any other difference is an error.
  Value<> as(DType wanted) const;

  Value<> value;
  Scalar literal;
  bool is_literal = false;
  Where where;
};

/// One immutable number in each thread. A host `if` cannot see it: use if_() or select(). To change one, use a Var.
template <class T>
class Value : public Value<> {
 public:
  using TracedType = T;

  Value() = default;
  /// A constant. Throws KernelError if T is an integer that does not hold it.
  template <Number N>
  Value(N number, const Where& where = Where::current()) : Value<>(Operand(number, where).as(dtype_of<T>)) {}
  /// From Value<>, which throws KernelError if that has another type; or as Operand::as() converts positions.
  template <class U>
    requires std::is_same_v<U, Any> ||
             (lang::PositionType<T> && (lang::PositionType<U> || std::is_same_v<U, std::uint32_t>))
  Value(const Value<U>& other, const Where& where = Where::current())
      : Value<>(Operand(other, where).as(dtype_of<T>)) {}
  Value(const Value&) = default;

  /// As for Value<>.
  Value& operator=(const Value&) & = default;
  template <class V>
  Value& operator=(const V&) const&& = delete;  // y[i] is a copy: use y.store(i, x), insert() or with().
};

/// The constants as values.
Tuple constants(const std::vector<Scalar>& numbers, const Where& where = Where::current());

/// One for each value, in order.
std::vector<DType> types_of(const Tuple& values);

}  // namespace treadle
