#include "treadle/ops/polynomials.hpp"

#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/linalg.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace {

void check_coefficients(std::string_view caller, const Array& p, std::int64_t order) {
  if (p.ndim() != 1)
    throw ArgumentError(concat(caller, ": coefficients have one axis, not the shape ", shape_text(p.shape())));
  if (order < 0) throw ArgumentError(concat(caller, ": the order ", order, " is negative"));
}

/// count, count - 1, ... 1
Array powers(std::int64_t count, const Array& p) { return arange(count, 0, -1, int64, p.place()); }

}  // namespace

Array polyval(const Array& p, const Array& x) {
  if (p.ndim() == 0) throw ArgumentError("polyval: coefficients need an axis");
  const Array at = ops::as_strong(x, p.place());
  const ItemType type = result_type(p, at);
  Array sum = zeros_like(at, ops::working_type(type));
  for (std::int64_t k = 0; k < p.shape()[0]; ++k) sum = k == 0 ? sum + p[0] : sum * at + p[k];
  return astype(sum, type);
}

Array polyder(const Array& p, std::int64_t order) {
  check_coefficients("polyder", p, order);
  Array result = p;
  for (order = std::min(order, p.size() + 1); order > 0; --order)
    result = result[Slice{0, -1}] * powers(result.size() - 1, p);
  return result;
}

Array polyint(const Array& p, std::int64_t order, const Array& constants) {
  check_coefficients("polyint", p, order);
  if (constants.size() != 1 && constants.size() < order) {
    throw ArgumentError(concat("polyint: ", constants.size(), " constants for ", order, " integrations"));
  }
  Array result = p;
  for (std::int64_t k = 0; k < order; ++k) {
    const Array constant = ravel(constants)[Slice{constants.size() == 1 ? 0 : k}][Slice{0, 1}];
    result = concatenate({result / powers(result.size(), p), constant});
  }
  return result;
}

Array polyfit(const Array& x, const Array& y, std::int64_t degree, std::optional<double> rcond,
              const std::optional<Array>& weights) {
  if (degree < 0) throw ArgumentError(concat("polyfit: the degree ", degree, " is negative"));
  if (x.ndim() != 1 || x.size() == 0 || y.ndim() < 1 || y.ndim() > 2 || y.shape()[0] != x.size() ||
      (weights && weights->shape() != x.shape())) {
    throw ArgumentError(concat("polyfit: x of the shape ", shape_text(x.shape()), " needs a row of y, ",
                               shape_text(y.shape()), ", and any weight for each of its items"));
  }
  const Place place = common_place("polyfit", std::array{x, y, weights.value_or(x)});
  // With the points, the weights and the values scaled to about 1, no power of a point overflows or vanishes.
  const auto columns = [&](const Array& items) {
    return linalg::near_one(reshape(linalg::in_double(items, place), {x.size(), items.size() / x.size()}), 0);
  };
  const linalg::Scaled points = columns(x);
  const linalg::Scaled values = columns(y);
  const Array factor = weights ? real(columns(*weights).fraction) : astype(1, float64);
  const Array design =
      flip(cumulative_prod(broadcast_to(points.fraction, {x.size(), degree}), 1, {}, true), 1) * factor;
  // Columns of one length make the problem as well conditioned as it can be.
  const Array lengths = linalg::vector_norm(design, 0);
  const Array scale = where(lengths == 0, 1, lengths);
  const Array fit = linalg::lstsq(design / scale, values.fraction * factor, rcond).x / expand_dims(scale, 1);
  const Array degrees = expand_dims(arange(degree, -1, -1, int32, fit.place()), 1);
  const Array solution = linalg::Scaled{fit, values.exponent - points.exponent * degrees}.value();
  return linalg::from_double(y.ndim() == 1 ? ravel(solution) : solution,
                             {place.default_float().part, solution.dtype().is_complex}, place);
}

}  // namespace treadle
