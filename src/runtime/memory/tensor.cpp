#include "treadle/runtime/tensor.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

template <class Numbers>
std::string axes_text(const Numbers& numbers) {
  return concat("(", join(map_list(numbers, [](auto number) { return concat(number); })), ")");
}

std::uint64_t items_in(const Tensor::Shape& shape) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  std::uint64_t items = 1;
  for (const std::uint64_t side : shape) {
    if (__builtin_mul_overflow(items, side, &items)) {
      throw ArgumentError(concat("Tensor: the shape ", axes_text(shape), " has 2^64 items or more"));
    }
  }
  return items;
}

Tensor::Strides row_major_strides(const Buffer<>& buffer, const Tensor::Shape& shape) {
  if (items_in(shape) != buffer.size()) {
    throw ArgumentError(
        concat("Tensor: the shape ", axes_text(shape), " does not have the buffer's ", buffer.size(), " items"));
  }
  Tensor::Strides strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<std::int64_t>(stride);
  return strides;
}

bool stays_within(std::uint64_t size, const Tensor::Shape& shape, const Tensor::Strides& strides,
                  std::uint64_t offset) {
  if (offset >= size) return false;
  std::uint64_t room_before = offset;
  std::uint64_t room_after = size - 1 - offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto stride = static_cast<std::uint64_t>(strides[axis]);
    std::uint64_t& room = strides[axis] < 0 ? room_before : room_after;
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis] < 0 ? 0 - stride : stride, &reach) || reach > room)
      return false;
    room -= reach;
  }
  return true;
}

}  // namespace

Tensor::Tensor(const Buffer<>& buffer, const Shape& shape) : Tensor(buffer, shape, row_major_strides(buffer, shape)) {}

Tensor::Tensor(Buffer<> buffer, Shape shape, Strides strides, std::uint64_t offset)
    : buffer_(std::move(buffer)), shape_(std::move(shape)), strides_(std::move(strides)), offset_(offset) {
  if (rank() > most_axes) throw ArgumentError(concat("Tensor: has at most ", most_axes, " axes, not ", rank()));
  if (strides_.size() != rank() || (size() != 0 && !stays_within(buffer_.size(), shape_, strides_, offset))) {
    throw ArgumentError(concat("Tensor: the shape ", axes_text(shape_), " with strides ", axes_text(strides_),
                               " from item ", offset, " does not fit a buffer of ", buffer_.size()));
  }
  scalars_.push_back(Param::uindex(offset));
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    scalars_.insert(scalars_.end(), {Param::uindex(shape_[axis]), Param(strides_[axis])});
  }
}

std::uint64_t Tensor::size() const { return items_in(shape_); }

void Tensor::require_axis(std::size_t axis) const {
  if (axis >= rank()) throw ArgumentError(concat("Tensor: the shape ", axes_text(shape_), " has no axis ", axis));
}

Tensor Tensor::transposed(std::size_t axis, std::size_t other) const {
  require_axis(std::max(axis, other));
  Shape shape = shape_;
  Strides strides = strides_;
  std::swap(shape[axis], shape[other]);
  std::swap(strides[axis], strides[other]);
  return {buffer_, shape, strides, offset_};
}

Tensor Tensor::sliced(std::size_t axis, std::uint64_t begin, std::uint64_t end, std::uint64_t step) const {
  require_axis(axis);
  if (begin > end || end > shape_[axis] || step == 0) {
    throw ArgumentError(
        concat("Tensor: cannot take ", begin, " to ", end, " in steps of ", step, " from an axis of ", shape_[axis]));
  }
  Shape shape = shape_;
  Strides strides = strides_;
  shape[axis] = begin == end ? 0 : (end - begin - 1) / step + 1;
  if (shape[axis] > 1) strides[axis] *= static_cast<std::int64_t>(step);
  return {buffer_, shape, strides, begin == end ? 0 : offset_ + begin * strides_[axis]};
}

Tensor Tensor::flipped(std::size_t axis) const {
  require_axis(axis);
  if (size() == 0 || shape_[axis] == 1) return *this;
  Strides strides = strides_;
  strides[axis] = -strides[axis];
  return {buffer_, shape_, strides, offset_ + (shape_[axis] - 1) * strides_[axis]};
}

Tensor Tensor::broadcast_to(const Shape& shape) const {
  bool fits = shape.size() >= rank();
  Strides strides(shape.size());
  for (std::size_t axis = 0; fits && axis < rank(); ++axis) {
    const std::size_t place = shape.size() - rank() + axis;
    fits = shape_[axis] == shape[place] || shape_[axis] == 1;
    strides[place] = shape_[axis] == 1 ? 0 : strides_[axis];
  }
  if (!fits) throw ArgumentError(concat("Tensor: cannot broadcast ", axes_text(shape_), " to ", axes_text(shape)));
  return {buffer_, shape, strides, offset_};
}

TensorView<Any, true, true> Tensor::view(const Where& where) const {
  return {lang::capture(buffer_.range(), where),
          map_list(scalars_, [&](const Param& scalar) { return scalar.get(where); })};
}

}  // namespace treadle
