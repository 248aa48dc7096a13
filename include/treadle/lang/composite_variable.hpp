// Vectors, complex numbers and records that a thread can change.
#pragma once

#include "treadle/lang/record.hpp"

namespace treadle {
namespace lang {

/// One Variable for each value of a tuple. It moves as they do.
class Variables {
 public:
  Variables(const Tuple& initial, const Where& where);
  Variables(Variables&& other) noexcept;
  Variables& operator=(Variables&&) = delete;
  ~Variables() = default;

  Tuple read(const Where& where) const;
  /// Throws KernelError unless the values have the number and the types of the first.
  void write(const Tuple& values, const Where& where);

 private:
  std::vector<Variable> variables_;
};

template <class T>
Tuple members_of(const Vector<T>& vector) {
  return vector.lanes();
}
template <class T>
Tuple members_of(const Complex<T>& z) {
  return {z.real, z.imag};
}
template <class S>
Tuple members_of(const Record<S>& record) {
  return record.pieces();
}

/// What the three kinds of Var below share.
template <class Held>
class CompositeVar {
 public:
  /// The right side of an assignment, with its line.
  struct Given {
    Given(const Held& value, const Where& where = Where::current()) : members(members_of(value)), where(where) {}

    Tuple members;
    Where where;
  };

  explicit CompositeVar(const Held& initial, const Where& where = Where::current())
      : variables_(members_of(initial), where) {}
  CompositeVar(CompositeVar&&) noexcept = default;
  ~CompositeVar() = default;

  /// What it holds at this point.
  Held get(const Where& where = Where::current()) const {
    const Tuple members = variables_.read(where);
    if constexpr (std::is_aggregate_v<Held>) {
      return {members[0], members[1]};
    } else {
      return Held(members);
    }
  }
  operator Held() const { return get(); }

  /// Reads a lane or a member.
  template <class Key>
  auto operator[](const Key& key) const -> decltype(std::declval<const Held&>()[key]) {
    return get()[key];
  }

  /// Assignments run on the device, and never change the types or the number of lanes.
  CompositeVar& operator=(const Given& value) {
    variables_.write(value.members, value.where);
    return *this;
  }
  CompositeVar& operator=(const CompositeVar& other) {
    if (&other != this) *this = other.get();
    return *this;
  }
#define TREADLE_ARITHMETIC(symbol)                                                    \
  void operator symbol## = (const auto& other) { *this = *this symbol other; }        \
  Held operator symbol(const auto& other) const { return get() symbol plain(other); } \
  template <class V>                                                                  \
    requires(!std::is_base_of_v<CompositeVar, V> && !Traced<V>)                       \
  friend Held operator symbol(const V& other, const Var<Held>& variable) {            \
    return other symbol variable.get();                                               \
  }
  /// For vectors and complex numbers. With a Value on the left, call get().
  TREADLE_ARITHMETIC(+)
  TREADLE_ARITHMETIC(-)
  TREADLE_ARITHMETIC(*)
  TREADLE_ARITHMETIC(/)
#undef TREADLE_ARITHMETIC

 private:
  template <class V>
  static auto plain(const V& value) {
    if constexpr (requires { value.get(); }) {
      return value.get();
    } else {
      return value;
    }
  }

  Variables variables_;
};

}  // namespace lang

template <class T>
class Var<Vector<T>> : public lang::CompositeVar<Vector<T>> {
 public:
  using lang::CompositeVar<Vector<T>>::CompositeVar;
  using lang::CompositeVar<Vector<T>>::operator=;
};

template <class T>
class Var<Complex<T>> : public lang::CompositeVar<Complex<T>> {
 public:
  using lang::CompositeVar<Complex<T>>::CompositeVar;
  using lang::CompositeVar<Complex<T>>::operator=;
};

template <class S>
class Var<Record<S>> : public lang::CompositeVar<Record<S>> {
 public:
  using lang::CompositeVar<Record<S>>::CompositeVar;
  using lang::CompositeVar<Record<S>>::operator=;
};

template <class T>
Var(const Vector<T>&) -> Var<Vector<T>>;
template <class T>
Var(const Complex<T>&) -> Var<Complex<T>>;
template <class S>
Var(const Record<S>&) -> Var<Record<S>>;

}  // namespace treadle
