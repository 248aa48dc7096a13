#include <cmath>

#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/elementwise/spans.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sets.hpp"
#include "treadle/primitives/histogram.hpp"

namespace treadle {
namespace {

using MakeBins = std::function<Bins(const Device& device, const StageData& data)>;

Array count_in_bins(const char* caller, const Array& x, const std::optional<Array>& weights, std::int64_t count,
                    std::vector<Array> inputs, const MakeBins& make_bins) {
  if (weights && weights->shape() != x.shape()) {
    throw ArgumentError(concat(caller, ": weights of the shape ", shape_text(weights->shape()), " for items of ",
                               shape_text(x.shape())));
  }
  if (weights && weights->dtype().is_complex) {
    const auto part = [&](const Array& own) { return count_in_bins(caller, x, own, count, inputs, make_bins); };
    return make_complex(part(real(*weights)), part(imag(*weights)));
  }
  if (count > 1LL << 31) throw ArgumentError(concat(caller, ": ", count, " bins are more than 2^31"));
  const auto work = [make_bins](Stream& stream, const StageData& data) {
    const Bins bins = make_bins(stream.device(), data);
    if (data.sources.size() == 1) return histogram(stream, data.sources[0], bins, data.outputs[0]);
    weighted_histogram(stream, data.sources[0], data.sources[1], bins, data.outputs[0]);
  };
  Stage stage = {.name = caller,
                 .sources = {{x}},
                 .inputs = std::move(inputs),
                 .outputs = {{{count}, weights ? weights->dtype() : int64}},
                 .work = work,
                 .takes_filter = !weights,
                 .source_copies = 64,
                 .own_bindings = 4,
                 .passes = 2,
                 .is_bounded = true};
  stage.may_fail = !stage.inputs.empty();
  if (weights) stage.sources.push_back({*weights});
  return run_stage(std::move(stage))[0];
}

/// The least and greatest items, as a type that the host reads. There is at least one.
template <class T>
std::pair<T, T> extremes_of(const Array& x, ItemType type) {
  const Array least = astype(min(x), type);
  const Array most = astype(max(x), type);
  eval(least, most);
  const auto number = [&](const Array& value) {
    return type == float32 ? static_cast<T>(value.item<float>()) : value.item<T>();
  };
  return {number(least), number(most)};
}

std::pair<double, double> outer_edges(const Array& x, const std::optional<std::vector<double>>& range) {
  if (range && range->size() != 2)
    throw ArgumentError(concat("histogram: a range is two numbers, not ", range->size()));
  auto ends = range ? std::pair(range->front(), range->back()) : std::pair(0.0, 1.0);
  if (!range && x.size() != 0) ends = extremes_of<double>(x, x.place().default_float());
  const auto [low, high] = ends;
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    throw ArgumentError(
        concat("histogram: the range [", Scalar(low).text(), ", ", Scalar(high).text(), "] must be finite and ascend"));
  }
  return low == high ? std::pair(low - 0.5, high + 0.5) : ends;
}

Histogram uneven_histogram(const Array& x, const Array& edges, const std::optional<Array>& weights) {
  if (edges.ndim() != 1 || edges.size() < 2) {
    throw ArgumentError(
        concat("histogram: edges have one axis of at least 2, not the shape ", shape_text(edges.shape())));
  }
  const ItemType type = result_type(x, edges);
  const MakeBins bins = [](const Device&, const StageData& data) { return Bins::between(data.inputs[0]); };
  return {count_in_bins("histogram", astype(x, type), weights, edges.size() - 1, {astype(edges, type)}, bins), edges};
}

Histogram even_histogram(const Array& x, std::int64_t count, const std::optional<std::vector<double>>& range,
                         const std::optional<Array>& weights) {
  if (count < 1) throw ArgumentError(concat("histogram: the number of bins must be positive, not ", count));
  const ItemType type = ops::is_inexact(x.dtype()) ? x.dtype() : x.place().default_float();
  const auto ends = outer_edges(x, range);
  const Array edges = linspace(ends.first, ends.second, count + 1, true, type, x.place());
  // Even bins are found from their width, and a search of the edges needs none.
  if (type == float64 && std::isinf(ends.second - ends.first)) return uneven_histogram(x, edges, weights);
  const MakeBins bins = [=](const Device& device, const StageData&) {
    return Bins::even(device, type.part, count, ends.first, ends.second);
  };
  return {count_in_bins("histogram", astype(x, type), weights, count, {}, bins), edges};
}

/// Each count's share of the total, over its bin's width.
Array density_of(const Histogram& histogram) {
  const ItemType exact = histogram.counts.place().default_float();
  const Array counts = astype(histogram.counts, {exact.part, histogram.counts.dtype().is_complex});
  return ops::Difference::of_neighbors(histogram.edges, 0, exact).divide_into(counts / sum(counts));
}

}  // namespace

Array bincount(const Array& x, const std::optional<Array>& weights, std::int64_t least_length) {
  if (ops::is_inexact(x.dtype())) throw TypeError(concat("bincount: takes integers, not ", x.dtype().name()));
  if (x.ndim() != 1) throw ArgumentError(concat("bincount: takes one axis, not ", x.ndim()));
  if (weights && weights->dtype().is_complex) throw TypeError("bincount: the weights must be real");
  if (least_length < 0) throw ArgumentError("bincount: minlength must not be negative");
  std::int64_t count = least_length;
  if (x.size() != 0) {
    const auto [least, most] = extremes_of<std::int64_t>(x, int64);
    if (least < 0 || most < 0 || most >= 1LL << 31) {
      throw ArgumentError(
          concat("bincount: the items are from ", least, " to ", most, ", and must be from 0 to below 2^31"));
    }
    count = std::max(count, most + 1);
  }
  const auto wide = weights ? std::optional(astype(*weights, x.place().default_float())) : std::nullopt;
  return count_in_bins("bincount", x, wide, count, {},
                       [count](const Device&, const StageData&) { return Bins::integers(count); });
}

Histogram histogram(const Array& x, const Array& bins, const std::optional<std::vector<double>>& range,
                    const std::optional<Array>& weights, bool density) {
  if (x.dtype().is_complex || bins.dtype().is_complex) throw TypeError("histogram: takes real numbers");
  if (bins.ndim() == 0 && !is_integer(bins.dtype().part))
    throw TypeError("histogram: bins is an integer or an array of edges");
  const Array items = x.dtype() == bool_ ? astype(x, uint8) : ops::as_strong(x, bins.place());
  Histogram result = bins.ndim() == 0 ? even_histogram(items, astype(bins, int64).item<std::int64_t>(), range, weights)
                                      : uneven_histogram(items, bins, weights);
  if (density) result.counts = density_of(result);
  return result;
}

}  // namespace treadle
