// A peak that tops all those near it is kept whatever becomes of the others. Such summits cut the peaks into stretches
// that do not affect each other, and a thread settles each.
#include "algorithms/signal/numbers.hpp"
#include "treadle/algorithms/signal/peaks.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

struct Thinning {
  Buffer<std::int64_t> peaks;
  Buffer<> heights;
  Param distance;
  Buffer<std::uint32_t> is_summit;
  /// For each peak of a stretch: `settled`, `unvisited`, or the peak that is waiting for it.
  Buffer<std::uint32_t> links;
  Buffer<bool> kept;

  static constexpr std::uint32_t settled = ~0U;
  static constexpr std::uint32_t unvisited = settled - 1;

  void add_to(KernelCall& call) const { call.with(peaks, heights, distance, is_summit, links, kept); }

  /// The first is the earlier.
  Value<bool> are_near(const Value<UIndex>& a, const Value<UIndex>& b) const {
    return peaks[b] - peaks[a] < distance.get();
  }
  Value<bool> tops(const Value<UIndex>& a, const Value<UIndex>& b) const {
    return heights[a] > heights[b] || (heights[a] == heights[b] && a > b);
  }

  /// Visits the peaks near `own` from `first` to below `end`, outwards on both sides at once.
  void for_each_near(const Value<UIndex>& own, const Value<UIndex>& first, const Value<UIndex>& end,
                     const std::function<void(const Value<UIndex>&)>& visit) const {
    Var<UIndex> apart(1);
    loop_([&] {
      const Value<bool> left = and_(apart <= own - first, [&] { return are_near(own - apart, own); });
      const Value<bool> right = and_(apart < end - own, [&] { return are_near(own, own + apart); });
      if_(!left && !right, [] { break_(); });
      if_(left, [&] { visit(own - apart); });
      if_(right, [&] { visit(own + apart); });
      apart += 1;
    });
  }

  void find_summit(const Value<UIndex>& own) const {
    Var<bool> is_highest(true);
    for_each_near(own, 0, extent<UIndex>(), [&](const Value<UIndex>& other) {
      if_(tops(other, own), [&] {
        is_highest = false;
        break_();
      });
    });
    is_summit.store(own, cast<std::uint32_t>(is_highest));
    kept.store(own, is_highest);
  }

  // From an unsettled peak it climbs to the highest unsettled one near, until there is none. That one is kept, and
  // drops those near it. Each peak is climbed to once at most.
  void settle_stretch(const Value<UIndex>& first) const {
    Var<UIndex> end(first);
    while_([&] { return and_(end < extent<UIndex>(), [&] { return is_summit[end] == 0; }); }, [&] { end += 1; });
    for_(first, end, [&](const Value<UIndex>& own) {
      const Value<bool> is_dropped = and_(first != 0, [&] { return are_near(first - 1, own); }) ||
                                     and_(end != extent<UIndex>(), [&] { return are_near(own, end); });
      links.store(own, select(is_dropped, Value<std::uint32_t>(settled), unvisited));
    });
    for_(first, end, [&](const Value<UIndex>& start) {
      Var<UIndex> own(start);
      while_([&] { return links[start] != settled; },
             [&] {
               Var<UIndex> highest(own.get());
               for_each_near(own, first, end, [&](const Value<UIndex>& other) {
                 highest = select(links[other] != settled && tops(other, highest), other, highest);
               });
               if_(highest != own, [&] {
                 links.store(highest, cast<std::uint32_t>(own));
                 own = highest;
               }).else_([&] { own = keep(own, start, first, end); });
             });
    });
  }

  /// Gives the peak to go on from. The one that waited for this is near it, and so is dropped; the one before is not.
  Value<UIndex> keep(const Value<UIndex>& own, const Value<UIndex>& start, const Value<UIndex>& first,
                     const Value<UIndex>& end) const {
    Var<UIndex> resumed(start);
    if_(own != start, [&] {
      const Value<UIndex> waiting = cast<UIndex>(links[own]);
      if_(waiting != start, [&] { resumed = cast<UIndex>(links[waiting]); });
    });
    kept.store(own, true);
    links.store(own, settled);
    for_each_near(own, first, end, [&](const Value<UIndex>& other) { links.store(other, settled); });
    return resumed.get();
  }
};

}  // namespace

void thin_peaks(Stream& stream, const Buffer<std::int64_t>& peaks, const Buffer<>& heights, std::uint64_t distance,
                const Buffer<bool>& kept) {
  float_numbers_of("thin_peaks", heights);
  if (heights.size() != peaks.size() || kept.size() != peaks.size() || peaks.size() >> 31 != 0)
    throw ArgumentError("thin_peaks: needs under 2^31 peaks, with a height and a result for each");
  const Thinning job = {peaks,
                        heights,
                        Param(static_cast<std::int64_t>(std::min<std::uint64_t>(distance, INT64_MAX))),
                        {stream.device(), peaks.size()},
                        {stream.device(), peaks.size()},
                        kept};
  KernelCall("find_summits").with(job).launch(stream, peaks.size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] { job.find_summit(global_index<UIndex>()); });
  });
  KernelCall("settle_stretches").with(job).launch(stream, peaks.size(), {}, [&] {
    const Value<UIndex> own = global_index<UIndex>();
    if_(and_(own < extent<UIndex>(), [&] { return own == 0 || job.is_summit[maximum(own, 1) - 1] != 0; }),
        [&] { job.settle_stretch(own); });
  });
}

}  // namespace treadle::signal
