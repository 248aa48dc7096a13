#include "ops/signal/trend.hpp"

#include "base/text.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle {
namespace ops {
namespace {

Array from_middle(const Array& lines) {
  const std::int64_t length = lines.shape().back();
  return arange(0, length, 1, lines.dtype().part, lines.place()) - static_cast<double>(length - 1) / 2;
}

}  // namespace

Trend::Trend(std::string_view caller, const Array& lines, std::string_view kind) {
  if (kind != "constant" && kind != "linear")
    throw ArgumentError(concat(caller, ": a trend is 'constant' or 'linear', not '", kind, "'"));
  const ItemType type = lines.dtype();
  const auto n = static_cast<double>(lines.shape().back());
  Array fitted;
  if (type.part == DType::F32 && lines.place().default_float() == float64) {
    // Sums in f64 have the digits for both parts of the mean, which saves a pass.
    fitted = astype(lines, {DType::F64, type.is_complex});
    const Array whole = mean(fitted, -1, true);
    pivot = astype(whole, type);
    level = astype(whole - pivot, type);
  } else {
    // Dividing first keeps the sum from overflowing.
    pivot = sum(lines * (1 / n), -1, true);
    fitted = lines - pivot;
    level = mean(fitted, -1, true);
  }
  level = where(isfinite(level), level, 0);
  if (kind == "linear" && n > 1)
    slope = astype(sum(fitted * (from_middle(fitted) * (12 / (n * (n * n - 1)))), -1, true), type);
}

Array Trend::residuals(const Array& lines) const {
  const Array centred = lines - pivot - level;
  return slope ? centred - *slope * from_middle(lines) : centred;
}

}  // namespace ops

Array signal::detrend(const Array& x, std::int64_t axis, std::string_view type) {
  resolve_axis("detrend", axis, x.ndim());
  const auto residuals = [&](const Array& samples) {
    const Array lines = moveaxis(samples, axis, -1);
    return moveaxis(ops::Trend("detrend", lines, type).residuals(lines), -1, axis);
  };
  // As in SciPy, f16 keeps its type if it loses a constant, and is fitted with a line in the default float.
  const bool is_half = is_float(x.dtype().part) && x.dtype().bytes() < 4;
  if (type != "linear")
    return is_half ? astype(residuals(ops::as_samples(x)), x.dtype()) : residuals(ops::as_samples(x));
  // A distance from the mean, or the slope, may be larger than any sample or residual.
  return residuals((is_half ? astype(x, x.place().default_float()) : ops::as_samples(x)) * 0.25) * 4;
}

}  // namespace treadle
