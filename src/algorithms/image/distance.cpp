// The first minimiser never moves back as the coordinate grows. So the coordinates are solved coarse to fine, and each
// searches only between the answers of its two coarser neighbours. Unlike a stack of parabolas, this gives every item a
// thread.
#include "primitives/common/divisor.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/algorithms/image/regions.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {
namespace {

/// Each level has so many times the coordinates of the one before. More would save launches, and lengthen searches.
constexpr std::uint64_t refinement = 8;

/// Goes outwards from the coordinate, and stops where the distance alone costs more than the best so far.
/// Gives the coordinate and its cost.
Tuple search_outwards(const Value<UIndex>& own, const Value<UIndex>& low, const Value<UIndex>& high,
                      const Value<>& spacing, unsigned together,
                      const std::function<Value<>(const Value<UIndex>&)>& cost_at) {
  const auto squared_distance = [&](const Value<UIndex>& to) {
    const Value<> distance = cast(cast<std::int32_t>(to) - cast<std::int32_t>(own), spacing.type()) * spacing;
    return distance * distance;
  };
  const Value<UIndex> start = minimum(maximum(own, low), high);
  Var<UIndex> nearest(start);
  Var<> least(cost_at(start) + squared_distance(start));
  for (const bool goes_back : {true, false}) {
    const Value<UIndex> end = goes_back ? low : high;
    Var<UIndex> at(start);
    while_([&] { return at != end && squared_distance(at) <= least; },
           [&] {
             for (unsigned k = 0; k < together; ++k) {
               at = goes_back ? at - cast<UIndex>(at != end) : at + cast<UIndex>(at != end);
               const Value<> cost = cost_at(at) + squared_distance(at);
               const Value<bool> is_better = goes_back ? cost <= least : cost < least;
               nearest = select(is_better, at, nearest);
               least = select(is_better, cost, least);
             }
           });
  }
  return {cast<std::uint32_t>(nearest), least.get()};
}

}  // namespace

void nearest_along(Stream& stream, const Buffer<>& costs, std::uint64_t length, std::uint64_t inner, double spacing,
                   const Buffer<std::uint32_t>& nearest, const Buffer<>& least) {
  if (costs.size() == 0) return;
  if ((costs.type() != DType::F32 && costs.type() != DType::F64) || length == 0 || length >> 31 != 0 || inner == 0 ||
      costs.size() % (length * inner) != 0 || nearest.size() != costs.size() || least.size() != costs.size() ||
      least.type() != costs.type()) {
    throw ArgumentError(
        "nearest_along: the costs must be f32 or f64, in whole lines of under 2^31, with a result each");
  }
  const Param side = Param::uindex(length);
  const primitives::Divisor columns(inner, costs.size());
  const Param unit(Scalar(spacing).adapted(costs.type()).value());
  // A GPU's thread would otherwise wait for each load before it knew whether to make the next.
  constexpr primitives::DevicePolicy<unsigned> loads_together = {.parallel = 4, .sequential = 1};
  const unsigned together = loads_together.on(stream.device());
  std::uint64_t coarsest = 1;
  while (coarsest * refinement < length) coarsest *= refinement;
  for (std::uint64_t apart = coarsest; apart > 0; apart /= refinement) {
    const Param step = Param::uindex(apart);
    const primitives::Divisor each(ceil_div(length, apart), costs.size());
    const Param is_first(std::uint32_t{apart == coarsest ? 1U : 0U});
    KernelCall call("nearest_along");
    call.with(costs, nearest, least, side, columns, unit, step, each, is_first, together);
    call.launch(stream, costs.size() / length * ceil_div(length, apart), {}, [&] {
      const primitives::Divisor::Parts across = columns.divide(global_index<UIndex>());
      const primitives::Divisor::Parts along = each.divide(across.quotient);
      const Value<UIndex> number = along.remainder;
      const Value<UIndex> line = along.quotient * side.get() * columns.get() + across.remainder;
      const auto position = [&](const Value<UIndex>& coordinate) { return line + coordinate * columns.get(); };
      const InOut<std::uint32_t> answers = nearest.view().unchecked();
      if_(global_index<UIndex>() < extent<UIndex>() && (is_first.get() != 0 || number % refinement != 0), [&] {
        Var<UIndex> low(0);
        Var<UIndex> high(side.get() - 1);
        if_(is_first.get() == 0, [&] {
          const Value<UIndex> before = number / refinement * refinement;
          low = cast<UIndex>(answers[position(before * step.get())]);
          if_(before + refinement < each.get(),
              [&] { high = cast<UIndex>(answers[position((before + refinement) * step.get())]); });
        });
        // Rounding may swap two answers that nearly tie.
        const Tuple found =
            search_outwards(number * step.get(), minimum(low, high), maximum(low, high), unit.get(), together,
                            [&](const Value<UIndex>& at) { return costs.view().unchecked()[position(at)]; });
        answers.store(position(number * step.get()), found[0]);
        least.view().unchecked().store(position(number * step.get()), found[1]);
      });
    });
  }
}

}  // namespace treadle::image
