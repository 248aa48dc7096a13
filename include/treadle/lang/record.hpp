// The program's own structs, and std::complex, as items of memory.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <typeinfo>

#include "treadle/lang/complex.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle {

template <Struct S>
class Record;

namespace lang {

/// `count` values of `type` from byte `offset` of the pieces laid end to end.
Tuple read_bytes(const Tuple& pieces, std::size_t offset, DType type, std::size_t count);
Tuple with_bytes(Tuple pieces, std::size_t offset, const Tuple& values);
Tuple load_pieces(const MemoryRef& memory, const Operand& index, unsigned count);
/// Stores the pieces of one item that hold `bytes` bytes from `offset`.
void store_pieces(const MemoryRef& memory, const Operand& index, const Tuple& pieces, std::size_t offset,
                  std::size_t bytes);
std::string name_of(const std::type_info& type);

template <Struct S>
const std::string& record_name() {
  static const std::string name = name_of(typeid(S));
  return name;
}

/// What a kernel holds a host type as: it reads a Traced, and is given a Given.
template <class F>
struct Held {
  using Traced = Value<F>;
  using Given = Operand;
  static Traced read(const Tuple& pieces, std::size_t offset) { return read_bytes(pieces, offset, dtype_of<F>, 1)[0]; }
  static Tuple values(const Given& given) { return {given.as(dtype_of<F>)}; }
};

template <class F>
  requires std::is_enum_v<F>
struct Held<F> : Held<std::underlying_type_t<F>> {};

template <Struct F>
struct Held<F> {
  using Traced = Record<F>;
  using Given = Record<F>;
  static Traced read(const Tuple& pieces, std::size_t offset) {
    return Traced(read_bytes(pieces, offset, piece_type<F>, pieces_of<F>));
  }
  static Tuple values(const Given& given) { return given.pieces(); }
};

template <Struct F>
  requires HostComplex<F>
struct Held<F> {
  using Part = typename F::value_type;
  using Traced = Complex<Part>;
  using Given = ComplexOperand;
  static Traced read(const Tuple& pieces, std::size_t offset) {
    const Tuple parts = read_bytes(pieces, offset, dtype_of<Part>, 2);
    return {parts[0], parts[1]};
  }
  static Tuple values(const Given& given) { return {given.real.as(dtype_of<Part>), given.imag.as(dtype_of<Part>)}; }
};

Tuple require_lanes(const Tuple& lanes, std::size_t count);

template <Number T, std::size_t count>
struct Held<std::array<T, count>> {
  using Traced = Vector<T>;
  using Given = Vector<T>;
  static Traced read(const Tuple& pieces, std::size_t offset) {
    return Traced(read_bytes(pieces, offset, dtype_of<T>, count));
  }
  static Tuple values(const Given& given) { return require_lanes(given.lanes(), count); }
};

template <Number T, std::size_t count>
struct Held<T[count]> : Held<std::array<T, count>> {};  // NOLINT(*-avoid-c-arrays): users' structs have them.

/// What `[]` gives. Assigning to it would store nothing, so that does not compile.
template <class F>
using Copy = const typename Held<F>::Traced;

template <class S, class F>
std::size_t offset_of(F S::* member) {
  const auto object = std::bit_cast<S>(std::array<std::byte, sizeof(S)>{});
  return reinterpret_cast<const std::byte*>(&(object.*member)) - reinterpret_cast<const std::byte*>(&object);
}

}  // namespace lang

/// A struct in each thread, laid out as on the host. Like a Value it never changes. A member that is a number is a
/// Value, an array of numbers a Vector, a std::complex a Complex, and a struct another Record.
///
///     const td::Record<Particle> p = particles[i];
///     particles.store(i, p.with(&Particle::x, p[&Particle::x] + dt * p[&Particle::speed]));
template <Struct S>
class Record {
 public:
  /// Every byte is 0.
  Record() : pieces_(lang::pieces_of<S>, cast(0, lang::piece_type<S>)) {}
  /// From pieces(), as a TupleVar holds them.
  explicit Record(const Tuple& pieces) : pieces_(lang::require_lanes(pieces, lang::pieces_of<S>)) {}

  // With no move, an assignment reaches each Value's own, which checks it.
  Record(const Record&) = default;
  Record& operator=(const Record&) = default;
  ~Record() = default;

  const Tuple& pieces() const { return pieces_; }

  /// Reads a member, as in `p[&Particle::x]`. An enumeration comes as its integer.
  template <class F>
  lang::Copy<F> operator[](F S::* member) const {
    return lang::Held<F>::read(pieces_, lang::offset_of(member));
  }
  /// A copy with one member replaced.
  template <class F>
  Record with(F S::* member, const typename lang::Held<F>::Given& value) const {
    return Record(lang::with_bytes(pieces_, lang::offset_of(member), lang::Held<F>::values(value)));
  }

 private:
  Tuple pieces_;
};

/// Memory whose items are structs. Out of range, a load gives zeros and a store is dropped.
template <Struct S, bool readable, bool writable>
class View<S, readable, writable> {
 public:
  using Item = S;

  explicit View(const lang::MemoryRef& memory) : memory_(memory) {}
  template <bool r, bool w>
    requires((r || !readable) && (w || !writable))
  View(const View<S, r, w>& other) : memory_(other.memory()) {}

  const lang::MemoryRef& memory() const { return memory_; }
  /// In structs, as every index is. The rest mean what they do for a view of numbers.
  template <lang::PositionType P = Index>
  Value<P> size(const Where& where = Where::current()) const {
    return {memory_.size(where) / lang::pieces_of<S>, where};
  }
  View unchecked() const { return View({memory_.memory, memory_.trace, memory_.type, Bounds::Unchecked}); }
  View clipped() const { return View({memory_.memory, memory_.trace, memory_.type, Bounds::Clipped}); }

  lang::Copy<S> operator[](const Operand& index) const
    requires readable
  {
    return lang::Held<S>::read(lang::load_pieces(memory_, index, lang::pieces_of<S>), 0);
  }

  void store(const Operand& index, const typename lang::Held<S>::Given& item) const
    requires writable
  {
    const Tuple pieces = lang::read_bytes(lang::Held<S>::values(item), 0, memory_.type, lang::pieces_of<S>);
    lang::store_pieces(memory_, index, pieces, 0, sizeof(S));
  }
  /// Stores one member. One under 4 bytes also stores again those that share its word.
  template <class F>
  void store(const Operand& index, F S::* member, const typename lang::Held<F>::Given& value) const
    requires(readable && writable)
  {
    lang::store_pieces(memory_, index, (*this)[index].with(member, value).pieces(), lang::offset_of(member), sizeof(F));
  }

 private:
  lang::MemoryRef memory_;
};

}  // namespace treadle
