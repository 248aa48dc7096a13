#include "ops/signal/samples.hpp"

#include "ops/shaping/strided.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::ops {

Array as_samples(const Array& x) {
  if (!is_float(x.dtype().part)) return astype(x, x.place().default_float());
  return astype(x, size_of(x.dtype().part) < 4 ? float32 : x.dtype());
}

Array padded_along(const Array& x, std::size_t axis, std::int64_t before, std::int64_t after, std::string_view mode) {
  if (before == 0 && after == 0) return x;
  Shape widths(2 * x.ndim());
  widths[2 * axis] = before;
  widths[2 * axis + 1] = after;
  return pad(x, widths, mode);
}

Array resized(const Array& x, std::size_t axis, std::int64_t length) {
  const std::int64_t side = x.shape()[axis];
  return length < side ? sliced(x, axis, {0, length}) : padded_along(x, axis, 0, length - side);
}

std::uint64_t items_between(const Shape& shape, std::size_t first, std::size_t end) {
  std::uint64_t items = 1;
  for (std::size_t axis = first; axis < end; ++axis) items *= static_cast<std::uint64_t>(shape[axis]);
  return items;
}

}  // namespace treadle::ops
