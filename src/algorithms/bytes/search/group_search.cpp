// An automaton runs forward over each of its marked pieces to find where matches end. For each hit that is listed, it
// then runs backward to find the start, or else it runs over that piece once more with a StartTracker.
#include "algorithms/bytes/search/summaries.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::bytes {
namespace {

/// Scratch is sized for the case that every piece is marked, though little of it is ever touched.
std::uint64_t most_pieces(const Device& device, const Group& group) {
  const DeviceProperties& properties = device.properties();
  const std::uint64_t usual = properties.kind == DeviceKind::Gpu ? 1 << 30 : 1 << 26;
  const std::uint64_t bytes =
      std::min({usual, device.counters().limit_bytes / 16, properties.target.binding.segment_bytes});
  const std::uint64_t words = 2 * group.count + 4 + ceil_div(Summaries::words_for(group, 15), 15);
  return std::min<std::uint64_t>(bytes / 4 / words, 1 << 21);
}

/// For each member in turn, a bit for each piece.
Buffer<std::uint32_t> transposed(Stream& stream, const Buffer<std::uint32_t>& marks, std::uint32_t members) {
  const std::uint64_t words = ceil_div(marks.size(), 32);
  const Buffer<std::uint32_t> bitmaps(stream.device(), words * members);
  KernelCall("transpose_marks").with(marks, bitmaps).launch(stream, words, long_threads(stream), [&] {
    const Value<UIndex> word = global_index<UIndex>();
    const Local<std::uint32_t> own(32);
    for_({0, 32, 1, Unroll::Never}, [&](const Word& member) { own.store(member, 0); });
    for_({0, 32, 1, Unroll::Never}, [&](const Word& k) {
      for_each_bit(marks.view().clipped()[32 * word + k], 0,
                   [&](const Word& member) { own.store(member, own[member] | (1U << k)); });
    });
    for_({word, bitmaps.view().size<UIndex>(), extent<UIndex>()},
         [&](const Value<UIndex>& place) { bitmaps.store(place, own[place / extent<UIndex>()]); });
  });
  return bitmaps;
}

Marked list_marked(Stream& stream, const Window& window, const Group& group, const Buffer<std::uint64_t>& under_way,
                   const Buffer<std::uint32_t>& scratch, std::uint64_t pieces) {
  const Buffer<std::uint32_t> count = scratch.slice(0, 1);
  const Buffer<std::uint32_t> marks = scratch.slice(4, pieces);
  const Buffer<std::uint32_t> list = scratch.slice(4 + round_up(pieces, 4), pieces * group.count);
  mark_pieces(stream, window, group, under_way, marks);
  const Buffer<std::uint32_t> bitmaps = transposed(stream, marks, group.count);
  const Buffer<std::uint32_t> places(stream.device(), bitmaps.size());
  exclusive_scan(stream, Source(bitmaps).map([](const Word& bits) { return popcount(bits); }), places);
  const Param words(static_cast<std::uint32_t>(bitmaps.size() / group.count));
  KernelCall("list_marks").with(bitmaps, places, words, list, count).launch(stream, bitmaps.size(), {}, [&] {
    const Word number = cast<std::uint32_t>(global_index<UIndex>());
    Var<std::uint32_t> place(places[number]);
    for_each_bit(bitmaps[number], 32 * (number % words.get()), [&](const Word& piece) {
      list.store(place.get(), 32 * piece + number / words.get());
      place += 1;
    });
    if_(number + 1 == extent<UIndex>(), [&] { count.store(0, place.get()); });
  });
  return {marks, list, Count(count, list.size())};
}

/// Unless the group tracks starts, its hits name a member and have no start.
Finder end_finder(const Stream& stream, const Window& window, const Group& group, const Marked& marked,
                  const std::optional<Summaries>& summaries) {
  const auto body_for = [&](bool tracks_starts) {
    return [&, tracks_starts](const Finder::Claim& claim, const Finder::Emit& emit) {
      const Word pair = marked.list[claim()];
      const Machine machine(window, group, pair % 32);
      const Part piece = window.piece(pair / 32, group.piece);
      const Word run_up = select(machine.is_long(), 0, minimum(machine.header(Group::Longest) - 1, piece.begin));
      const auto report = [&](const Word& pattern, const Word& end, const Offset& start) {
        if_(and_(end > piece.begin, [&] { return machine.looks_random(end); }),
            [&] { emit({pattern, start, window.reported(end)}); });
      };
      if (tracks_starts) {
        const StartTracker tracker(machine);
        if (summaries) if_(machine.is_long(), [&] { summaries->enter(tracker, machine, pair / 32); });
        return tracker.run({piece.begin - run_up, piece.end}, [&](const Word& end, const Offset& start) {
          report(machine.header(Group::Number), end, start);
        });
      }
      BitsVar active(machine.none());
      if (summaries) if_(machine.is_long(), [&] { active.set(summaries->entering(machine, pair / 32)); });
      machine.run({piece.begin - run_up, piece.end}, active.get(),
                  [&](const Word& end) { report(machine.member(), end, 0); });
    };
  };
  return {KernelCall("find_ends").with(window, group, marked.list, summaries), marked.count, long_threads(stream),
          body_for(false), body_for(group.tracks_starts)};
}

Hit with_start(const Hit& hit, const Window& window, const Group& group, const std::optional<Summaries>& summaries) {
  const Machine machine(window, group, hit.pattern);
  const Word length = machine.header(Group::Shortest);
  Var<std::uint64_t> start(hit.end - cast<std::uint64_t>(length));
  if_(length != machine.header(Group::Longest), [&] {
    const Word end = window.unreported(hit.end);
    const Word piece = (end - 1 - window.from()) / group.piece;
    const Origins origins = machine.run_back({select(machine.is_long(), window.from() + piece * group.piece, 0), end});
    start = window.reported(origins.start);
    if (!summaries) return;
    if_(origins.before.any(), [&] {
      const Offset earlier = summaries->leftmost_start(machine, origins.before, piece);
      start = select(earlier == ~std::uint64_t{0}, start.get(), earlier);
    });
  });
  return {machine.header(Group::Number), start.get(), hit.end};
}

}  // namespace

void find_matches(Stream& stream, const Chunk& chunk, const Group& group, const SearchOptions& options,
                  Buffer<std::uint64_t>& under_way, HitList& hits) {
  const std::uint64_t most = std::min(most_pieces(stream.device(), group) * group.piece, options.window_bytes);
  for_each_window(stream, chunk, group.piece, most, [&](const Window& window) {
    const std::uint64_t pieces = ceil_div(window.owned_bytes(), group.piece);
    // One allocation takes one of WebGPU's few bindings.
    const std::uint64_t for_marks = 4 + round_up(pieces, 4) + round_up(pieces * group.count, 4);
    const Buffer<std::uint32_t> scratch(stream.device(), for_marks + Summaries::words_for(group, pieces));
    const Marked marked = list_marked(stream, window, group, under_way, scratch, pieces);
    std::optional<Summaries> summaries;
    if (group.long_count != 0) summaries.emplace(stream, window, group, marked, under_way, scratch.slice(for_marks));
    hits.add(end_finder(stream, window, group, marked, summaries));
    if (!group.tracks_starts) {
      hits.amend(KernelCall("find_starts").with(window, group, summaries),
                 [&](const Hit& hit) { return with_start(hit, window, group, summaries); });
    }
    if (summaries && !window.ends_message()) under_way = summaries->at_end(stream);
  });
}

}  // namespace treadle::bytes
