// Ranks in large neighbourhoods, on the CPU. Bisection takes a different number of steps for each result, so vectors
// cannot be made of it. This finds the keys a bit at a time from the highest, by counting the neighbours below a
// candidate. The neighbours are the outer loop, so that the inner one is over consecutive results.
#include "algorithms/image/neighbour_walk.hpp"
#include "primitives/ranks/keys.hpp"

namespace treadle::image {
namespace {

void rank_piece(const NeighbourWalk& walk, const Value<UIndex>& start, const Value<UIndex>& corner,
                const Value<UIndex>& width, const Value<>& rank) {
  const DType type = walk.reader().result_types()[0];
  const InOut<> offsets = walk.listed_offsets().view().unchecked();
  const InOut<> keys = Local<>(bits_type(type), NeighbourWalk::row_piece).unchecked();
  const InOut<> counts = Local<>(rank.type(), NeighbourWalk::row_piece).unchecked();
  for_(0, width, [&](const Value<UIndex>& k) { keys.store(k, 0); });
  for_({0, bits_of(keys.type()), 1, Unroll::Never}, [&](const Value<>& turn) {
    const Value<> bit = cast(cast<std::uint64_t>(1) << (bits_of(keys.type()) - 1 - turn), keys.type());
    for_(0, width, [&](const Value<UIndex>& k) { counts.store(k, 0); });
    for_(0, offsets.size(), [&](const Value<>& number) {
      const Value<UIndex> first = corner + cast<UIndex>(offsets[number]);
      for_(0, width, [&](const Value<UIndex>& k) {
        const Value<> key = primitives::key_of_item(walk.reader()({first + k * walk.step()})[0]);
        counts.store(k, counts[k] + cast(key < (keys[k] | bit), rank.type()));
      });
    });
    for_(0, width, [&](const Value<UIndex>& k) { keys.store(k, select(counts[k] <= rank, keys[k] | bit, keys[k])); });
  });
  for_(0, width, [&](const Value<UIndex>& k) { walk.write(start + k, {primitives::item_of_key(keys[k], type)}); });
}

}  // namespace

void rank_by_bits(NeighbourWalk& walk, const Param& rank) {
  // Narrow counts fill a vector with more results.
  const DType counting = walk.listed_offsets().size() >> 16 == 0 ? DType::U16 : DType::U32;
  walk.call().with(counting);
  walk.launch_pieces([&](const Value<UIndex>& start, const Value<UIndex>& corner, const Value<UIndex>& width) {
    rank_piece(walk, start, corner, width, cast(rank.get(), counting));
  });
}

}  // namespace treadle::image
