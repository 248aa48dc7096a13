#include "treadle/algorithms/signal/moving_ranks.hpp"

#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {

void moving_ranks(Stream& stream, const Buffer<>& sorted, const Buffer<std::uint32_t>& origins, std::uint64_t length,
                  std::uint64_t window, const Source& ranks, const Sink& sink) {
  const std::uint64_t windows = length - window + 1;
  if (window == 0 || window > length || length >> 31 != 0 || sorted.size() % length != 0 ||
      origins.size() != sorted.size() || ranks.types() != std::vector{DType::U32} || ranks.is_filtered() ||
      ranks.count().capacity() != sorted.size() / length * windows) {
    throw ArgumentError("moving_ranks: needs whole rows of under 2^31 items, and a u32 rank for each window");
  }
  const std::vector types(2, sorted.type());
  const Function write = sink.uncounted("moving_ranks")
                             .writer("moving_ranks", primitives::stand_in(ranks.count().capacity(), types), types);
  const Param side = Param::uindex(length);
  const Buffer<std::uint32_t> places(stream.device(), sorted.size());
  KernelCall("sorted_places").with(origins, places, side).launch(stream, sorted.size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] {
      const Value<UIndex> place = global_index<UIndex>() % side.get();
      places.store(global_index<UIndex>() - place + origins[global_index<UIndex>()], cast<std::uint32_t>(place));
    });
  });

  // A thread's first window costs a walk along the row, which its other windows must pay for.
  const std::uint32_t threads = primitives::workgroup_threads(stream.device().properties(), 128);
  const std::uint64_t each = threads == 1 ? windows : std::max<std::uint64_t>(length / 32, 16);
  const Param width = Param::uindex(window);
  const Param share = Param::uindex(each);
  KernelCall call("moving_ranks");
  call.with(sorted, origins, places, side, width, share, ranks.reader(), write);
  call.launch(stream, sorted.size() / length * ceil_div(windows, each), {threads}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Value<UIndex> count = side.get() - width.get() + 1;
    const Value<UIndex> row = global_index<UIndex>() / ceil_div(count, share.get());
    const Value<UIndex> first = global_index<UIndex>() % ceil_div(count, share.get()) * share.get();
    const Value<UIndex> base = row * side.get();
    // `below` counts the window's items before the cursor.
    Var<UIndex> cursor(0);
    Var<UIndex> below(0);
    for_(first, minimum(first + share.get(), count), [&](const Value<UIndex>& start) {
      const auto is_held = [&](const Value<UIndex>& place) {
        return cast<UIndex>(origins[base + place]) - start < width.get();
      };
      const auto is_below = [&](const Value<UIndex>& origin) {
        return cast<UIndex>(cast<UIndex>(places[base + origin]) < cursor);
      };
      if_(start != first, [&] { below += is_below(start + width.get() - 1) - is_below(start - 1); });
      const Value<UIndex> position = row * count + start;
      const Value<UIndex> rank = cast<UIndex>(ranks.reader()({position})[0]);
      while_([&] { return below > rank && cursor != 0; },
             [&] {
               cursor -= 1;
               below -= cast<UIndex>(is_held(cursor));
             });
      while_([&] { return (below < rank || !is_held(cursor)) && cursor + 1 < side.get(); },
             [&] {
               below += cast<UIndex>(is_held(cursor));
               cursor += 1;
             });
      Var<UIndex> next(cursor.get());
      if_(rank + 1 < width.get(), [&] {
        loop_([&] {
          next = minimum(next + 1, side.get() - 1);
          if_(is_held(next) || next + 1 == side.get(), [] { break_(); });
        });
      });
      const Value<> item = sorted[base + cursor];
      const Value<> following = sorted[base + next];
      write({position, position, item, following, item, following});
    });
  });
}

}  // namespace treadle::signal
