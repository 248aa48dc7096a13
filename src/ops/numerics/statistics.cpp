#include "treadle/ops/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

Array broadcast_weights(const Array& x, const Axes& axes, const Array& weights) {
  if (weights.shape() == x.shape()) return weights;
  const std::vector<std::size_t> along = axes.resolve("average", x.ndim());
  if (axes.is_all() || weights.shape() != map_list(along, [&](std::size_t axis) { return x.shape()[axis]; })) {
    throw ArgumentError(concat("average: weights of the shape ", shape_text(weights.shape()), " fit neither ",
                               shape_text(x.shape()), " nor its axes"));
  }
  Shape strides(x.ndim());
  for (std::size_t k = 0; k < along.size(); ++k) strides[along[k]] = row_major_strides(weights.shape())[k];
  return strided_view(weights, x.shape(), strides);
}

Array variables_of(const Array& x, bool rowvar) {
  if (x.ndim() > 2) throw ArgumentError(concat("cov: takes at most 2 axes, not the shape ", shape_text(x.shape())));
  if (x.ndim() < 2) return reshape(x, {1, x.size()});
  return rowvar ? x : matrix_transpose(x);
}

Array observation_weights(const Array& weights, const Array& variables) {
  static const Formula checked("weights", [](const Value<>& weight) {
    check(!(weight < 0), "cov: a weight is negative");
    return weight;
  });
  if (weights.shape() != Shape{variables.shape()[1]}) {
    throw ArgumentError(concat("cov: weights of the shape ", shape_text(weights.shape()), " for ", variables.shape()[1],
                               " observations"));
  }
  return checked(astype(weights, variables.dtype().part));
}

/// Sums of products of deviations, with each variable divided by 2 to its exponent so that they stay in range.
struct Comoments {
  ItemType type;  ///< Of the result.
  Array sums;
  Array exponents;  ///< A column.
  Array freedom;
};

Comoments comoments_of(const Array& x, const CovarianceOptions& options) {
  Array variables = variables_of(x, options.rowvar);
  if (options.y) variables = concatenate({variables, variables_of(*options.y, options.rowvar)});
  const ItemType type =
      options.type.value_or(ItemType(variables.place().default_float().part, variables.dtype().is_complex));
  if (!ops::is_inexact(type)) throw TypeError(concat("cov: the type must be a float, not ", type.name()));
  variables = astype(variables, ops::working_type(type));

  Array importance = ones({variables.shape()[1]}, variables.dtype().part, variables.place());
  if (options.weights) importance = linalg::near_one(observation_weights(*options.weights, variables), {}).fraction;
  const Array weights =
      options.frequencies ? observation_weights(*options.frequencies, variables) * importance : importance;
  const bool is_weighted = options.weights || options.frequencies;
  // An outlier that has no weight must not set the scale.
  if (is_weighted) variables = where((weights == 0) & isfinite(variables), 0, variables);
  // The passes go through the items as they are stored, since the product can read either way and a transpose is slow.
  const auto turned = [&](const Array& matrix) { return options.rowvar ? matrix : matrix_transpose(matrix); };
  const std::int64_t observations = options.rowvar ? 1 : 0;
  const auto [scaled, exponents] = linalg::near_one(turned(variables), observations);

  const Array total = is_weighted ? sum(weights) : ops::number_as(variables.shape()[1], weights.dtype());
  const Array terms = is_weighted ? scaled * turned(expand_dims(weights, 0)) : scaled;
  const Array deviations = turned(scaled - sum(terms, observations, true) / total);
  const Array freedom =
      is_weighted
          ? maximum(total - options.ddof * sum(weights * importance) / total, 0)
          : ops::number_as(std::max(static_cast<double>(variables.shape()[1]) - options.ddof, 0.0), total.dtype());
  return {.type = type,
          .sums = matmul(is_weighted ? deviations * weights : deviations, linalg::adjoint(deviations)),
          .exponents = turned(exponents),
          .freedom = freedom};
}

/// The line through (x0, y0) and (x1, y1) at an x between them.
}  // namespace

