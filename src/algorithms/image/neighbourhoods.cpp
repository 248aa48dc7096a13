#include "treadle/algorithms/image/neighbourhoods.hpp"

#include <algorithm>

#include "algorithms/image/neighbour_walk.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/function_key.hpp"
#include "primitives/ranks/keys.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {
namespace {

Value<> key_by_network(const NeighbourWalk& walk, const Value<UIndex>& corner, std::uint64_t rank) {
  Tuple keys = {primitives::key_of_item(walk.first(corner)[0])};
  walk.for_each_other(corner,
                      [&](const Operand&, const Tuple& item) { keys.push_back(primitives::key_of_item(item[0])); });
  primitives::sort_by_network(keys);
  return keys[rank];
}

// Each step halves the range of keys, and then narrows it to keys that occur.
Value<> key_by_bisection(const NeighbourWalk& walk, const Value<UIndex>& corner, const Value<std::uint32_t>& rank) {
  const Value<> first = primitives::key_of_item(walk.first(corner)[0]);
  const auto for_each_key = [&](const std::function<void(const Value<>&)>& visit) {
    visit(first);
    walk.for_each_other(corner, [&](const Operand&, const Tuple& item) { visit(primitives::key_of_item(item[0])); });
  };
  Var<> low(first);
  Var<> high(first);
  for_each_key([&](const Value<>& key) {
    low = minimum(low, key);
    high = maximum(high, key);
  });
  while_([&] { return low < high; },
         [&] {
           const Value<> middle = low + ((high - low) >> 1);
           Var<std::uint32_t> count(0);
           Var<> below(low.get());
           Var<> above(high.get());
           for_each_key([&](const Value<>& key) {
             count += cast<std::uint32_t>(key <= middle);
             below = select(key <= middle, maximum(below, key), below);
             above = select(key <= middle, above, minimum(above, key));
           });
           high = select(count > rank, below, high);
           low = select(count > rank, low, above);
         });
  return low.get();
}

}  // namespace

std::uint64_t NeighbourWalk::checked_count(std::string_view caller, const Source& items, const Neighbourhood& around) {
  primitives::check_unfiltered(caller, items);
  if (around.sides.empty() || around.sides.size() != around.strides.size() || around.offsets.empty())
    throw ArgumentError(concat(caller, ": a neighbourhood has offsets, and a stride for each of its sides"));
  std::uint64_t count = 1;
  std::uint64_t highest = std::ranges::max(around.offsets);
  for (std::size_t k = 0; k < around.sides.size(); ++k) {
    count *= around.sides[k];
    highest += (around.sides[k] - 1) * around.strides[k];
  }
  if (count != 0 && (items.count().on_device() || highest >= items.count().capacity()))
    throw ArgumentError(concat(caller, ": the neighbourhood reaches beyond the items"));
  return count;
}

void combine_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, const Monoid& op,
                        const Sink& sink, const std::optional<Buffer<>>& heights) {
  const TypedMonoid combine = op.typed("combine_neighbours", items.types());
  if (heights && (items.types() != std::vector{heights->type()} || heights->size() != neighbourhood.offsets.size()))
    throw ArgumentError("combine_neighbours: there must be a height of the items' type for each offset");
  const auto raised = [&](const Operand& number, const Tuple& item) {
    return heights ? Tuple{item[0] + heights->view().unchecked()[number]} : item;
  };
  NeighbourWalk walk("combine_neighbours", stream, items, neighbourhood, sink);
  walk.call().with(combine, heights);
  walk.launch([&](const Value<UIndex>& corner) {
    TupleVar total(raised(0, walk.first(corner)));
    walk.for_each_other(corner, [&](const Operand& number, const Tuple& item) {
      total.set(combine(total.get(), raised(number, item)));
    });
    return total.get();
  });
}

void rank_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, std::uint64_t rank,
                     const Sink& sink) {
  if (items.types().size() != 1 || rank >= neighbourhood.offsets.size())
    throw ArgumentError("rank_neighbours: the items must be single numbers, and the rank below their number");
  NeighbourWalk walk("rank_neighbours", stream, items, neighbourhood, sink);
  const Param wanted(static_cast<std::uint32_t>(rank));
  walk.is_unrolled() ? walk.call().with(rank) : walk.call().with(wanted);
  if (!walk.is_unrolled() && primitives::is_sequential(stream.device())) return rank_by_bits(walk, wanted);
  walk.launch([&](const Value<UIndex>& corner) {
    const Value<> key =
        walk.is_unrolled() ? key_by_network(walk, corner, rank) : key_by_bisection(walk, corner, wanted.get());
    return Tuple{primitives::item_of_key(key, items.types()[0])};
  });
}

}  // namespace treadle::image
