#include "treadle/algorithms/image/spline.hpp"

#include <algorithm>

#include "algorithms/image/filter_job.hpp"
#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::image {
namespace {

/// No spline reaches this far, so a coordinate further beyond an end may be clamped.
constexpr unsigned spline_margin = 8;
/// With more terms than this, the outer axes become loops.
constexpr unsigned most_unrolled_terms = 64;

/// The B-splines of an order at a fraction of the way between two knots, by de Boor's recurrence.
Tuple spline_weights(unsigned order, const Value<>& fraction) {
  Tuple weights = {cast(1, fraction.type())};
  for (unsigned degree = 1; degree <= order; ++degree) {
    weights = make_list(degree + 1, [&](unsigned k) -> Value<> {
      if (k == 0) return weights[0] * (1 - fraction) * (1.0 / degree);
      const Value<> rising = weights[k - 1] * (fraction + (degree - k));
      return (k == degree ? rising : rising + weights[k] * ((k + 1) - fraction)) * (1.0 / degree);
    });
  }
  // SciPy rounds so, which decides where the mean of two integers goes.
  if (order == 1) weights[1] = 1 - weights[0];
  return weights;
}

/// Brings a coordinate beyond the ends back to within one item of them. The direction of a fold decides ties between
/// nearest items, and is SciPy's.
Value<> folded(const Spline& spline, const Value<>& at, const Value<>& side) {
  const auto cycled = [&](const Value<>& period) { return at - period * trunc(at / period); };
  if (spline.boundary == Boundary::Wrap) {
    const Value<> period = spline.extends_grid ? side : side - 1;
    return select(at < 0, cycled(period) + period, cycled(period));
  }
  const bool mirrors = spline.boundary == Boundary::Mirror;
  const Value<> period = mirrors ? 2 * side - 2 : 2 * side;
  const Value<> phase = cycled(period);
  const Value<> turned = mirrors ? -phase : -phase - 1;
  return select(at < 0, select(mirrors ? phase <= 1 - side : phase < -side, phase + period, turned),
                select(phase >= side, period + turned, phase));
}

/// The coefficients along one axis that bear on a point.
struct SplineTaps {
  std::vector<Neighbour> items;
  Tuple weights;
  Value<bool> is_defined;
};

SplineTaps taps_at(const Spline& spline, unsigned order, const Value<UIndex>& items, const Value<>& coordinate,
                   DType type) {
  const Value<> side = cast(items, coordinate.type());
  const Value<bool> is_inside = coordinate >= 0 && coordinate <= side - 1;
  Var<> moved(coordinate);
  if (spline.boundary != Boundary::Constant && spline.boundary != Boundary::Nearest)
    if_(!is_inside, [&] { moved = select(items == 1, 0, folded(spline, coordinate, side)); });
  const bool ends = !spline.extends_grid && spline.boundary == Boundary::Constant;
  const bool cycles = !spline.extends_grid && spline.boundary == Boundary::Wrap;
  // A NaN fails the first test. Where the spline ends, a point beyond is not used.
  const Value<> clamped =
      select(moved >= -1.0 * spline_margin, select(moved <= side + spline_margin, moved, side + spline_margin),
             -1.0 * spline_margin);
  const Value<> at = ends ? select(is_inside, coordinate, 0) : clamped;
  const Value<> centred = order % 2 == 1 ? at : at + 0.5;
  const Value<UIndex> first = cast<UIndex>(floor(centred) + spline_margin);
  const Value<bool> is_defined = ends ? is_inside : !isnan(moved);
  const unsigned back = spline_margin + order / 2;
  SplineTaps taps = {{}, spline_weights(order, cast(centred - floor(centred), type)), is_defined};
  // Most points are far from the ends, and take one test for all their taps.
  const Value<bool> is_inner = first >= back && first + order < items + back;
  TupleVar found(make_list(order + 1, [&](unsigned k) -> Value<> { return select(is_inner, first + k - back, 0); }));
  if_(!is_inner && is_defined, [&] {
    const Boundary boundary = ends || cycles ? Boundary::Mirror : spline.boundary;
    found.set(make_list(
        order + 1, [&](unsigned k) -> Value<> { return neighbour_at(boundary, first + k, back, items).coordinate; }));
  });
  const bool has_gaps = spline.extends_grid && spline.boundary == Boundary::Constant;
  for (unsigned k = 0; k <= order; ++k)
    taps.items.push_back({found.get()[k], has_gaps ? first + k - back < items : Value<bool>(true)});
  return taps;
}

Value<> spline_value(const Spline& spline, const std::vector<Param>& sides, const Tuple& point,
                     const Value<>& constant) {
  const std::vector<SplineTaps> taps = make_list(sides.size(), [&](unsigned k) {
    return taps_at(spline, spline.axes[k].order, sides[k].get(), point[k], constant.type());
  });
  Var<> sum(cast(0, constant.type()));
  const std::function<void(std::size_t, const Neighbour&, const Tuple&)> add_terms = [&](std::size_t axis,
                                                                                         const Neighbour& outer,
                                                                                         const Tuple& weights) {
    if (axis == taps.size()) {
      const Value<> coefficient = cast(spline.coefficients.view().unchecked()[outer.coordinate], constant.type());
      Value<> term = select(outer.exists, coefficient, constant);
      for (const Value<>& weight : weights) term = term * weight;
      sum += term;
      return;
    }
    const SplineTaps& own = taps[axis];
    const auto descend = [&](const Tuple& tap) {
      add_terms(axis + 1, {outer.coordinate * sides[axis].get() + tap[0], outer.exists && tap[1]},
                own.weights.size() == 1 ? weights : joined(weights, {tap[2]}));
    };
    const auto tap = [&](std::size_t k) { return Tuple{own.items[k].coordinate, own.items[k].exists, own.weights[k]}; };
    double terms = 1;
    for (std::size_t later = axis; later < taps.size(); ++later) terms *= spline.axes[later].order + 1;
    if (terms <= most_unrolled_terms) {
      for (std::size_t k = 0; k < own.items.size(); ++k) descend(tap(k));
      return;
    }
    for_({0, own.items.size(), 1, Unroll::Never}, [&](const Value<>& number) {
      Tuple chosen = tap(0);
      for (unsigned k = 1; k < own.items.size(); ++k) chosen = select(number == k, tap(k), chosen);
      descend(chosen);
    });
  };
  add_terms(0, {0, true}, {});
  Value<bool> is_defined = true;
  for (const SplineTaps& own : taps) is_defined = is_defined && own.is_defined;
  return select(is_defined, sum, constant);
}

}  // namespace

