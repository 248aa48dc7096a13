#include "ops/signal/samples.hpp"

#include "ops/shaping/strided.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/ops/elementwise.hpp"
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

ItemType sample_type(ItemType a, ItemType b, const Place& place) {
  const ItemType common = promote_types(a, b);
  const bool is_wide = !is_float(common.part) || common.part == DType::F64;
  return {is_wide ? place.default_float().part : DType::F32, common.is_complex};
}

Array sidedness(std::int64_t length, DType type, const Place& place) {
  static const Formula has_mirror("sidedness", [](const Value<>& k, const Value<>& n) { return k != 0 && 2 * k != n; });
  return astype(has_mirror(positions({length / 2 + 1}, place), index_constant(length)), type) + 1;
}

Source items_of(const Buffer<>& buffer, ItemType type) {
  return type.is_complex ? signal::complex_source(buffer) : Source(buffer);
}

std::uint64_t items_between(const Shape& shape, std::size_t first, std::size_t end) {
  std::uint64_t items = 1;
  for (std::size_t axis = first; axis < end; ++axis) items *= static_cast<std::uint64_t>(shape[axis]);
  return items;
}

}  // namespace treadle::ops
