#pragma once

#include "treadle/runtime/buffer.hpp"

namespace treadle {

/// The sides of a launch in two or three dimensions, in threads.
struct Grid {
  std::uint64_t x = 1;
  std::uint64_t y = 1;
  std::uint64_t z = 1;
};

/// How many items some work covers: a number on the host, or one that earlier work leaves on the device.
class Count {
 public:
  Count(std::uint64_t count) : sides_{count, 1, 1}, capacity_(count) {}
  /// For a kernel's launch. Its count is the product of the sides.
  Count(const Grid& grid);
  /// `on_device` is one u32 or u64. A count above `capacity` is clamped, and the stream's next read or wait throws.
  Count(const Buffer<>& on_device, std::uint64_t capacity);
  /// The same with three numbers on the device, for a kernel's launch.
  Count(const Buffer<>& on_device, const Grid& capacity);

  /// The count if it is on the host, and else the most that it may be. Memory is sized by it.
  std::uint64_t capacity() const { return capacity_; }
  /// The same along x, y and z. A plain count lies along x.
  const ir::Sides& sides() const { return sides_; }
  /// Whether it was made from a Grid, even one of a single row.
  bool is_grid() const { return is_grid_; }
  /// Nothing for a count on the host.
  const std::optional<Buffer<>>& on_device() const { return on_device_; }

 private:
  void take(const Buffer<>& on_device, std::uint64_t numbers);

  ir::Sides sides_;
  std::uint64_t capacity_;
  bool is_grid_ = false;
  std::optional<Buffer<>> on_device_;
};

}  // namespace treadle
