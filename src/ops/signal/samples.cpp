#include "ops/signal/samples.hpp"

#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/base/error.hpp"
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

Array extended(std::string_view caller, const Array& x, std::int64_t width, std::string_view boundary) {
  const auto by = [&](std::string_view mode) { return padded_along(x, x.ndim() - 1, width, width, mode); };
  if (boundary == "none") return x;
  if (boundary == "zeros") return by("constant");
  if (boundary == "constant") return by("edge");
  if (boundary == "even") return by("reflect");
  if (boundary == "odd") return by("edge") + (by("edge") - by("reflect"));
  throw ArgumentError(
      concat(caller, ": boundary or padtype is 'zeros', 'even', 'odd', 'constant' or none, not '", boundary, "'"));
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

double transform_scale(std::string_view caller, std::string_view norm, bool inverse, std::int64_t length) {
  if (norm == "ortho") return 1 / std::sqrt(static_cast<double>(length));
  if (norm != "backward" && norm != "forward")
    throw ArgumentError(concat(caller, ": norm is 'backward', 'ortho' or 'forward', not '", norm, "'"));
  return inverse == (norm == "backward") ? 1 / static_cast<double>(length) : 1;
}

std::vector<std::size_t> transformed_axes(std::string_view caller, std::size_t ndim, const std::optional<Shape>& sides,
                                          const Axes& axes) {
  const auto last = [&](unsigned k) { return std::int64_t{k} - std::ssize(sides.value()); };
  const Axes chosen = sides && axes.is_all() ? Axes(make_list(sides->size(), last)) : axes;
  std::vector<std::size_t> resolved = chosen.resolve(caller, ndim);
  if (sides && sides->size() != resolved.size())
    throw ArgumentError(concat(caller, ": ", sides->size(), " sides for ", resolved.size(), " axes"));
  return resolved;
}

Array along_axis(const Array& vector, std::size_t axis, std::size_t ndim) {
  return with_shape(vector, joined({vector.size()}, Shape(ndim - axis - 1, 1)));
}

Array numbered(std::int64_t count, ItemType type, const Place& place) {
  return astype(positions({count}, place), type);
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
