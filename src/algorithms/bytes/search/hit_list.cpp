#include "algorithms/bytes/search/hit_list.hpp"

#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

std::uint32_t bits_for_offsets(unsigned pattern_bits, std::uint64_t last_offset) {
  const auto needed = static_cast<std::uint32_t>(std::bit_width(last_offset));
  const std::uint32_t most = std::min(64 - pattern_bits, 63U);
  if (needed > most) throw UnsupportedError(concat("search: with so many patterns, offsets stay below 2^", most));
  return std::min(std::max(static_cast<std::uint32_t>(round_up(needed, 8)), 32U), most);
}

Word own_item() {
  if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
  return cast<std::uint32_t>(global_index<UIndex>());
}

}  // namespace

HitList::HitList(Stream& stream, std::uint64_t room, std::uint64_t patterns, std::uint64_t last_offset)
    : stream_(stream),
      room_(room),
      pattern_bits_(std::bit_width(std::max<std::uint64_t>(patterns, 1) - 1)),
      offset_bits_(bits_for_offsets(pattern_bits_, last_offset)) {
  // One allocation takes one of WebGPU's few bindings.
  const std::uint64_t column = round_up(room, 2);
  const Buffer<std::uint64_t> all(stream.device(), Entries + 3 * column);
  tally_ = all.slice(0, Entries);
  keys_ = all.slice(Entries, room);
  ends_ = all.slice(Entries + column, room);
  busy_ = all.slice(Entries + 2 * column, room).reinterpret<std::uint32_t>();
  fill(stream, tally_, 0);
}

void HitList::store(const Word& place, const Hit& hit) const {
  const Offset pattern = cast<std::uint64_t>(hit.pattern) << cast<std::uint64_t>(offset_bits_.get());
  keys_.view().clipped().store(place, pattern | hit.start);
  ends_.view().clipped().store(place, hit.end);
}

Hit HitList::load(const Value<UIndex>& place) const {
  const Offset bits = cast<std::uint64_t>(offset_bits_.get());
  const Offset key = keys_[place];
  return {cast<std::uint32_t>(key >> bits), key ^ (key >> bits << bits), ends_[place]};
}

void HitList::place_items(const Counted& counts) {
  const Source wide = Source(counts).map([](const Word& count) { return cast<std::uint64_t>(count); });
  reduce(stream_, wide, tally_.slice(Added, 1));
  const Buffer<std::uint64_t> listed = tally_.slice(Listed, 1);
  const Sink note([&](const SinkItem& item) {
    const Offset place = minimum(listed[0] + item.result[0], param(room_));
    const Tuple pair = {cast<std::uint32_t>(item.index), cast<std::uint32_t>(place)};
    busy_.view().clipped().store_run(2 * Value<UIndex>(item.rank), Vector<std::uint32_t>(pair));
  });
  exclusive_scan(stream_, wide.filter([](const Offset& count) { return count != 0; }),
                 note.counting(tally_.slice(Busy, 1)));
  const Param room(room_);
  KernelCall("tally_hits").with(tally_, room).launch(stream_, 1, {.threads = 1}, [&] {
    const Offset total = tally_[Total + 0] + tally_[Added + 0];
    const Offset before = tally_[Listed + 0];
    const Offset after = minimum(total, room.get());
    tally_.store(Total + 0, total);
    tally_.store(Busy + 0, minimum(tally_[Busy + 0], after - before));
    tally_.store(Listed + 0, after);
    tally_.store(ListedBefore + 0, before);
    tally_.store(NewlyListed + 0, after - before);
  });
}

void HitList::add(const Finder& finder) {
  const Buffer<std::uint32_t> counts(stream_.device(), finder.items.capacity());
  KernelCall(finder.call).with(counts).launch(stream_, finder.items, finder.workgroup, [&] {
    Var<std::uint32_t> count(0);
    finder.body(own_item, [&](const Hit&) { count += 1; });
    counts.store(global_index<UIndex>(), count);
  });
  place_items({counts, finder.items});
  if (room_ == 0) return;
  const Count busy = count_of(Busy, std::min(room_, counts.size()));
  KernelCall(finder.call).with(*this, busy_).launch(stream_, busy, finder.workgroup, [&] {
    Var<std::uint32_t> place(0);
    const auto claim = [&]() -> Word {
      const Vector<std::uint32_t> pair = busy_.view().load_run(2 * own_item(), 2);
      place = pair[1];
      return pair[0];
    };
    (finder.listing_body ? finder.listing_body : finder.body)(claim, [&](const Hit& hit) {
      store(place.get(), hit);
      place += 1;
    });
  });
}

void HitList::amend(KernelCall call, const std::function<Hit(const Hit&)>& amended) {
  if (room_ == 0) return;
  call.with(*this).launch(stream_, count_of(NewlyListed, room_), long_threads(stream_), [&] {
    const Word place = own_item() + cast<std::uint32_t>(tally_[ListedBefore + 0]);
    store(place, amended(load(place)));
  });
}

void HitList::sort(bool lengths_vary) {
  if (room_ == 0 || (!lengths_vary && pattern_bits_ == 0)) return;
  const auto starts = static_cast<unsigned>(offset_bits_.number().bits);
  treadle::sort(stream_, Source::zip({keys_, ends_}).first(count_of(Listed, room_)), Sink::zip({keys_, ends_}),
                {.begin_bit = lengths_vary ? 0 : starts, .end_bit = starts + pattern_bits_});
}

void HitList::finish(const HitBuffers& hits) {
  stream_.copy(hits.total, tally_.slice(Total, 1).reinterpret<std::int64_t>());
  if (room_ == 0) return;
  const Count listed = count_of(Listed, room_);
  KernelCall("report_hits").with(*this, hits.pattern, hits.start, hits.end).launch(stream_, listed, {}, [&] {
    const Word place = own_item();
    const Hit hit = load(place);
    hits.pattern.store(place, cast<std::int32_t>(hit.pattern));
    hits.start.store(place, cast<std::int64_t>(hit.start));
    hits.end.store(place, cast<std::int64_t>(hit.end));
  });
}

}  // namespace treadle::bytes
