#include "treadle/ops/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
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
  const Array each = astype(broadcast_weights(x, axes, *weights), ops::working_type(type));
  const Array total = sum(each, axes, keepdims);
  return {astype(sum(astype(x, each.dtype()) * each, axes, keepdims) / checked(total), type), astype(total, type)};
}

Array cov(const Array& x, const CovarianceOptions& options) {
  Array variables = variables_of(x, options.rowvar);
  if (options.y) variables = concatenate({variables, variables_of(*options.y, options.rowvar)});
  const ItemType type = ops::averaged_type(variables);
  variables = astype(variables, ops::working_type(type));
  const Array one = ones({variables.shape()[1]}, variables.dtype().part, variables.place());
  const Array importance = options.weights ? observation_weights(*options.weights, variables) : one;
  const Array weights =
      options.frequencies ? observation_weights(*options.frequencies, variables) * importance : importance;
  const Array total = sum(weights);
  const Array deviations = variables - sum(variables * weights, 1, true) / total;
  const Array freedom = total - options.ddof * sum(weights * importance) / total;
  const Array products = matmul(deviations * weights, matrix_transpose(conj(deviations)));
  return squeeze(astype(products / maximum(freedom, 0), type));
}

Array corrcoef(const Array& x, const CovarianceOptions& options) {
  const Array covariance = cov(x, options);
  if (covariance.ndim() == 0)
    return where(isfinite(covariance) & (covariance != 0), ones_like(covariance), std::nan(""));
  const Array deviations = sqrt(real(diagonal(covariance)));
  const Array ratios = covariance / expand_dims(deviations, 1) / deviations;
  const Array within = clip(real(ratios), -1, 1);
  return ratios.dtype().is_complex ? make_complex(within, clip(imag(ratios), -1, 1)) : within;
}

Array interp(const Array& x, const Array& xp, const Array& fp, const std::optional<Array>& left,
             const std::optional<Array>& right, std::optional<double> period) {
  if (xp.ndim() != 1 || xp.shape() != fp.shape() || xp.size() == 0) {
    throw ArgumentError(concat("interp: xp and fp have one axis of one length above 0, not the shapes ",
                               shape_text(xp.shape()), " and ", shape_text(fp.shape())));
  }
  if (x.dtype().is_complex || xp.dtype().is_complex) throw TypeError("interp: x and xp are real");
  const ItemType type = common_place("interp", std::array{x, xp, fp}).default_float();
  const Array at = astype(x, type);
  const Array knots = astype(xp, type);
  const Array values = astype(fp, {type.part, fp.dtype().is_complex});
  if (period) {
    const double length = std::abs(*period);
    if (length == 0) throw ArgumentError("interp: the period must not be 0");
    const Array order = argsort(knots % length);
    const Array turn = take(knots % length, order);
    const Array around = concatenate({turn[Slice{-1}] - length, turn, turn[Slice{0, 1}] + length});
    return interp(at % length, around, pad(take(values, order), {1}, "wrap"));
  }
  const Array before = maximum(searchsorted(knots, at, "right") - 1, 0);
  const Array start = at_positions(knots, before);
  const Array first = at_positions(values, before);
  const Array last = at_positions(values, before + 1);
  const Array slope = (last - first) / (at_positions(knots, before + 1) - start);
  const Array inside = where((at == start) | ((first == last) & !isnan(at)), first, slope * (at - start) + first);
  const auto outside = [&](const std::optional<Array>& given, std::int64_t end) {
    return given ? astype(*given, values.dtype()) : values[end];
  };
  return where(at < knots[0], outside(left, 0), where(at > knots[-1], outside(right, -1), inside));
}

}  // namespace treadle
