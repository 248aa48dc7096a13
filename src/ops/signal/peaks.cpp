#include "treadle/ops/peaks.hpp"

#include <cmath>

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/algorithms/signal/peaks.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::signal {
namespace {

using Positions = Buffer<std::int64_t>;

Array peak_samples(std::string_view caller, const Array& x) {
  if (x.dtype().is_complex) throw TypeError(concat(caller, ": the signal must be real"));
  if (x.ndim() != 1)
    throw ArgumentError(concat(caller, ": the signal has one axis, not the shape ", shape_text(x.shape())));
  return astype(x, x.place().default_float());
}

/// As int64, with their number on the host.
Array peak_positions(std::string_view caller, const Array& peaks) {
  if (peaks.size() != 0 && !can_cast(peaks.dtype(), int64)) throw TypeError(concat(caller, ": positions are integers"));
  if (peaks.ndim() != 1) throw ArgumentError(concat(caller, ": positions have one axis"));
  return astype(peaks, int64);
}

/// A number of samples, or 2^48 if it is more.
std::uint64_t whole_samples(double count) {
  return static_cast<std::uint64_t>(std::min(std::ceil(count), static_cast<double>(Array::most_items)));
}

Array far_enough_apart(const Array& peaks, const Array& heights, double distance) {
  const auto work = [apart = whole_samples(distance)](Stream& stream, const StageData& data) {
    thin_peaks(stream, Positions(data.inputs[0]), data.inputs[1], apart, Buffer<bool>(data.outputs[0]));
  };
  return run_stage({.name = "thin_peaks",
                    .inputs = {peaks, heights},
                    .outputs = {{peaks.shape(), bool_}},
                    .work = work,
                    .passes = 8})[0];
}

/// The peaks that are left, and their properties.
class PeakFilter {
 public:
  // Each sample is at first a candidate for the right edge of a peak's plateau.
  explicit PeakFilter(const Array& x) : x_(x) {
    const Array right = ops::numbered(x.size(), x.size() >> 31 == 0 ? int32 : int64, x.place());
    const Array left = cummax(where(x != at(maximum(right - 1, 0)), right, 0));
    mask_ = at(right + 1) < x && at(maximum(left - 1, 0)) < x;
    left_ = astype(left, int64);
    right_ = astype(right, int64);
    peaks_.positions = (left_ + right_) >> 1;
  }

  Array at(const Array& positions) const { return at_positions(x_, positions); }
  const Array& positions() const { return peaks_.positions; }
  const Array& left_edges() const { return left_; }
  const Array& right_edges() const { return right_; }
  const Array& property(std::size_t from_last) const {
    return (peaks_.properties.end() - 1 - static_cast<std::ptrdiff_t>(from_last))->second;
  }

  void note(std::initializer_list<const char*> names, std::span<const Array> values) {
    for (std::size_t k = 0; k < values.size(); ++k) peaks_.properties.emplace_back(names.begin()[k], values[k]);
  }

  void require(const Array& condition) { mask_ = mask_ ? *mask_ && condition : condition; }

  void require(const PeakBounds& bounds, const Array& least, const Array& most) {
    const auto at_peaks = [&](const Array& bound) {
      if (bound.ndim() != 0 && bound.size() != x_.size())
        throw ArgumentError(concat("find_peaks: ", bound.size(), " bounds for ", x_.size(), " samples"));
      return bound.ndim() == 0 ? bound : at_positions(bound, positions());
    };
    if (bounds.least) require(least >= at_peaks(*bounds.least));
    if (bounds.most) require(most <= at_peaks(*bounds.most));
  }

  /// Drops those that failed a requirement.
  const Peaks& selected() {
    if (!mask_) return peaks_;
    peaks_.positions = where_true(peaks_.positions, *mask_);
    for (auto& [name, values] : peaks_.properties) values = where_true(values, *mask_);
    mask_.reset();
    return peaks_;
  }

 private:
  Array x_;
  Array left_;
  Array right_;
  Peaks peaks_;
  std::optional<Array> mask_;
};

}  // namespace

Peaks find_peaks(const Array& x, const PeakConditions& conditions) {
  if (conditions.distance && !(*conditions.distance >= 1))
    throw ArgumentError("find_peaks: distance must be at least 1");
  const Array samples = peak_samples("find_peaks", x);
  PeakFilter filter(samples);
  if (conditions.plateau_size) {
    const Array sizes = filter.right_edges() - filter.left_edges() + 1;
    filter.note({"plateau_sizes", "left_edges", "right_edges"},
                std::array{sizes, filter.left_edges(), filter.right_edges()});
    filter.require(*conditions.plateau_size, sizes, sizes);
  }
  if (conditions.height) {
    filter.note({"peak_heights"}, std::array{samples});
    filter.require(*conditions.height, samples, samples);
  }
  if (conditions.threshold) {
    const Array left = samples - filter.at(maximum(filter.positions() - 1, 0));
    const Array right = samples - filter.at(filter.positions() + 1);
    filter.note({"left_thresholds", "right_thresholds"}, std::array{left, right});
    filter.require(*conditions.threshold, minimum(left, right), maximum(left, right));
  }
  if (conditions.distance) {
    const Array peaks = filter.selected().positions;
    filter.require(far_enough_apart(peaks, filter.at(peaks), *conditions.distance));
  }
  if (conditions.prominence || conditions.width) {
    filter.note({"prominences", "left_bases", "right_bases"},
                peak_prominences(samples, filter.selected().positions, conditions.window));
    if (conditions.prominence) filter.require(*conditions.prominence, filter.property(2), filter.property(2));
  }
  if (conditions.width) {
    const Array peaks = filter.selected().positions;
    const auto widths = peak_widths(samples, peaks, conditions.relative_height,
                                    {filter.property(2), filter.property(1), filter.property(0)});
    filter.note({"widths", "width_heights", "left_ips", "right_ips"}, widths);
    filter.require(*conditions.width, widths[0], widths[0]);
  }
  return filter.selected();
}

std::array<Array, 3> peak_prominences(const Array& x, const Array& peaks, std::optional<double> window) {
  if (window && !(*window > 1)) throw ArgumentError("peak_prominences: wlen must be above 1");
  const Array samples = peak_samples("peak_prominences", x);
  const Array positions = peak_positions("peak_prominences", peaks);
  const auto work = [reach = window ? whole_samples(*window) / 2 : ~0ULL](Stream& stream, const StageData& data) {
    find_prominences(stream, data.inputs[0], Positions(data.inputs[1]), reach,
                     {data.outputs[0], Positions(data.outputs[1]), Positions(data.outputs[2])});
  };
  const Shape& shape = positions.shape();
  const std::vector<Array> found = run_stage({.name = "peak_prominences",
                                              .inputs = {samples, positions},
                                              .outputs = {{shape, samples.dtype()}, {shape, int64}, {shape, int64}},
                                              .work = work,
                                              .may_fail = true,
                                              .passes = 8});
  return {found[0], found[1], found[2]};
}

std::array<Array, 4> peak_widths(const Array& x, const Array& peaks, double relative_height,
                                 const std::array<Array, 3>& prominences) {
  if (!(relative_height >= 0)) throw ArgumentError("peak_widths: rel_height must not be negative");
  const Array samples = peak_samples("peak_widths", x);
  const Array positions = peak_positions("peak_widths", peaks);
  const Shape& shape = positions.shape();
  for (const Array& measure : prominences) {
    if (measure.shape() != shape) throw ArgumentError("peak_widths: prominence_data must have the shape of the peaks");
  }
  const Array levels = at_positions(samples, positions) - astype(prominences[0], samples.dtype()) * relative_height;
  const auto work = [](Stream& stream, const StageData& data) {
    find_crossings(stream, data.inputs[0], Positions(data.inputs[1]), data.inputs[2], Positions(data.inputs[3]),
                   Positions(data.inputs[4]), data.outputs[0], data.outputs[1]);
  };
  const std::vector<Array> ends =
      run_stage({.name = "peak_widths",
                 .inputs = {samples, positions, levels, peak_positions("peak_widths", prominences[1]),
                            peak_positions("peak_widths", prominences[2])},
                 .outputs = {{shape, samples.dtype()}, {shape, samples.dtype()}},
                 .work = work,
                 .may_fail = true,
                 .passes = 8});
  return {ends[1] - ends[0], levels, ends[0], ends[1]};
}

}  // namespace treadle::signal
