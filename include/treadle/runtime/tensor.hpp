#pragma once

#include "treadle/lang/tensor_view.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle {

/// A buffer's items seen with a shape and strides. Nothing here copies, and a new shape or stride compiles nothing. A
/// layout that leaves the buffer throws ArgumentError.
class Tensor {
 public:
  /// Both count items, with an entry for each axis. A stride may be 0 or negative.
  using Shape = std::vector<std::uint64_t>;
  using Strides = std::vector<std::int64_t>;
  static constexpr std::size_t most_axes = 32;

  /// All of the buffer, with the last axis fastest.
  Tensor(const Buffer<>& buffer, const Shape& shape);
  /// The strides and `offset`, which is where the item with coordinates of 0 lies, are in items.
  Tensor(Buffer<> buffer, Shape shape, Strides strides, std::uint64_t offset = 0);

  /// All of it, and not only the items that the tensor covers.
  const Buffer<>& buffer() const { return buffer_; }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  std::uint64_t offset() const { return offset_; }
  std::size_t rank() const { return shape_.size(); }
  /// The product of the shape, which is 1 with no axes.
  std::uint64_t size() const;

  /// Exchanges two axes. Here and below, an axis that it lacks throws ArgumentError.
  Tensor transposed(std::size_t axis = 0, std::size_t other = 1) const;
  /// Every `step`-th item of one axis from `begin` to below `end`.
  Tensor sliced(std::size_t axis, std::uint64_t begin, std::uint64_t end, std::uint64_t step = 1) const;
  /// One axis in reverse, by a negative stride.
  Tensor flipped(std::size_t axis) const;
  /// Repeats it along axes of size 1, and along new ones in front.
  Tensor broadcast_to(const Shape& shape) const;

  /// Inside a traced function, makes it one of its arguments.
  TensorView<Any, true, true> view(const Where& where = Where::current()) const;
  /// The layout as a kernel takes it.
  const std::vector<Param>& scalars() const { return scalars_; }
  /// Lets a KernelCall list it.
  template <class Call>
  void add_to(Call& call) const {
    call.with(buffer_, scalars_);
  }

 private:
  void require_axis(std::size_t axis) const;

  Buffer<> buffer_;
  Shape shape_;
  Strides strides_;
  std::uint64_t offset_;
  std::vector<Param> scalars_;
};

}  // namespace treadle
