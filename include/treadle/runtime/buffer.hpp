#pragma once

#include "treadle/lang/arguments.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle {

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

  DType type() const { return range_.type; }
  std::uint64_t size() const { return range_.size; }
  std::uint64_t bytes() const { return range_.bytes(); }
  const BufferRange& range() const { return range_; }

  /// `size` items from `first`, or all from there on.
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

/// How many items some work covers: a number on the host, or one that earlier work leaves on the device.
class Count {
 public:
  Count(std::uint64_t count) : capacity_(count) {}
  /// `on_device` is one u32 or u64. A count above `capacity` is clamped, and the stream's next read or wait throws.
  Count(const Buffer<>& on_device, std::uint64_t capacity);

  std::uint64_t capacity() const { return capacity_; }
  const std::optional<Buffer<>>& on_device() const { return on_device_; }

 private:
  std::uint64_t capacity_;
  std::optional<Buffer<>> on_device_;
};

}  // namespace treadle
