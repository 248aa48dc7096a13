// Memory as a kernel sees it. Out of range, a load gives 0 and a store is dropped.
#pragma once

#include "treadle/lang/vector.hpp"

namespace treadle {

/// A struct that memory can hold as its bytes. record.hpp has the views of such memory.
template <class S>
concept Struct = requires { sizeof(S); } && std::is_class_v<S> && std::is_trivially_copyable_v<S> && !Number<S>;

namespace lang {

/// Memory holds a struct as several numbers, its pieces. A number is its own only piece.
template <class T>
constexpr DType piece_type = [] {
  if constexpr (requires { dtype_of<decltype(std::declval<const T&>().imag())>; }) {
    return dtype_of<decltype(std::declval<const T&>().imag())>;
  } else if constexpr (Struct<T>) {
    return integer_type(alignof(T) < 4 ? alignof(T) : 4, false);
  } else {
    return dtype_of<T>;
  }
}();
template <class T>
constexpr unsigned pieces_of = 1;
template <Struct S>
constexpr unsigned pieces_of<S> = sizeof(S) / size_of(piece_type<S>);

/// One of the traced function's memories. The typed views below are thin handles over it.
struct MemoryRef {
  std::uint32_t memory = 0;
  std::uint32_t trace = 0;
  DType type = DType::U32;
  Bounds bounds = Bounds::Checked;

  static MemoryRef shared(DType type, std::uint64_t count, const Where& where);
  static MemoryRef local(DType type, std::uint64_t count, const Where& where);
  static MemoryRef table(const std::vector<Scalar>& items, const Where& where);

  Value<> size(const Where& where) const;
  /// Reads `lanes` values of `as`, which is the memory's type or u32.
  Tuple load(ir::Op op, const Operand& index, DType as, unsigned lanes) const;
  void store(ir::Op op, const Operand& index, const Tuple& values) const;
  Value<> update(ir::Op op, const Operand& index, const Tuple& values) const;
};

}  // namespace lang

/// An array of T that the kernel may read, write or both. An index is an integer of any type.
///
/// A run is 1, 2, 4, 8 or 16 consecutive items moved at once; 16 bytes a thread is what reaches memory speed. Its
/// first index is rounded down to a multiple of its length.
template <class T, bool readable, bool writable>
class View {
 public:
  using Item = T;

  explicit View(const lang::MemoryRef& memory) : memory_(memory) {}
  /// A view may give up reading, writing or its static type, and never gains one.
  template <class U, bool r, bool w>
    requires((std::is_same_v<T, U> || std::is_same_v<T, Any>) && (r || !readable) && (w || !writable))
  View(const View<U, r, w>& other) : memory_(other.memory()) {}

  const lang::MemoryRef& memory() const { return memory_; }
  DType type() const { return memory_.type; }
  /// In items. A buffer's comes with each launch.
  template <lang::PositionType P = Index>
  Value<P> size(const Where& where = Where::current()) const {
    return {memory_.size(where), where};
  }

  /// The same memory, with the caller's promise that every index is in range and every run is aligned.
  View unchecked() const { return View({memory_.memory, memory_.trace, memory_.type, Bounds::Unchecked}); }
  /// The same memory, where an index may be out of range on purpose. Only the checker tells the difference.
  View clipped() const { return View({memory_.memory, memory_.trace, memory_.type, Bounds::Clipped}); }

  /// Loads here and now: a later store does not change the Value.
  Value<T> operator[](const Operand& index) const
    requires readable
  {
    return memory_.load(ir::Op::Load, index, type(), 1)[0];
  }
  Vector<T> load_run(const Operand& first, unsigned length) const
    requires readable
  {
    return Vector<T>(memory_.load(ir::Op::Load, first, type(), length));
  }
  /// The bytes of a buffer's run as `count` little-endian words.
  Vector<std::uint32_t> load_words(const Operand& first, unsigned count) const
    requires readable
  {
    return Vector<std::uint32_t>(memory_.load(ir::Op::Load, first, DType::U32, count));
  }

  /// `value` has the memory's type, or is a literal that fits it.
  void store(const Operand& index, const Operand& value) const
    requires writable
  {
    memory_.store(ir::Op::Store, index, {value.as(type())});
  }
  void store_run(const Operand& first, const Vector<T>& values) const
    requires writable
  {
    memory_.store(ir::Op::Store, first, values.lanes());
  }

