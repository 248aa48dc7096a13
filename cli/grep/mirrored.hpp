#pragma once

#include <algorithm>
#include <span>

#include "treadle/runtime/native.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::cli {

/// Items on the host and on a device. On the CPU they are one memory, and nothing is copied.
template <class T>
class Mirrored {
 public:
  explicit Mirrored(Stream& stream)
      : stream_(stream), is_shared_(stream.device().properties().kind == DeviceKind::Cpu) {}

  std::span<T> on_host() const { return {reinterpret_cast<T*>(memory_.get()), size_}; }

  /// Makes room for `size` items, and keeps the first `kept` on the host.
  void reserve(std::size_t size, std::size_t kept = 0) {
    if (size <= size_) return;
    std::shared_ptr<std::byte> larger = stream_.allocate_staging(size * sizeof(T));
    std::copy_n(memory_.get(), kept * sizeof(T), larger.get());
    memory_ = std::move(larger);
    size_ = size;
    buffer_ = is_shared_ ? Buffer<T>(native::wrap(stream_, memory_.get(), dtype_of<T>, size, memory_))
                         : Buffer<T>(stream_.device(), size);
  }

  /// Each of these is about the first `count` items.
  Buffer<T> on_device(std::size_t count) const { return buffer_.slice(0, count); }
  void upload(std::size_t count) {
    if (!is_shared_) stream_.write<T>(on_device(count), on_host().first(count));
  }
  void download(std::size_t count) {
    if (!is_shared_) stream_.read<T>(on_device(count), on_host().first(count));
  }

 private:
  Stream& stream_;
  bool is_shared_;
  std::shared_ptr<std::byte> memory_;
  std::size_t size_ = 0;
  Buffer<T> buffer_;
};

}  // namespace treadle::cli
