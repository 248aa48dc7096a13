// Norms, and tests of a matrix's structure.
#include <cmath>

#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "ops/reducing/reduction.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

/// The largest of numbers that are not negative, which is 0 if there are none.
Array largest(const Array& sizes, const Axes& axes, bool keepdims) {
  return sizes.size() == 0 ? sum(sizes, axes, keepdims) : max(sizes, axes, keepdims);
}

Array euclidean_norm(const Array& x, const Axes& axes, bool keepdims) {
  // No sum of f32 squares leaves the range of f64, which costs a CPU less than scaling does.
  const std::optional<Device> device = x.place().device();
  if (x.dtype() == float32 && device && primitives::is_sequential(*device)) {
    return astype(sqrt(sum(square(astype(x, float64)), axes, keepdims)), float32);
  }
  const Scaled squares = sum_of_squares(x, axes, keepdims);
  return scaled_down(sqrt(squares.fraction), -squares.exponent >> 1);
}

// Each size is divided by the one that dominates the sum, so that no power leaves the range. A low order shrinks the
// range by itself, and there even a quotient that would underflow counts.
Array power_norm(const Array& sizes, const Axes& axes, bool keepdims, double order) {
  const auto unscaled = [&](const Array& x) { return pow(sum(pow(x, order), axes, keepdims), 1 / order); };
  if (std::abs(order) < 0.5 || (!sizes.is_counted() && sizes.size() == 0)) return unscaled(sizes);
  const Array dominant =
      ops::Reduction("norm", sizes, axes, true)({sizes}, order > 0 ? Monoid::maximum() : Monoid::minimum())[0];
  const Array scale = where(isfinite(dominant) & (dominant != 0), dominant, 1);
  const Array norm = unscaled(sizes / scale);
  return norm * with_shape(scale, norm.shape());
}

Array as_norm_of(const Array& x, const Array& size) {
  return ops::is_inexact(x.dtype()) ? astype(size, x.dtype().part) : size;
}

Array mirrors(std::string_view caller, const Array& x, bool conjugated, std::optional<double> atol,
              std::optional<double> rtol) {
  require_square(caller, x);
  const Array mirror = conjugated ? adjoint(x) : matrix_transpose(x);
  const bool is_exact = !ops::is_inexact(x.dtype()) || (!atol && !rtol);
  return all(is_exact ? x == mirror : isclose(x, mirror, rtol.value_or(0), atol.value_or(0)), {-2, -1});
}

}  // namespace

Array vector_norm(const Array& x, const Axes& axes, bool keepdims, double order) {
  const Array items = astype(x, decomposed_type(x));
  const auto total = [&](const Array& terms) { return sum(terms, axes, keepdims); };
  const auto size = [&] {
    if (order == 2) return euclidean_norm(items, axes, keepdims);
    if (order == 1) return total(abs(items));
    if (order == 0) return total(astype(items != 0, items.dtype().part));
    if (std::isinf(order)) return order > 0 ? largest(abs(items), axes, keepdims) : min(abs(items), axes, keepdims);
    return power_norm(abs(items), axes, keepdims, order);
  };
  return as_norm_of(x, size());
}

Array matrix_norm(const Array& x, bool keepdims, const NormOrder& order) {
  require_matrices("matrix_norm", x);
  const auto size = [&] {
    if (const auto* name = std::get_if<std::string>(&order)) {
      if (*name == "fro") return vector_norm(x, {-2, -1});
      if (*name == "nuc") return sum(svdvals(x), -1);
      throw ArgumentError(concat("matrix_norm: the order is 'fro', 'nuc' or a number, not '", *name, "'"));
    }
    const double number = std::abs(std::get<double>(order));
    if (number != 1 && number != 2 && !std::isinf(number))
      throw ArgumentError(concat("matrix_norm: a numeric order is 1, 2, inf or their negative, not ",
                                 Scalar(std::get<double>(order)).text()));
    const Array sizes = number == 2 ? svdvals(x) : vector_norm(x, number == 1 ? -2 : -1, false, 1);
    return std::get<double>(order) > 0 ? largest(sizes, -1, false) : min(sizes, -1);
  };
  return with_shape(as_norm_of(x, size()), batch_of(x, keepdims ? Shape{1, 1} : Shape()));
}

Array norm(const Array& x, const std::optional<NormOrder>& order, const Axes& axes, bool keepdims) {
  if (axes.is_all() && !order) return vector_norm(x, axes, keepdims);
  const std::vector<std::size_t> along = axes.resolve("norm", x.ndim());
  if (along.size() == 1) {
    if (order && std::holds_alternative<std::string>(*order))
      throw ArgumentError(concat("norm: a vector has no norm of the order '", std::get<std::string>(*order), "'"));
    return vector_norm(x, axes, keepdims, order ? std::get<double>(*order) : 2);
  }
  if (along.size() != 2) throw ArgumentError(concat("norm: takes one axis or two, not ", along.size()));
  const Shape both(along.begin(), along.end());
  const Array size = matrix_norm(moveaxis(x, both, {-2, -1}), false, order.value_or("fro"));
  return keepdims ? expand_dims(size, both) : size;
}

Array issymmetric(const Array& x, std::optional<double> atol, std::optional<double> rtol) {
  return mirrors("issymmetric", x, false, atol, rtol);
}

Array ishermitian(const Array& x, std::optional<double> atol, std::optional<double> rtol) {
  return mirrors("ishermitian", x, true, atol, rtol);
}

std::pair<Array, Array> bandwidth(const Array& x) {
  require_matrices("bandwidth", x);
  const auto indices = [&](std::int64_t count) { return arange(0, count, 1, int64, x.place()); };
  const Array below = where(x != 0, expand_dims(indices(rows_of(x)), 1) - indices(columns_of(x)), 0);
  return {largest(below, {-2, -1}, false), largest(-below, {-2, -1}, false)};
}

}  // namespace treadle::linalg
