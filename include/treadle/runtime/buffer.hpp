#pragma once

#include "treadle/lang/arguments.hpp"
#include "treadle/lang/record.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle {

namespace lang {

/// size * each, or more than any device has if that overflows.
constexpr std::uint64_t pieces_in(std::uint64_t size, unsigned each) {
  return size > ~0ULL / each ? ~0ULL : size * each;
}
void check_slice(std::uint64_t first, std::uint64_t size, std::uint64_t whole);

}  // namespace lang

template <class T = Any>
class Buffer;

/// Items in a device's memory. Copies and slices share them. When the last is gone the memory returns to the device's
/// pool, which is safe even while work that uses it is queued.
template <>
class Buffer<Any> {
 public:
  /// No buffer. Using it is an error.
  Buffer() = default;
  /// `size` items with unspecified contents. Throws OutOfMemoryError.
  Buffer(const Device& device, DType type, std::uint64_t size);
  /// For the runtime's own use.
  explicit Buffer(BufferRange range) : range_(std::move(range)) {}

  DType type() const { return range_.type; }
  std::uint64_t size() const { return range_.size; }
  std::uint64_t bytes() const { return range_.bytes(); }
  /// Where its items lie. Two buffers are the same items if these are equal.
  const BufferRange& range() const { return range_; }

  /// `size` items from `first`, or all from there on. Throws ArgumentError if they pass the end.
  Buffer slice(std::uint64_t first, std::uint64_t size) const;
  Buffer slice(std::uint64_t first) const { return slice(first, size() - first); }

  /// The same bytes as items of another type, whose size must divide their number and their start.
  Buffer reinterpret(DType type) const;
  template <class U>
  Buffer<U> reinterpret() const {
    return Buffer<U>(reinterpret(dtype_of<U>));
  }

  /// Inside a traced function these make the buffer one of its arguments.
  InOut<> view(const Where& where = Where::current()) const { return InOut<>(lang::capture(range_, where)); }
  Value<> operator[](const Operand& index) const { return view(index.where)[index]; }
  void store(const Operand& index, const Operand& value) const { view(index.where).store(index, value); }

 protected:
  void require_type(DType wanted) const;

 private:
  BufferRange range_;
};

/// A buffer whose type the compiler knows. It converts to Buffer<>, and its members mean the same.
template <class T>
class Buffer : public Buffer<> {
 public:
  Buffer() = default;
  Buffer(const Device& device, std::uint64_t size) : Buffer<>(device, dtype_of<T>, size) {}
  /// Throws ArgumentError if `buffer` holds another type.
  explicit Buffer(const Buffer<>& buffer) : Buffer<>(buffer) { require_type(dtype_of<T>); }

  Buffer slice(std::uint64_t first, std::uint64_t size) const { return Buffer(Buffer<>::slice(first, size)); }
  Buffer slice(std::uint64_t first) const { return Buffer(Buffer<>::slice(first)); }

  InOut<T> view(const Where& where = Where::current()) const { return InOut<T>(lang::capture(range(), where)); }
  Value<T> operator[](const Operand& index) const { return view(index.where)[index]; }
};

/// Structs in a device's memory. It is no Buffer<>, so that no primitive takes its pieces for items.
template <Struct S>
class Buffer<S> {
 public:
  Buffer() = default;
  Buffer(const Device& device, std::uint64_t size)
      : pieces_(device, lang::piece_type<S>, lang::pieces_in(size, each)) {}

  /// In structs, as are slices and indices.
  std::uint64_t size() const { return pieces_.size() / each; }
  std::uint64_t bytes() const { return pieces_.bytes(); }
  /// The same memory as numbers: a std::complex's two parts, and otherwise words or, if S is aligned to less, parts
  /// of words.
  const Buffer<>& pieces() const { return pieces_; }

  Buffer slice(std::uint64_t first, std::uint64_t size) const {
    lang::check_slice(first, size, this->size());
    Buffer part;
    part.pieces_ = pieces_.slice(first * each, size * each);
    return part;
  }
  Buffer slice(std::uint64_t first) const { return slice(first, size() - first); }

  InOut<S> view(const Where& where = Where::current()) const { return InOut<S>(lang::capture(pieces_.range(), where)); }
  auto operator[](const Operand& index) const { return view(index.where)[index]; }
  void store(const Operand& index, const typename lang::Held<S>::Given& item) const {
    view(index.where).store(index, item);
  }
  /// Lets a KernelCall list it.
  template <class Call>
  void add_to(Call& call) const {
    call.with(pieces_, each);
  }

 private:
  static constexpr unsigned each = lang::pieces_of<S>;

  Buffer<> pieces_;
};

namespace lang {

inline Buffer<> pieces(const Buffer<>& buffer) { return buffer; }
template <Struct S>
Buffer<> pieces(const Buffer<S>& buffer) {
  return buffer.pieces();
}

}  // namespace lang

}  // namespace treadle
