#include "treadle/array/layout.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

Shape coordinates_of(std::int64_t position, const Shape& shape) {
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 1; position /= shape[axis]) coordinates[axis] = position % shape[axis];
  coordinates[0] = position;
  return coordinates;
}

/// How far the layout's positions spread once whole multiples of `period` are left out.
std::int64_t spread_within(const ArrayLayout& layout, std::int64_t period) {
  std::int64_t spread = 0;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.strides[axis] % period != 0) spread += (layout.shape[axis] - 1) * std::abs(layout.strides[axis]);
  }
  return spread;
}

}  // namespace

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= static_cast<std::uint64_t>(shape[axis])) {
    strides[axis] = static_cast<std::int64_t>(stride);
  }
  return strides;
}

ArrayLayout ArrayLayout::row_major(const Shape& shape) { return {shape, row_major_strides(shape), 0}; }

void ArrayLayout::append(std::int64_t length, std::int64_t stride) {
  shape.push_back(length);
  strides.push_back(stride);
}

void ArrayLayout::erase(std::size_t axis) {
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  strides.erase(strides.begin() + static_cast<std::ptrdiff_t>(axis));
}

void ArrayLayout::cut(std::size_t axis, const Slice& slice) {
  if (slice.step == 0) throw ArgumentError("slice step cannot be zero");
  const std::int64_t length = shape[axis];
  const std::int64_t step = std::clamp(slice.step, -length - 1, length + 1);
  const std::int64_t low = step < 0 ? -1 : 0;
  const std::int64_t high = low + length;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : otherwise;
  };
  const std::int64_t start = bound(slice.start, step < 0 ? high : low);
  const std::int64_t stop = bound(slice.stop, step < 0 ? low : high);
  const std::int64_t distance = step < 0 ? start - stop : stop - start;
  shape[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  if (shape[axis] > 0) offset += start * strides[axis];
  if (shape[axis] > 1) strides[axis] *= step;
}

std::int64_t ArrayLayout::size() const {
  std::uint64_t items = 1;
  for (const std::int64_t length : shape) items *= static_cast<std::uint64_t>(length);
  return static_cast<std::int64_t>(items);
}

std::int64_t ArrayLayout::lowest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position += (shape[axis] - 1) * std::min<std::int64_t>(strides[axis], 0);
  }
  return position;
}

std::int64_t ArrayLayout::highest() const {
  std::int64_t position = offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position += (shape[axis] - 1) * std::max<std::int64_t>(strides[axis], 0);
  }
  return position;
}

bool ArrayLayout::is_contiguous() const {
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != stride) return size() == 0;
  }
  return true;
}

bool ArrayLayout::is_one_item() const { return size() == 0 || lowest() == highest(); }

std::vector<std::size_t> ArrayLayout::axes_by_stride() const {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  std::ranges::sort(axes, {}, [&](std::size_t axis) { return std::pair(-std::abs(strides[axis]), axis); });
  return axes;
}

bool ArrayLayout::is_nested() const {
  if (is_contiguous()) return true;
  if (shape.size() == 1) return strides[0] != 0;
  std::int64_t span = highest() - lowest();
  for (const std::size_t axis : axes_by_stride()) {
    span -= (shape[axis] - 1) * std::abs(strides[axis]);
    if (std::abs(strides[axis]) <= span) return false;
  }
  return true;
}

// Two columns of a matrix interleave, but modulo the length of a row they are two separate intervals. So each stride is
// tried as such a period.
bool ArrayLayout::is_disjoint_from(const ArrayLayout& other) const {
  if (size() == 0 || other.size() == 0 || highest() < other.lowest() || other.highest() < lowest()) return true;
  const auto separates = [&](std::int64_t stride) {
    const std::int64_t period = std::abs(stride);
    if (period < 2) return false;
    const std::int64_t gap = ((other.lowest() - lowest()) % period + period) % period;
    return spread_within(*this, period) < gap && gap + spread_within(other, period) < period;
  };
  return std::ranges::any_of(strides, separates) || std::ranges::any_of(other.strides, separates);
}

ArrayLayout ArrayLayout::merged() const {
  if (size() == 0) return {};
  ArrayLayout result = {.offset = offset};
  if (size() == 1) return result;
  result.shape.reserve(shape.size());
  result.strides.reserve(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (!result.shape.empty() && result.strides.back() == shape[axis] * strides[axis]) {
      result.shape.back() *= shape[axis];
      result.strides.back() = strides[axis];
    } else {
      result.append(shape[axis], strides[axis]);
    }
  }
  return result;
}

// Each of the new axes must lie within one merged axis.
std::optional<ArrayLayout> ArrayLayout::reshaped(const Shape& wanted) const {
  ArrayLayout result = {wanted, row_major_strides(wanted), offset};
  if (is_contiguous()) return result;
  const ArrayLayout own = merged();
  std::size_t next = own.shape.size();
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (std::size_t axis = wanted.size(); axis-- > 0;) {
    if (left == 1 && wanted[axis] != 1) {
      if (next-- == 0) return std::nullopt;
      left = own.shape[next];
      stride = own.strides[next];
    }
    if (wanted[axis] == 0 || left % wanted[axis] != 0) return std::nullopt;
    result.strides[axis] = stride;
    stride *= wanted[axis];
    left /= wanted[axis];
  }
  return result;
}

// That is possible if no step along an outer axis carries from one of the inner layout's axes into the next.
std::optional<ArrayLayout> ArrayLayout::through(const ArrayLayout& inner) const {
  ArrayLayout outer = *this;
  if (inner.is_contiguous()) {
    outer.offset += inner.offset;
    return outer;
  }
  Shape least = coordinates_of(offset, inner.shape);
  Shape most = least;
  outer.offset = inner.offset;
  for (std::size_t k = 0; k < least.size(); ++k) outer.offset += least[k] * inner.strides[k];
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const std::int64_t sign = strides[axis] < 0 ? -1 : 1;
    const Shape steps = coordinates_of(sign * strides[axis], inner.shape);
    outer.strides[axis] = 0;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      outer.strides[axis] += sign * steps[k] * inner.strides[k];
      (sign < 0 ? least : most)[k] += sign * steps[k] * (shape[axis] - 1);
      if (least[k] < 0 || most[k] >= inner.shape[k]) return std::nullopt;
    }
  }
  return outer;
}

ArrayLayout ArrayLayout::inverse() const {
  const Shape steps = row_major_strides(shape);
  ArrayLayout result;
  for (const std::size_t axis : axes_by_stride()) {
    const bool is_reversed = strides[axis] < 0;
    result.append(shape[axis], is_reversed ? -steps[axis] : steps[axis]);
    if (is_reversed) result.offset += (shape[axis] - 1) * steps[axis];
  }
  return result;
}

ArrayLayout broadcast_layout(const ArrayLayout& layout, const Shape& shape) {
  const Shape& own = layout.shape;
  Shape strides(shape.size());
  bool fits = shape.size() >= own.size();
  for (std::size_t axis = 0; fits && axis < own.size(); ++axis) {
    const std::size_t place = shape.size() - own.size() + axis;
    fits = own[axis] == 1 || own[axis] == shape[place];
    strides[place] = own[axis] == 1 ? 0 : layout.strides[axis];
  }
  if (!fits) {
    throw ArgumentError(
        concat("broadcast_to: the shape ", shape_text(own), " cannot be broadcast to ", shape_text(shape)));
  }
  return {shape, std::move(strides), layout.offset};
}

}  // namespace treadle
