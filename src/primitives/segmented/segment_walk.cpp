#include "primitives/segmented/segment_walk.hpp"

#include "base/lists.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/indexing.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint64_t walked_tile = 1 << 14;
/// A long running sum of floats would swamp its items, so they are combined in blocks of so many.
constexpr std::uint32_t walked_float_block = 128;

}  // namespace

SegmentWalk::SegmentWalk(Stream& stream, const Segments& segments, const Source& values, const TypedMonoid& op)
    : stream_(stream), segments_(segments), values_(values), op_(op) {
  const std::uint64_t most_tiles = ceil_div(values.count().capacity(), walked_tile);
  carries_ = map_list(values.types(), [&](DType type) { return Buffer<>(stream.device(), type, most_tiles); });
  const Buffer<bool> restarts(stream.device(), most_tiles);
  const Count tiles = tiles_in_use(stream, values.count(), walked_tile);

  launch(KernelCall("open_segments").with(restarts), [&](const Value<>& start, const Value<>& end) {
    const Value<UIndex> begin = segments_.offset(segment_of(end));
    const Tuple total = walk(maximum(begin, start), end, constants(op_.identity));
    for (std::size_t k = 0; k < total.size(); ++k) carries_[k].store(workgroup_index<UIndex>(), total[k]);
    restarts.store(workgroup_index<UIndex>(), begin >= start);
  });
  const Monoid restarting(joined(op.identity, {Scalar(false)}), [&](const Tuple& both) {
    const std::size_t size = carries_.size();
    const Tuple later = sublist(both, size + 1, size);
    return joined(select(both.back(), later, op_(sublist(both, 0, size), later)), {both[size] || both.back()});
  });
  const std::vector<Buffer<>> states = joined(carries_, {restarts});
  exclusive_scan(stream, Source::zip(states).first(tiles), Sink::zip(states), restarting);
}

void SegmentWalk::reduce(const Function& give) const {
  for_each_part(KernelCall("reduce_segments").with(give),
                [&](const Value<>& segment, const Value<>& begin, const Value<>& end, const Tuple& carry) {
                  if_(end == segments_.offset(segment + 1), [&] { give(joined({segment}, walk(begin, end, carry))); });
                });
}

void SegmentWalk::scan(const Function& writer, bool inclusive) const {
  const Visit write = [&](const Value<>& index, const Tuple& item, const Tuple& before, const Tuple& after) {
    writer(joined(joined({index, index}, item), inclusive ? after : before));
  };
  for_each_part(KernelCall("scan_segments").with(writer, inclusive),
                [&](const Value<>&, const Value<>& begin, const Value<>& end, const Tuple& carry) {
                  walk(begin, end, carry, write);
                });
}

void SegmentWalk::launch(KernelCall& call, const std::function<void(const Value<>&, const Value<>&)>& body) const {
  call.with(values_.reader(), op_, segments_, segments_.count_argument(), carries_);
  call.launch(stream_, values_.count(), {1, walked_tile}, [&] {
    const Value<UIndex> start = workgroup_index<UIndex>() * walked_tile;
    body(start, minimum(start + walked_tile, extent<UIndex>()));
  });
}

Value<UIndex> SegmentWalk::segment_of(const Value<>& index) const {
  return bisect(Value<UIndex>(0), segments_.count(),
                [&](const Value<>& segment) { return segments_.offset(segment + 1) <= index; });
}

Tuple SegmentWalk::walk(const Value<>& begin, const Value<>& end, const Tuple& carry, const Visit& visit) const {
  const auto in_one_block = [&](const Value<>& first, const Value<>& last, const Tuple& start, const Visit& each) {
    TupleVar running(start);
    for_(first, last, [&](const Value<>& index) {
      const Tuple item = values_.reader()({index});
      const Tuple before = running.get();
      running.set(op_(before, item));
      if (each) each(index, item, before, running.get());
    });
    return running.get();
  };
  if (std::ranges::none_of(values_.types(), is_float)) return in_one_block(begin, end, carry, visit);

  const Tuple identity = constants(op_.identity);
  TupleVar blocks(identity);
  for_({begin, end, walked_float_block}, [&](const Value<>& first) {
    const Tuple base = op_(carry, blocks.get());
    const Visit rebased = [&](const Value<>& index, const Tuple& item, const Tuple& before, const Tuple& after) {
      if (visit) visit(index, item, op_(base, before), op_(base, after));
    };
    const Tuple total = in_one_block(first, minimum(first + walked_float_block, end), identity, rebased);
    blocks.set(op_(blocks.get(), total));
  });
  return op_(carry, blocks.get());
}

void SegmentWalk::for_each_part(KernelCall& call, const Part& part) const {
  launch(call, [&](const Value<>& start, const Value<>& end) {
    TupleVar carry(map_list(carries_, [](const Buffer<>& column) { return column[workgroup_index<UIndex>()]; }));
    Var<UIndex> begin(start);
    for_(segment_of(start), segments_.count(), [&](const Value<>& segment) {
      const Value<UIndex> part_end = minimum(segments_.offset(segment + 1), end);
      if_(begin < part_end, [&] {
        part(segment, begin.get(), part_end, carry.get());
        begin = part_end;
      });
      if_(part_end == end, [] { break_(); });
      carry.set(constants(op_.identity));
    });
  });
}

}  // namespace treadle::primitives
