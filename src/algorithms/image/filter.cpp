#include <algorithm>
#include <cmath>

#include "algorithms/image/filter_job.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::image {
namespace {

struct AxisArguments {
  Param items, weights, centre;

  void add_to(KernelCall& call) const { call.with(items, weights, centre); }
};

/// A thread for each item, with a loop for each axis.
void filter_blocks(Stream& stream, const FilterJob& job, const std::vector<FilterAxis>& sides) {
  const auto axes = map_list(sides, [](const FilterAxis& axis) {
    return AxisArguments{Param::uindex(axis.items), Param::uindex(axis.weights), Param::uindex(axis.centre)};
  });
  const auto sum_around = [&] {
    std::vector<Value<UIndex>> own(axes.size());
    Value<UIndex> rest = global_index<UIndex>();
    for (std::size_t k = axes.size(); k-- > 0; rest = rest / axes[k].items.get()) own[k] = rest % axes[k].items.get();
    Var<> sum(job.zero());
    const std::function<void(std::size_t, const Neighbour&, const Value<UIndex>&)> walk =
        [&](std::size_t k, const Neighbour& outer, const Value<UIndex>& number) {
          if (k == axes.size()) {
            const Value<> item = select(outer.exists, job.item(outer.coordinate), job.constant.get());
            sum = job.add_term(sum, job.weight(number), item);
            return;
          }
          const auto& [items, weights, centre] = axes[k];
          for_(0, weights.get(),
               [&, side = items.get(), count = weights.get(), back = centre.get()](const Value<UIndex>& tap) {
                 const Neighbour found = neighbour_at(job.boundary, own[k] + tap, back, side);
                 walk(k + 1, {outer.coordinate * side + found.coordinate, outer.exists && found.exists},
                      number * count + tap);
               });
        };
    walk(0, {0, true}, 0);
    job.write(global_index<UIndex>(), sum.get());
  };
  KernelCall("correlate").with(job, axes).launch(stream, job.items.size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), sum_around);
  });
}

FilterJob make_job(const Target& target, const Buffer<>& items, const Filter& filter, const Sink& sink) {
  const DType type = items.type();
  const DType summed = filter.weights.type();
  if (type == DType::Bool || (summed != DType::F32 && summed != DType::F64)) {
    throw ArgumentError(
        concat("correlate: takes numbers, and weights of f32 or f64, not ", name_of(type), " and ", name_of(summed)));
  }
  if (!std::isnormal(filter.divisor)) throw ArgumentError("correlate: the divisor must be a normal number");
  const bool is_emulated = summed == DType::F64 && !target.has_f64 && !is_float(type);
  const auto number = [&](double value) {
    return Param(is_emulated ? Scalar(DType::U64, Scalar(value).bits) : Scalar(value).adapted(summed).value());
  };
  return {items,
          is_emulated ? filter.weights.reinterpret(DType::U64) : filter.weights,
          filter.boundary,
          number(filter.constant),
          filter.divisor == 1 ? std::nullopt : std::optional(number(filter.divisor)),
          filter.summation,
          filter.skips_zeros,
          sink.uncounted("correlate").writer("correlate", primitives::stand_in(items.size(), {type}), {type})};
}

}  // namespace

Neighbour neighbour_at(Boundary boundary, const Value<UIndex>& ahead, const Value<UIndex>& back,
                       const Value<UIndex>& side) {
  const Value<bool> inside = ahead >= back && ahead - back < side;
  const Value<UIndex> nearest = minimum(maximum(ahead, back) - back, side - 1);
  if (boundary == Boundary::Constant || boundary == Boundary::Nearest)
    return {nearest, boundary == Boundary::Nearest ? true : inside};
  Var<UIndex> coordinate(nearest);
  if_(!inside, [&] {
    const Value<UIndex> period =
        boundary == Boundary::Wrap ? side : maximum(2 * side - (boundary == Boundary::Mirror ? 2 : 0), 1);
    const Value<UIndex> phase =
        select(ahead >= back, (ahead - back) % period, period - 1 - (back - ahead - 1) % period);
    coordinate = select(phase < side, phase, period - phase - (boundary == Boundary::Reflect ? 1 : 0));
  });
  return {coordinate, true};
}

void correlate(Stream& stream, const Buffer<>& items, const Filter& filter, const Sink& sink) {
  const FilterJob job = make_job(stream.device().properties().target, items, filter, sink);
  std::vector<FilterAxis> axes;
  double count = 1;
  double weights = 1;
  for (const FilterAxis& axis : filter.axes) {
    if (axis.centre >= axis.weights)
      throw ArgumentError(concat("correlate: the centre ", axis.centre, " is not among ", axis.weights, " weights"));
    count *= static_cast<double>(axis.items);
    weights *= static_cast<double>(axis.weights);
    const bool merges = axis.weights == 1 && !axes.empty() && axes.back().weights == 1;
    if (merges) axes.back().items *= axis.items;
    if (!merges) axes.push_back(axis);
  }
  if (count != static_cast<double>(items.size()) || weights != static_cast<double>(filter.weights.size())) {
    throw ArgumentError("correlate: the axes do not have the sizes of the buffers");
  }
  const auto line = std::ranges::find(axes, filter.weights.size(), &FilterAxis::weights);
  const bool has_pairs = filter.summation == Summation::Symmetric || filter.summation == Summation::Antisymmetric;
  if ((has_pairs || filter.summation == Summation::LastFirst) && line == axes.end())
    throw ArgumentError("correlate: this summation is for weights along one axis");
  if (has_pairs && filter.weights.size() % 2 == 0)
    throw ArgumentError("correlate: this summation is for an odd number of weights");
  primitives::check_overlap("correlate", Source(items).reader(), job.writer, false);
  if (items.size() == 0) return;
  if (line == axes.end()) return filter_blocks(stream, job, axes);
  filter_lines(stream, job, *line, line + 1 == axes.end() ? 1 : axes.back().items);
}

}  // namespace treadle::image
