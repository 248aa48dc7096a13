#include "ops/signal/trend.hpp"

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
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

Array less_first(const Array& lines) {
  // A driver that reordered this and the next subtraction would round the level away.
  static const Formula difference("detrend", [](const Tuple& parts) {
    Tuple results;
    for (std::size_t k = 0; 2 * k < parts.size(); ++k)
      results.push_back(opaque(parts[k] - parts[k + parts.size() / 2]));
    return results;
  });
  return difference(lines, sliced(lines, lines.ndim() - 1, {0, 1}));
}

}  // namespace

Trend::Trend(std::string_view caller, const Array& lines, std::string_view kind)
    : lowered(less_first(lines)), level(mean(lowered, -1, true)) {
  if (kind != "constant" && kind != "linear")
    throw ArgumentError(concat(caller, ": a trend is 'constant' or 'linear', not '", kind, "'"));
  const auto n = static_cast<double>(lines.shape().back());
  if (kind == "linear" && n > 1) slope = sum(lowered * from_middle(lines), -1, true) * (12 / (n * (n * n - 1)));
}

Array Trend::residuals() const { return slope ? lowered - level - *slope * from_middle(lowered) : lowered - level; }

}  // namespace ops

Array signal::detrend(const Array& x, std::int64_t axis, std::string_view type) {
  resolve_axis("detrend", axis, x.ndim());
  return moveaxis(ops::Trend("detrend", moveaxis(ops::as_samples(x), axis, -1), type).residuals(), -1, axis);
}

}  // namespace treadle