void sample_spline(Stream& stream, const Spline& spline, const Source& points, DType type, const Sink& sink) {
  primitives::check_unfiltered("sample_spline", points);
  std::uint64_t size = 1;
  KernelCall call("sample_spline");
  for (const Spline::Axis& axis : spline.axes) {
    if (axis.order > Spline::highest_order) throw ArgumentError("sample_spline: an order is from 0 to 5");
    size *= axis.items;
    call.with(axis.order);
  }
  const auto is_wide_float = [](DType own) { return own == DType::F32 || own == DType::F64; };
  if (size == 0 || size != spline.coefficients.size() || points.types().size() != spline.axes.size() ||
      !std::ranges::all_of(joined(points.types(), {type}), is_wide_float)) {
    throw ArgumentError("sample_spline: needs a coefficient for each item, and an f32 or f64 coordinate for each axis");
  }
  const Function& read = points.reader();
  const Function write = sink.uncounted("sample_spline")
                             .writer("sample_spline", primitives::stand_in(points.count().capacity(), {type}), {type});
  primitives::check_overlap("sample_spline", Source(spline.coefficients).reader(), write, false);
  const auto sides = map_list(spline.axes, [](const Spline::Axis& axis) { return Param::uindex(axis.items); });
  const Param constant(Scalar(spline.constant).adapted(type).value());
  call.with(spline.coefficients, spline.boundary, spline.extends_grid, sides, constant)
      .streaming(read)
      .streaming(write);
  call.launch(stream, points.count(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] {
      const Value<> value = spline_value(spline, sides, read({global_index<UIndex>()}), constant.get());
      write({global_index<UIndex>(), global_index<UIndex>(), value, value});
    });
  });
}

}  // namespace treadle::image
