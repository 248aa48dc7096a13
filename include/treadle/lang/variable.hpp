// Numbers that a thread can change.
#pragma once

#include <memory>

#include "treadle/lang/value.hpp"

namespace treadle {
namespace lang {

Value<> declare_variable(const Value<>& initial, const Where& where);
Value<> read_variable(const Value<>& variable, const Where& where);
void write_variable(const Value<>& variable, const Operand& value);

/// The storage of a Var. A move traces nothing, so that a container may relocate its variables inside a branch. If the
/// source is then assigned to, as by std::swap and std::exchange, it keeps the storage and the target gets a copy.
class Variable {
 public:
  Variable(const Value<>& initial, const Where& where);
  Variable(Variable&& other) noexcept;
  Variable& operator=(Variable&&) = delete;
  ~Variable() = default;

  DType type() const { return storage_->type(); }
  /// Where it was declared, for an operator that cannot learn its own line.
  const Where& where() const { return where_; }
  Value<> read(const Where& where) const { return read_variable(*storage_, where); }
  void write(const Operand& value);
  /// Applies a binary operation to the variable and `value`, and stores the result.
  void update(ir::Op op, const Operand& value);

 private:
  std::shared_ptr<Value<>> storage_;
  Where where_;
  bool was_moved_from_ = false;
};

}  // namespace lang

/// A number that a thread can change, and so carry out of a branch or round a loop. composite_variable.hpp has the same
/// for a Vector, a Complex and a Record.
template <class T = Any>
class Var {
 public:
  using TracedType = T;

  /// It lasts until the end of the branch or the iteration that it is declared in.
  explicit Var(const Operand& initial) : variable_(initial.as(type_for(initial)), initial.where) {}
  Var(const Var&) = delete;
  Var(Var&&) noexcept = default;
  ~Var() = default;

  DType type() const { return variable_.type(); }
  /// What it holds at this point. Later assignments do not change that Value.
  Value<T> get(const Where& where = Where::current()) const { return variable_.read(where); }
  operator Value<T>() const { return get(); }

  /// Assignments run on the device, and never change the type.
  Var& operator=(const Operand& value) {
    variable_.write(value);
    return *this;
  }
  Var& operator=(const Var& other) {
    if (&other != this) variable_.write(other);
    return *this;
  }
  void operator+=(const Operand& value) { variable_.update(ir::Op::Add, value); }
  void operator-=(const Operand& value) { variable_.update(ir::Op::Subtract, value); }
  void operator*=(const Operand& value) { variable_.update(ir::Op::Multiply, value); }
  void operator/=(const Operand& value) { variable_.update(ir::Op::Divide, value); }
  void operator%=(const Operand& value) { variable_.update(ir::Op::Remainder, value); }
  void operator<<=(const Operand& value) { variable_.update(ir::Op::ShiftLeft, value); }
  void operator>>=(const Operand& value) { variable_.update(ir::Op::ShiftRight, value); }
  void operator&=(const Operand& value) { variable_.update(ir::Op::And, value); }
  void operator|=(const Operand& value) { variable_.update(ir::Op::Or, value); }
  void operator^=(const Operand& value) { variable_.update(ir::Op::Xor, value); }

  /// As in C++, the postfix forms give the former value.
  Var& operator++() { return step(ir::Op::Add); }
  Var& operator--() { return step(ir::Op::Subtract); }
  Value<T> operator++(int) { return value_before(ir::Op::Add); }
  Value<T> operator--(int) { return value_before(ir::Op::Subtract); }

 private:
  static DType type_for(const Operand& initial) {
    if constexpr (std::is_same_v<T, Any>) {
      return initial.type();
    } else {
      return dtype_of<T>;
    }
  }
  Var& step(ir::Op op) {
    variable_.update(op, {1, variable_.where()});
    return *this;
  }
  Value<T> value_before(ir::Op op) {
    const Value<T> former = get(variable_.where());
    step(op);
    return former;
  }

  lang::Variable variable_;
};

template <class T>
Var(const Value<T>&) -> Var<T>;
template <Number T>
Var(T) -> Var<T>;

/// A Var for each value of a tuple. Copies of it are names for the same variables.
class TupleVar {
 public:
  explicit TupleVar(const Tuple& initial, const Where& where = Where::current());
  // With no move, an assignment or a swap reaches each Value's own assignment, which refuses it in a branch or a loop.
  TupleVar(const TupleVar&) = default;
  TupleVar& operator=(const TupleVar&) = default;
  ~TupleVar() = default;

  Tuple get(const Where& where = Where::current()) const;
  /// Throws KernelError unless the values have the number and the types of the first.
  void set(const Tuple& values, const Where& where = Where::current());

 private:
  Tuple slots_;
};

}  // namespace treadle
