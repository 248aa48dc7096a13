#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace ops {
namespace {

/// A vector as the given axis of `ndim`.
Array laid_along(const Array& vector, std::size_t axis, std::size_t ndim) {
  return with_shape(vector, joined(vector.shape(), Shape(ndim - axis - 1, 1)));
}

Array as_inexact(const Array& x) { return is_inexact(x.dtype()) ? x : astype(x, x.place().default_float()); }

/// Samples along one axis, and the steps between them.
class Samples {
 public:
  Samples(const Array& f, std::size_t axis, const Array& spacing)
      : f_(f),
        axis_(axis),
        steps_(spacing.ndim() == 0 ? spacing : laid_along(diff(as_inexact(spacing)), axis, f.ndim())) {}

  Array gradient(std::int64_t edge_order) const {
    const Slice before = {0, -2};
    const Array inner = steps_.ndim() == 0 ? (at({2}) - at(before)) / step({}) / 2 : parabola(before, {1, -1}, {2}, 1);
    if (edge_order == 2) {
      return concatenate({parabola({0, 1}, {1, 2}, {2, 3}, 0), inner, parabola({-3, -2}, {-2, -1}, {-1}, 2)}, axis_);
    }
    return concatenate({slope({0, 1}, {1, 2}), inner, slope({-2, -1}, {-1})}, axis_);
  }

 private:
  Array at(const Slice& slice) const { return sliced(f_, axis_, slice); }

  /// The steps that end at these samples.
  Array step(const Slice& ends) const {
    if (steps_.ndim() == 0) return steps_.is_weak() ? astype(steps_, result_type(f_, steps_)) : steps_;
    const auto earlier = [](std::optional<std::int64_t> index) { return index > 0 ? *index - 1 : index; };
    return sliced(steps_, 0, {earlier(ends.start), earlier(ends.stop)});
  }

  Array slope(const Slice& from, const Slice& to) const { return (at(to) - at(from)) / step(to); }

  /// The slope of the parabola through three neighbours, at the first, second or third of them.
  Array parabola(const Slice& a, const Slice& b, const Slice& c, int where) const {
    const Array first = slope(a, b);
    const Array second = slope(b, c);
    const Array bend = (second - first) / (step(b) + step(c));
    if (where == 2) return second + bend * step(c);
    return where == 0 ? first - bend * step(b) : first + bend * step(b);
  }

  Array f_;
  std::size_t axis_;
  Array steps_;
};

}  // namespace
}  // namespace ops

Array diff(const Array& x, std::int64_t n, std::int64_t axis, const std::optional<Array>& prepend,
           const std::optional<Array>& append) {
  if (n < 0) throw ArgumentError(concat("diff: the order must not be negative, but is ", n));
  if (n == 0) return x;
  if (x.ndim() == 0) throw ArgumentError("diff: needs at least 1 axis");
  const std::size_t along = resolve_axis("diff", axis, x.ndim());
  Shape layer = x.shape();
  layer[along] = 1;
  std::vector<Array> pieces;
  for (const std::optional<Array>& piece : {prepend, std::optional(x), append}) {
    if (!piece) continue;
    pieces.push_back(piece->ndim() == 0 ? full(layer, *piece, {}, x.place()) : *piece);
  }
  Array result = concatenate(pieces, along);
  for (std::int64_t k = 0; k < n && result.shape()[along] != 0; ++k) {
    const Array later = ops::sliced(result, along, {1});
    const Array earlier = ops::sliced(result, along, {0, -1});
    result = result.dtype() == bool_ ? later != earlier : later - earlier;
    // Fused, each order would double the reads of the one before.
    if (k % 3 == 2 && k + 1 < n) eval(result);
  }
  return result;
}

std::vector<Array> gradient(const Array& f, const std::vector<Array>& spacings, const Axes& axes,
                            std::int64_t edge_order) {
  const std::vector<std::size_t> along = axes.resolve("gradient", f.ndim());
  if (edge_order != 1 && edge_order != 2)
    throw ArgumentError(concat("gradient: edge_order is 1 or 2, not ", edge_order));
  if (!spacings.empty() && spacings.size() != along.size() && (spacings.size() != 1 || spacings[0].ndim() != 0)) {
    throw TypeError(concat("gradient: ", spacings.size(), " spacings do not suit ", along.size(), " axes"));
  }
  const Array samples = ops::as_inexact(f);
  return make_list(along.size(), [&](unsigned k) {
    const std::int64_t side = f.shape()[along[k]];
    const Array spacing = spacings.empty() ? 1.0 : spacings[k % spacings.size()];
    if (side <= edge_order) {
      throw ArgumentError(
          concat("gradient: axis ", along[k], " has ", side, " items, and needs at least ", edge_order + 1));
    }
    if (spacing.ndim() != 0 && spacing.shape() != Shape{side}) {
      throw ArgumentError(concat("gradient: coordinates of shape ", shape_text(spacing.shape()),
                                 " do not match an axis of size ", side));
    }
    return astype(ops::Samples(samples, along[k], spacing).gradient(edge_order), samples.dtype());
  });
}

Array trapezoid(const Array& y, const std::optional<Array>& x, const Array& dx, std::int64_t axis) {
  const std::size_t along = resolve_axis("trapezoid", axis, y.ndim());
  Array widths = dx;
  if (x) widths = x->ndim() == 1 ? ops::laid_along(diff(*x), along, y.ndim()) : diff(*x, 1, axis);
  return sum(widths * (ops::sliced(y, along, {1}) + ops::sliced(y, along, {0, -1})) / 2.0, axis);
}

}  // namespace treadle
