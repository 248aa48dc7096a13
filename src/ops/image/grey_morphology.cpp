// The rank filters, and the morphology that is made of their extremes.
#include <cmath>

#include "base/text.hpp"
#include "ops/image/probe.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ndimage {
namespace {

Array eroded(const Probe& probe, const Array& x) { return probe.extreme(x, true); }
Array dilated(const Probe& probe, const Array& x) { return probe.reflected().extreme(x, false); }
Array opened(const Probe& probe, const Array& x) { return dilated(probe, eroded(probe, x)); }
Array closed(const Probe& probe, const Array& x) { return eroded(probe, dilated(probe, x)); }

Array excess(const Array& a, const Array& b) { return a.dtype() == bool_ ? a ^ b : a - b; }

Probe ranking_probe(const char* caller, const Array& x, const Footprint& footprint) {
  if (footprint.heights) throw ArgumentError(concat(caller, ": takes no heights"));
  return {caller, x, footprint, false};
}

}  // namespace

Array minimum_filter(const Array& x, const Footprint& footprint) { return eroded({"minimum_filter", x, footprint}, x); }

Array maximum_filter(const Array& x, const Footprint& footprint) {
  return Probe("maximum_filter", x, footprint).extreme(x, false);
}

Array rank_filter(const Array& x, std::int64_t rank, const Footprint& footprint) {
  return ranking_probe("rank_filter", x, footprint).ranked(x, rank);
}

Array percentile_filter(const Array& x, double percentile, const Footprint& footprint) {
  if (!(std::abs(percentile) <= 100)) throw ArgumentError("percentile_filter: a percentile is from -100 to 100");
  const Probe probe = ranking_probe(percentile == 50 ? "median_filter" : "percentile_filter", x, footprint);
  const double rank = static_cast<double>(probe.count()) * (percentile < 0 ? percentile + 100 : percentile) / 100;
  return probe.ranked(x, std::min(static_cast<std::int64_t>(rank), probe.count() - 1));
}

Array grey_erosion(const Array& x, const Footprint& footprint) { return eroded({"grey_erosion", x, footprint}, x); }
Array grey_dilation(const Array& x, const Footprint& footprint) { return dilated({"grey_dilation", x, footprint}, x); }
Array grey_opening(const Array& x, const Footprint& footprint) { return opened({"grey_opening", x, footprint}, x); }
Array grey_closing(const Array& x, const Footprint& footprint) { return closed({"grey_closing", x, footprint}, x); }

Array morphological_gradient(const Array& x, const Footprint& footprint) {
  const Probe probe("morphological_gradient", x, footprint);
  return dilated(probe, x) - eroded(probe, x);
}

Array morphological_laplace(const Array& x, const Footprint& footprint) {
  const Probe probe("morphological_laplace", x, footprint);
  return (dilated(probe, x) - x) + (eroded(probe, x) - x);
}

Array white_tophat(const Array& x, const Footprint& footprint) {
  return excess(x, opened({"white_tophat", x, footprint}, x));
}
Array black_tophat(const Array& x, const Footprint& footprint) {
  return excess(closed({"black_tophat", x, footprint}, x), x);
}

}  // namespace treadle::ndimage