Average average(const Array& x, const Axes& axes, const std::optional<Array>& weights, bool keepdims) {
  static const Formula checked("weights", [](const Tuple& parts) {
    check(parts.front() != 0 || parts.back() != 0, "average: the weights sum to 0");
    return parts;
  });
  if (!weights) {
    const Array plain = mean(x, axes, keepdims);
    return {plain, sum(ones_like(x, plain.dtype()), axes, keepdims)};
  }
  ItemType type = result_type(x, *weights);
  if (!ops::is_inexact(x.dtype())) type = promote_types(type, x.place().default_float());
  const ItemType working = ops::working_type(type);
  const Array each = astype(broadcast_weights(x, axes, *weights), {working.part, weights->dtype().is_complex});
  const linalg::Scaled total = linalg::sum_of_items(each, axes, keepdims).normalized();
  const linalg::Scaled moment = linalg::sum_of_products(astype(x, working), each, axes, keepdims).normalized();
  const linalg::Scaled ratio = {moment.fraction / checked(total.fraction), moment.exponent - total.exponent};
  return {astype(ratio.value(), type), astype(total.value(), type)};
}

Array cov(const Array& x, const CovarianceOptions& options) {
  const auto [type, sums, exponents, freedom] = comoments_of(x, options);
  return squeeze(astype(linalg::Scaled{sums / freedom, exponents + matrix_transpose(exponents)}.value(), type));
}

Array corrcoef(const Array& x, const CovarianceOptions& options) {
  const auto [type, sums, exponents, freedom] = comoments_of(x, options);
  const Array covariance = sums / freedom;
  if (covariance.size() == 1)
    return squeeze(where(isfinite(covariance) & (covariance != 0), ones_like(covariance, type), std::nan("")));
  const Array deviations = sqrt(real(diagonal(covariance)));
  const Array ratios = covariance / expand_dims(deviations, 1) / deviations;
  const Array within = clip(real(ratios), -1, 1);
  return astype(type.is_complex ? make_complex(within, clip(imag(ratios), -1, 1)) : within, type);
}

Array cumulative_trapezoid(const Array& y, const std::optional<Array>& x, const Array& dx, std::int64_t axis,
                           bool starts_with_zero) {
  const std::size_t along = resolve_axis("cumulative_trapezoid", axis, y.ndim());
  const std::int64_t length = y.shape()[along];
  if (length == 0) throw ArgumentError("cumulative_trapezoid: needs at least one point along the axis");
  const ItemType type = ops::promoted("cumulative_trapezoid", std::array<Array, 3>{y, x.value_or(dx), 1.0});
  const auto working = [&](const Array& own) { return ItemType(ops::working_part(type.part), own.dtype().is_complex); };
  const Array samples = astype(y, working(y));
  Array areas = ops::midpoint(ops::sliced(samples, along, {0, -1}), ops::sliced(samples, along, {1}));
  if (x) {
    const Array points = x->ndim() == 1 ? ops::with_ndim(ops::along_axis(*x, along, y.ndim()), y.ndim()) : *x;
    if (points.ndim() != y.ndim() || points.shape()[along] != length) {
      throw ArgumentError(concat("cumulative_trapezoid: coordinates of the shape ", shape_text(x->shape()),
                                 " do not suit ", shape_text(y.shape())));
    }
    areas = ops::Difference::of_neighbors(points, along, working(*x)).times(areas);
  } else {
    areas = areas * astype(dx, working(dx));
  }
  return astype(cumsum(ops::padded_along(areas, along, starts_with_zero ? 1 : 0, 0), axis), type);
}

// In a sorted line, an item's distance from the start of its run is greatest at the end of the longest run.
std::pair<Array, Array> mode(const Array& x, OptionalAxis axis, bool keepdims) {
  if (x.dtype().is_complex) throw TypeError("mode: takes real numbers");
  if (!axis || x.ndim() == 0) {
    const auto [item, count] = mode(ravel(x));
    const Shape shape(keepdims ? x.ndim() : 0, 1);
    return {reshape(item, shape), reshape(count, shape)};
  }
  const std::size_t along = resolve_axis("mode", *axis, x.ndim());
  if (x.shape()[along] == 0) throw ArgumentError("mode: a line with no items has none");
  const Array sorted = sort(moveaxis(x, *axis, -1));
  const std::size_t last = x.ndim() - 1;
  const Array index = ops::numbered(x.shape()[along], x.shape()[along] >> 31 == 0 ? int32 : int64, x.place());
  const Array before = ops::sliced(ops::padded_along(sorted, last, 1, 0, "edge"), last, {0, -1});
  const Array repeats = index - cummax(where(sorted == before || isnan(before), 0, index), -1);
  const Array ends = argmax(repeats, -1, true);
  const auto at_ends = [&](const Array& lines) {
    const Array found =
        at_positions(lines, astype(positions(ends.shape(), x.place()), int64) * x.shape()[along] + ends);
    return keepdims ? moveaxis(found, -1, *axis) : squeeze(found, -1);
  };
  return {at_ends(sorted), astype(at_ends(repeats), int64) + 1};
}

}  // namespace treadle