  // Atomics work on 32-bit integers and floats, and on 64-bit ones where the device has them. They order nothing but
  // their own item, and give its former value. In a run each item is atomic, not the whole.
  Value<T> atomic_load(const Operand& index) const { return atomic_load_run(index, 1)[0]; }
  Vector<T> atomic_load_run(const Operand& first, unsigned length) const
    requires readable
  {
    return Vector<T>(memory_.load(ir::Op::AtomicLoad, first, type(), length));
  }
  void atomic_store(const Operand& index, const Operand& value) const {
    atomic_store_run(index, Vector<T>(Tuple{value.as(type())}));
  }
  void atomic_store_run(const Operand& first, const Vector<T>& values) const
    requires writable
  {
    memory_.store(ir::Op::AtomicStore, first, values.lanes());
  }
  Value<T> atomic_add(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicAdd, i, value); }
  Value<T> atomic_subtract(const Operand& i, const Operand& value) const {
    return atomic_add(i, {-value.as(type()), value.where});
  }
  Value<T> atomic_min(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicMin, i, value); }
  Value<T> atomic_max(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicMax, i, value); }
  Value<T> atomic_and(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicAnd, i, value); }
  Value<T> atomic_or(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicOr, i, value); }
  Value<T> atomic_xor(const Operand& i, const Operand& value) const { return update(ir::Op::AtomicXor, i, value); }
  Value<T> atomic_exchange(const Operand& i, const Operand& value) const {
    return update(ir::Op::AtomicExchange, i, value);
  }
  /// Stores `desired` if the item has the bits of `expected`. It never fails spuriously.
  Value<T> atomic_compare_exchange(const Operand& index, const Operand& expected, const Operand& desired) const
    requires(readable && writable)
  {
    return memory_.update(ir::Op::AtomicCompareExchange, index, {expected.as(type()), desired.as(type())});
  }

 private:
  Value<T> update(ir::Op op, const Operand& index, const Operand& value) const {
    static_assert(readable && writable, "an atomic update needs InOut or Shared memory");
    return memory_.update(op, index, {value.as(type())});
  }

  lang::MemoryRef memory_;
};

/// Views that only read, only write, or do both. As a Kernel's parameter each takes a Buffer.
template <class T = Any>
using In = View<T, true, false>;
template <class T = Any>
using Out = View<T, false, true>;
template <class T = Any>
using InOut = View<T, true, true>;

/// An array that a workgroup's threads share. It starts with unspecified contents.
template <class T = Any>
class Shared : public InOut<T> {
 public:
  /// `count` is from 1 to 2^24 items. A launch is refused if all such arrays together pass Target::shared_bytes.
  explicit Shared(std::uint64_t count, const Where& where = Where::current())
      : InOut<T>(lang::MemoryRef::shared(lang::piece_type<T>, count * lang::pieces_of<T>, where)) {}
  Shared(DType type, std::uint64_t count, const Where& where = Where::current())
    requires std::is_same_v<T, Any>
      : InOut<T>(lang::MemoryRef::shared(type, count, where)) {}

  /// Reads one item between two shared_barrier()s. The whole workgroup sees the same value, so a branch on it may
  /// hold further barriers.
  Value<T> load_uniform(const Operand& index) const {
    return this->memory().load(ir::Op::UniformLoad, index, this->type(), 1)[0];
  }
};

/// An array of one thread's own. It starts with unspecified contents.
template <class T = Any>
class Local : public InOut<T> {
 public:
  /// `count` is from 1 to 2^24 items. A launch is refused if those of a workgroup together pass 4 MiB, or on the
  /// CPU those of a thread.
  explicit Local(std::uint64_t count, const Where& where = Where::current())
      : InOut<T>(lang::MemoryRef::local(lang::piece_type<T>, count * lang::pieces_of<T>, where)) {}
  Local(DType type, std::uint64_t count, const Where& where = Where::current())
    requires std::is_same_v<T, Any>
      : InOut<T>(lang::MemoryRef::local(type, count, where)) {}
};

/// Constants compiled into the kernel.
template <Number T>
class Table : public In<T> {
 public:
  /// From 1 to 2^24 of them. Equal tables in one kernel are stored once.
  explicit Table(const std::vector<T>& items, const Where& where = Where::current())
      : In<T>(lang::MemoryRef::table(as_scalars(items), where)) {}

 private:
  // Not the constructor from a range, since an item of a vector<bool> may be a proxy.
  static std::vector<Scalar> as_scalars(const std::vector<T>& items) {
    std::vector<Scalar> scalars;
    scalars.reserve(items.size());
    for (const T item : items) scalars.emplace_back(item);
    return scalars;
  }
};

}  // namespace treadle
