#include "array/schedule/horizontal_fusion.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/primitives/reduce.hpp"

namespace treadle::lazy {
namespace {

/// A reduction unrolls its source and keeps several partial results for each value, so a shared pass must stay small.
constexpr unsigned most_shared_weight = 400;
constexpr std::size_t most_shared_values = 8;

bool is_reduction(const Step& step, const Slots& slots) {
  return step.stage && slots.operation(step.stage).as<Reduction>() != nullptr;
}

bool reads(const FusedProgram& program, Slot slot) {
  const auto loads_it = [&](const Instruction& load) { return load.op == Instruction::Op::Load && load.slot == slot; };
  return program.space.count == slot || std::ranges::any_of(program.instructions, loads_it);
}

bool depends_on(const Step& later, const Step& earlier) {
  const auto is_read = [&](Slot slot) {
    return slot && (reads(later.sources[0], slot) || reads(later.sink.value(), slot));
  };
  return is_read(earlier.count) || std::ranges::any_of(earlier.results, is_read);
}

bool can_share(const Step& first, const Step& other, const Slots& slots) {
  const auto axes_of = [&](const Step& step) { return slots.operation(step.stage).as<Reduction>()->axis.shape; };
  if (!is_reduction(first, slots) || axes_of(first) != axes_of(other)) return false;
  // A failure spoils all that its launch writes.
  if (slots[first.stage].may_fail || slots[other.stage].may_fail) return false;
  const FusedProgram& own = first.sources[0];
  const auto is_shared = [&](const Instruction& load) {
    return load.op == Instruction::Op::Load && reads(other.sources[0], load.slot);
  };
  return own.space.extent == other.sources[0].space.extent && own.space.count == other.sources[0].space.count &&
         std::ranges::any_of(own.instructions, is_shared);
}

/// Whether a kernel holds them all, were nothing but one buffer shared.
bool fit_together(std::span<const Step> group, const Step& other, const Target& target) {
  unsigned weight = 0;
  std::size_t bindings = 3;
  std::size_t values = 0;
  const auto add = [&](const Step& step) {
    weight += step.sources[0].weight;
    values += step.sources[0].results.size();
    bindings += step.sources[0].buffers - 1 + step.sink.value().buffers + step.sources[0].results.size();
  };
  std::ranges::for_each(group, add);
  add(other);
  return weight <= most_shared_weight && values <= most_shared_values && bindings <= target.binding.max_bindings;
}

}  // namespace

void fuse_horizontally(Schedule& steps, const Slots& slots, const Target& target) {
  for (std::size_t later = 1; later < steps.size(); ++later) {
    if (!is_reduction(steps[later], slots)) continue;
    std::size_t end = later;
    for (std::size_t first = later; first-- > 0;) {
      if (depends_on(steps[later], steps[first])) break;
      if (steps[first].joins_previous) continue;
      if (can_share(steps[first], steps[later], slots) &&
          fit_together(std::span(steps).subspan(first, end - first), steps[later], target)) {
        steps[later].joins_previous = true;
        const auto at = [&](std::size_t k) { return steps.begin() + static_cast<std::ptrdiff_t>(k); };
        std::rotate(at(end), at(later), at(later + 1));
        break;
      }
      end = first;
    }
  }
}

void reduce_together(Stream& stream, const std::vector<FusedReduction>& reductions) {
  const auto ops = map_list(
      reductions, [](const FusedReduction& own) { return own.reduction->op.typed("reduce", own.source.types()); });
  std::vector<Scalar> identity;
  for (const TypedMonoid& op : ops) identity = joined(std::move(identity), op.identity);
  // Gives what `part` makes of each sibling's share of a tuple, given its number and where that share starts.
  const auto each = [&](const std::function<Tuple(std::size_t, std::size_t)>& part) {
    Tuple all;
    for (std::size_t k = 0, first = 0; k < ops.size(); first += ops[k++].identity.size())
      all = joined(std::move(all), part(k, first));
    return all;
  };
  const auto share = [&](const Tuple& all, std::size_t k, std::size_t first) {
    return sublist(all, first, ops[k].identity.size());
  };
  const Source source = Source::generate(reductions[0].source.count(), [&](const Value<>& index) {
    return each([&](std::size_t k, std::size_t) {
      return share(primitives::masked_reader(reductions[k].source, ops[k])({index}), k, 0);
    });
  });
  Monoid op(identity, [&](const Tuple& both) {
    return each([&](std::size_t k, std::size_t first) {
      return ops[k](share(both, k, first), share(both, k, identity.size() + first));
    });
  });
  if (std::ranges::all_of(ops, &TypedMonoid::commutes)) op = op.commutative();
  const Sink sink = [&](const SinkItem& item) {
    each([&](std::size_t k, std::size_t first) {
      const Tuple result = share(item.result, k, first);
      const Function writer =
          reductions[k].sink.writer("reduce", primitives::stand_in(1, types_of(result)), types_of(result));
      return writer(joined({item.rank, item.rank}, joined(result, result)));
    });
  };
  if (reductions[0].reduction->axis.is_one_line()) return reduce(stream, source, sink, op);
  reduce_along(stream, source, reductions[0].reduction->axis, sink, op);
}

}  // namespace treadle::lazy
