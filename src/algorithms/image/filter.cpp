#include <algorithm>

#include "algorithms/image/filter_job.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/readers.hpp"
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
    return AxisArguments{Param::index(axis.items), Param::index(axis.weights), Param::index(axis.centre)};
  });
  const auto sum_around = [&] {
    std::vector<Value<Index>> own(axes.size());
    Value<Index> rest = global_index();
    for (std::size_t k = axes.size(); k-- > 0; rest = rest / axes[k].items.get()) own[k] = rest % axes[k].items.get();
    Var<> sum(job.zero());
    const std::function<void(std::size_t, const Neighbour&, const Value<Index>&)> walk =
        [&](std::size_t k, const Neighbour& outer, const Value<Index>& number) {
          if (k == axes.size()) {
            const Value<> weight = job.weight(number);
            sum =
                select(weight == 0, sum,
                       multiply_add(weight, select(outer.exists, job.item(outer.coordinate), job.constant.get()), sum));
            return;
          }
          const auto& [items, weights, centre] = axes[k];
          for_(0, weights.get(),
               [&, side = items.get(), count = weights.get(), back = centre.get()](const Value<Index>& tap) {
                 const Neighbour found = neighbour_at(job.boundary, own[k] + tap, back, side);
                 walk(k + 1, {outer.coordinate * side + found.coordinate, outer.exists && found.exists},
                      number * count + tap);
               });
        };
    walk(0, {0, true}, 0);
    job.write(global_index(), sum.get());
  };
  KernelCall("correlate").with(job, axes).launch(stream, job.items.size(), {}, [&] {
    if_(global_index() < extent(), sum_around);
  });
}

}  // namespace

Neighbour neighbour_at(Boundary boundary, const Value<Index>& ahead, const Value<Index>& back,
                       const Value<Index>& side) {
  const Value<bool> inside = ahead >= back && ahead - back < side;
  const Value<Index> nearest = minimum(maximum(ahead, back) - back, side - 1);
  if (boundary == Boundary::Constant || boundary == Boundary::Nearest)
    return {nearest, boundary == Boundary::Nearest ? true : inside};
  Var<Index> coordinate(nearest);
  if_(!inside, [&] {
    const Value<Index> period =
        boundary == Boundary::Wrap ? side : maximum(2 * side - (boundary == Boundary::Mirror ? 2 : 0), 1);
    const Value<Index> phase = select(ahead >= back, (ahead - back) % period, period - 1 - (back - ahead - 1) % period);
    coordinate = select(phase < side, phase, period - phase - (boundary == Boundary::Reflect ? 1 : 0));
  });
  return {coordinate, true};
}

void correlate(Stream& stream, const Buffer<>& items, const Filter& filter, const Sink& sink) {
  const DType type = items.type();
  if ((type != DType::F32 && type != DType::F64) || filter.weights.type() != type) {
    throw ArgumentError(
        concat("correlate: takes f32 or f64 throughout, not ", name_of(type), " and ", name_of(filter.weights.type())));
  }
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
  const FilterJob job = {
      items, filter.weights, filter.boundary, Param(Scalar(filter.constant).adapted(type).value_or(Scalar())),
      sink.uncounted("correlate").writer("correlate", primitives::stand_in(items.size(), {type}), {type})};
  primitives::check_overlap("correlate", Source(items).reader(), job.writer, false);
  if (items.size() == 0) return;
  const auto line = std::ranges::find(axes, filter.weights.size(), &FilterAxis::weights);
  if (line == axes.end()) return filter_blocks(stream, job, axes);
  filter_lines(stream, job, *line, line + 1 == axes.end() ? 1 : axes.back().items);
}

}  // namespace treadle::image
