// Running results along an axis, and differences.
#pragma once

#include "treadle/ops/axes.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle {

// With no axis these run over all items in row-major order. Types are those of sum(), and a count stays on the device.
Array cumsum(const Array& x, OptionalAxis axis = {}, OptionalType type = {});
Array cumprod(const Array& x, OptionalAxis axis = {}, OptionalType type = {});
Array nancumsum(const Array& x, OptionalAxis axis = {}, OptionalType type = {});
Array nancumprod(const Array& x, OptionalAxis axis = {}, OptionalType type = {});

// The standard's forms, which need an axis if there are several, and may start with the identity.
Array cumulative_sum(const Array& x, OptionalAxis axis = {}, OptionalType type = {}, bool include_initial = false);
Array cumulative_prod(const Array& x, OptionalAxis axis = {}, OptionalType type = {}, bool include_initial = false);

// The least or greatest item so far. NaN spreads; the nan forms give it only until the first number.
Array cummin(const Array& x, OptionalAxis axis = {});
Array cummax(const Array& x, OptionalAxis axis = {});
Array nancummin(const Array& x, OptionalAxis axis = {});
Array nancummax(const Array& x, OptionalAxis axis = {});

/// Running extremes, and the int64 index at which each first came.
struct RunningExtremes {
  Array values;
  Array indices;
};
RunningExtremes cummin_with_indices(const Array& x, OptionalAxis axis = {}, bool skips_nan = false);
RunningExtremes cummax_with_indices(const Array& x, OptionalAxis axis = {}, bool skips_nan = false);

/// Each item less the one before, `n` times over. Bools give whether they differ.
Array diff(const Array& x, std::int64_t n = 1, std::int64_t axis = -1, const std::optional<Array>& prepend = {},
           const std::optional<Array>& append = {});

/// Central differences along each of the axes, and one-sided ones of order 1 or 2 at the ends. `spacings` is empty for
/// 1, one step for all axes, or for each axis a step or its coordinates.
std::vector<Array> gradient(const Array& f, const std::vector<Array>& spacings = {}, const Axes& axes = {},
                            std::int64_t edge_order = 1);

/// The integral by the trapezoid rule, over the coordinates `x` or else steps of `dx`.
Array trapezoid(const Array& y, const std::optional<Array>& x = {}, const Array& dx = 1.0, std::int64_t axis = -1);

}  // namespace treadle
