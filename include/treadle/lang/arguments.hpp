// What traced code takes from the host anew at each launch.
#pragma once

#include <memory>
#include <vector>

#include "treadle/ir/function.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle {

class Allocation;

/// Some consecutive items of an allocation on a device.
struct BufferRange {
  std::shared_ptr<Allocation> allocation;
  DType type = DType::U8;
  std::uint64_t offset = 0;  ///< In bytes.
  std::uint64_t size = 0;    ///< In items.

  std::uint64_t bytes() const { return size * size_of(type); }
  /// Whether they share a byte, which an empty range never does.
  bool overlaps(const BufferRange& other) const {
    return allocation == other.allocation && size != 0 && other.size != 0 && offset < other.offset + other.bytes() &&
           other.offset < offset + bytes();
  }
  bool operator==(const BufferRange&) const = default;
};

/// A host number that traced code receives as an argument, so that a new value compiles nothing.
class Param {
 public:
  /// A new argument, whose type is the number's and never adapts as a literal's does.
  explicit Param(Scalar number);
  /// A size or a position.
  static Param index(std::uint64_t number) { return Param(Scalar(DType::Index, number)); }
  /// The same as a UIndex. One of 2^31 or more gives the launch's UIndex 64 bits.
  static Param uindex(std::uint64_t number) { return Param(Scalar(DType::UIndex, number)); }

  /// What it was made with. A plan's replay may give it another.
  Scalar number() const { return number_; }
  /// Its value in the code being traced.
  Value<> get(const Where& where = Where::current()) const;

  /// Copies are the same argument. Two that merely hold the same number are not.
  bool operator==(const Param& other) const { return identity_ == other.identity_; }

 private:
  Scalar number_;
  std::uint64_t identity_;
};

/// Inside a traced function: `number` as an argument. A bare number would be a constant, compiled in.
template <Number T>
Value<T> param(T number, const Where& where = Where::current()) {
  return Param(number).get(where);
}

/// What a traced function captured, in the order that it takes them. It keeps the buffers alive.
struct Arguments {
  std::vector<BufferRange> buffers;
  std::vector<Param> scalars;
  /// Bit k is set if scalar k came as a plain number, which no replay of a plan can change.
  std::uint64_t fixed_scalars = 0;

  /// Appends the argument unless it is there already.
  std::uint32_t position_of(const BufferRange& buffer);
  std::uint32_t position_of(const Param& scalar);
};

namespace lang {

/// Makes the buffer an argument of the code being traced.
MemoryRef capture(const BufferRange& buffer, const Where& where = Where::current());

/// An argument as the kernel sees it: no memory for a scalar, and no scalars for a buffer.
struct Declared {
  MemoryRef memory;
  Tuple scalars;
};

/// Gives the kernel being traced one more argument, which each launch supplies.
Declared declare(const ir::Argument& argument, const Where& where = Where::current());

}  // namespace lang
}  // namespace treadle
