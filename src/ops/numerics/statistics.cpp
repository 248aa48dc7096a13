#include "treadle/ops/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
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
Value<> point_on_line(const Value<>& x, const Value<>& x0, const Value<>& x1, const Value<>& y0, const Value<>& y1) {
  const Value<> slope = (y1 - y0) / (x1 - x0);
  const double least_normal = x.type() == DType::F32 ? 0x1p-126 : 0x1p-1022;
  const Value<bool> is_ordinary = isfinite(slope) && abs(slope) >= least_normal;
  // Otherwise a difference or the slope is out of range. From the nearer end, the share of the way is at most a half.
  const Value<bool> from_end = x1 - x < x - x0;
  const Value<> shrink = select(isinf(x1 - x0), cast(0.5, x.type()), 1);
  const Value<> share = (x - select(from_end, x1, x0)) * shrink / (x1 * shrink - x0 * shrink);
  const Value<> careful = select(from_end, y1, y0) + (share * y1 - share * y0);
  // Between two finite points an infinite value wins, however small its share.
  const Value<bool> is_unbounded = isfinite(x0) && isfinite(x1) && (isinf(y0) || isinf(y1));
  const Value<> between = select(is_ordinary, slope * (x - x0) + y0, select(is_unbounded, y0 + y1, careful));
  return select(isnan(x), x, select(x == x0 || y0 == y1, y0, between));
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

Array interp(const Array& x, const Array& xp, const Array& fp, const std::optional<Array>& left,
             const std::optional<Array>& right, std::optional<double> period) {
  static const Formula line("interp", [](const Tuple& operands) {
    const std::size_t parts = (operands.size() - 3) / 2;
    return make_list(parts, [&](unsigned k) {
      return point_on_line(operands[0], operands[1], operands[2], operands[3 + k], operands[3 + parts + k]);
    });
  });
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
  const Array inside = line(at, at_positions(knots, before), at_positions(knots, before + 1),
                            at_positions(values, before), at_positions(values, before + 1));
  const auto outside = [&](const std::optional<Array>& given, std::int64_t end) {
    return given ? astype(*given, values.dtype()) : values[end];
  };
  return where(at < knots[0], outside(left, 0), where(at > knots[-1], outside(right, -1), inside));
}

}  // namespace treadle
