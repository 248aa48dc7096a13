#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/formula.hpp"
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

/// Samples along one axis, and the steps between them.
class Samples {
 public:
  /// `spacing` is one step, or the samples' coordinates.
  Samples(const Array& f, std::size_t axis, const Array& spacing) : f_(f), axis_(axis) {
    const bool is_whole = spacing.ndim() != 0 && !is_inexact(spacing.dtype());
    const std::array<Array, 2> operands = {astype(f, averaged_type(f)),
                                           is_whole ? astype(1.0, f.place().default_float()) : spacing};
    const ItemType type = working_type(promoted("gradient", operands));
    const ItemType step_type = {type.part, spacing.dtype().is_complex};
    type_ = {type.part, f.dtype().is_complex};
    if (spacing.ndim() == 0) {
      steps_ = astype(spacing, step_type);
      return;
    }
    const Array steps = Difference::of_neighbors(spacing, 0, step_type).value();
    steps_ = laid_along(steps, axis, f.ndim());
    is_even_ = all(steps == sliced(steps, 0, {0, 1}));
  }

  Array gradient(std::int64_t edge_order) const {
    if (!is_even_ && edge_order == 1) return first_order();
    const Slice before = {0, -2};
    const Array inner = is_even_ ? parabola(before, {1, -1}, {2}, 1) : rise(before, {2}).over(steps_ * 2);
    if (edge_order == 2) {
      return concatenate({parabola({0, 1}, {1, 2}, {2, 3}, 0), inner, parabola({-3, -2}, {-2, -1}, {-1}, 2)}, axis_);
    }
    return concatenate({slope({0, 1}, {1, 2}), inner, slope({-2, -1}, {-1})}, axis_);
  }

 private:
  Array at(const Slice& slice) const { return sliced(f_, axis_, slice); }
  Difference rise(const Slice& from, const Slice& to) const { return {at(from), at(to), type_}; }
  Array slope(const Slice& from, const Slice& to) const { return rise(from, to).over(step(to)); }

  /// The steps that end at these samples.
  Array step(const Slice& ends) const {
    if (steps_.ndim() == 0) return steps_;
    const auto earlier = [](std::optional<std::int64_t> index) { return index > 0 ? *index - 1 : index; };
    return sliced(steps_, 0, {earlier(ends.start), earlier(ends.stop)});
  }

  /// With one step, each slope is a difference of two neighbours, of which one is the sample itself at an end.
  Array first_order() const {
    Shape widths(2 * f_.ndim());
    widths[2 * axis_] = widths[2 * axis_ + 1] = 1;
    const Array padded = pad(f_, widths, "edge");
    static const Formula is_end("gradient",
                                [](const Value<>& index, const Value<>& last) { return index == 0 || index == last; });
    const std::int64_t side = f_.shape()[axis_];
    const Array runs = where(is_end(positions({side}, f_.place()), index_constant(side - 1)), steps_, steps_ * 2);
    return Difference(sliced(padded, axis_, {0, -2}), sliced(padded, axis_, {2}), type_)
        .over(laid_along(runs, axis_, f_.ndim()));
  }

  /// The slope of the parabola through three neighbours, at the first, second or third of them.
  Array parabola(const Slice& a, const Slice& b, const Slice& c, int position) const {
    // It is the slopes of the two chords, mixed in the proportions 1 - share and share.
    const Array near = step(b) / (step(b) + step(c));
    Array share = near;
    if (position != 1) share = position - near;
    const Array first = rise(a, b).value() / step(b);
    const Array accurate = first + share * (rise(b, c).value() / step(c) - first);

    // Chords cancel an infinite sample against itself, and may overflow. A weighted sum of the samples does neither.
    constexpr double headroom = 8;
    const auto term = [&](const Array& weight, const Slice& slice) {
      return weight * (astype(at(slice), type_) * (1 / headroom));
    };
    const Array before = (share - 1) / step(b);
    const Array after = share / step(c);
    Array middle = term(-(before + after), b);
    // As in NumPy, evenly spaced coordinates give central differences, in which the middle sample has no part.
    if (position == 1) middle = where(*is_even_, 0, middle);
    return where(isfinite(accurate), accurate, (term(before, a) + middle + term(after, c)) * headroom);
  }

  Array f_;
  std::size_t axis_;
  ItemType type_ = float64;  ///< In which differences of the samples are taken.
  Array steps_;
  std::optional<Array> is_even_;  ///< Absent if there is one step.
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
    return astype(ops::Samples(f, along[k], spacing).gradient(edge_order), ops::averaged_type(f));
  });
}

Array trapezoid(const Array& y, const std::optional<Array>& x, const Array& dx, std::int64_t axis) {
  const std::size_t along = resolve_axis("trapezoid", axis, y.ndim());
  const std::array<Array, 3> operands = {y, x.value_or(dx), 1.0};
  const ItemType type = ops::promoted("trapezoid", operands);
  const auto working = [&](const Array& own) { return ItemType(ops::working_part(type.part), own.dtype().is_complex); };
  const Array samples = astype(y, working(y));
  const Array heights = ops::midpoint(ops::sliced(samples, along, {0, -1}), ops::sliced(samples, along, {1}));
  if (!x) return astype(sum(heights * astype(dx, working(dx)), axis), type);
  const Array coordinates = x->ndim() == 1 ? ops::laid_along(*x, along, y.ndim()) : *x;
  const std::size_t own_axis = x->ndim() == 1 ? 0 : resolve_axis("trapezoid", axis, x->ndim());
  return astype(sum(ops::Difference::of_neighbors(coordinates, own_axis, working(*x)).times(heights), axis), type);
}

}  // namespace treadle
