#pragma once

#include <span>

#include "treadle/runtime/count.hpp"
#include "treadle/runtime/event.hpp"
#include "treadle/runtime/kernel.hpp"
#include "treadle/runtime/tensor.hpp"

namespace treadle {

/// How a buffer's items are held on the host: bools are bytes.
template <class T>
using HostItem = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

class StreamState;

/// A queue of work on one device. Calls return before their work is done, unless they read or wait; those throw
/// ExecutionError if one of the stream's kernels has failed since the last did. What a failed launch wrote is poisoned,
/// and so is all that is computed from it: a read of that, from any stream, throws the same error until it is
/// overwritten. Work on a buffer follows earlier work on it from any stream. One thread at a time uses a stream.
/// Destroying it waits.
class Stream {
 public:
  /// It keeps the device open. A stream that was moved from may only be assigned to or destroyed.
  explicit Stream(const Device& device = Device());
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  const Device& device() const;

  /// A new buffer that holds `items`.
  template <std::ranges::contiguous_range Items>
  auto upload(const Items& items) {
    Buffer<std::ranges::range_value_t<Items>> buffer(device(), std::size(items));
    write_bytes(lang::pieces(buffer), std::as_bytes(std::span(items)));
    return buffer;
  }
  /// `items` has the buffer's size, and has been read when the call returns.
  template <class T>
  void write(const Buffer<T>& to, std::span<const HostItem<T>> items) {
    write_bytes(lang::pieces(to), std::as_bytes(items));
  }
  /// The same for any type. Throws ArgumentError unless the sizes in bytes are equal.
  void write_bytes(const Buffer<>& to, std::span<const std::byte> bytes);
  /// Host memory to write from and read to at the bus's full speed, from any stream of the device. On CUDA it is
  /// pinned, which is slow to make, so keep it. Throws OutOfMemoryError.
  std::shared_ptr<std::byte> allocate_staging(std::uint64_t bytes) const;

  /// Waits for the stream, and gives all of the buffer's items. For some, pass a slice.
  template <class T>
  std::vector<HostItem<T>> download(const Buffer<T>& from) {
    std::vector<HostItem<T>> items(from.size());
    read(from, items);
    return items;
  }
  /// The same into the caller's memory. Throws ArgumentError unless that has the buffer's size.
  template <class T>
  void read(const Buffer<T>& from, std::span<HostItem<T>> items) {
    read_bytes(lang::pieces(from), std::as_writable_bytes(items));
  }
  void read_bytes(const Buffer<>& from, std::span<std::byte> bytes);

  /// The buffers have one type and size and do not overlap. Either may be of another device than the stream; the items
  /// then pass through the host, and the call waits.
  void copy(const Buffer<>& to, const Buffer<>& from);
  template <Struct S>
  void copy(const Buffer<S>& to, const Buffer<S>& from) {
    copy(to.pieces(), from.pieces());
  }

  /// Lets the buffer be read although it is poisoned, to look at what a failed launch left.
  void clear_poison(const Buffer<>& buffer);

  /// Runs enough workgroups to cover `count`, which may be a Grid. Each argument is a Buffer, a Tensor, a number, or a
  /// Param of the very type.
  template <class... Args>
  void launch(const Kernel& kernel, const Count& count, const Args&... args) {
    launch_with(kernel, count, {Argument(args)...});
  }

  /// One argument of a launch. It points to a Buffer, a Tensor or a Param, which must outlive it.
  struct Argument {
    Argument(const Buffer<>& buffer) : buffer(&buffer) {}
    template <Struct S>
    Argument(const Buffer<S>& buffer) : buffer(&buffer.pieces()), record(lang::record_name<S>()) {}
    Argument(const Tensor& tensor) : buffer(&tensor.buffer()), tensor(&tensor) {}
    Argument(Scalar number) : number(number) {}
    Argument(const Param& param) : param(&param), number(param.number()) {}

    const Param* param = nullptr;
    const Buffer<>* buffer = nullptr;
    const Tensor* tensor = nullptr;
    std::string_view record;
    Scalar number;
  };
  /// launch(), for a list that is made at run time. Throws ArgumentError if it does not suit the kernel's parameters.
  void launch_with(const Kernel& kernel, const Count& count, const std::vector<Argument>& arguments);

  /// Starts work that a driver would hold back to batch it, without waiting.
  void flush();
  /// Waits for all the work so far.
  void synchronize();

  /// The point after all the work so far.
  Event record();
  /// Makes later work wait for the event. For an event of another device, the call itself waits.
  void wait(const Event& event);

  /// The seconds that the device takes for what `work` puts on this stream. Waits for it.
  double time(const std::function<void()>& work);

  /// For the runtime's own use.
  explicit Stream(std::unique_ptr<StreamState> state);
  StreamState& state() { return *state_; }

 private:
  std::unique_ptr<StreamState> state_;
};

}  // namespace treadle
