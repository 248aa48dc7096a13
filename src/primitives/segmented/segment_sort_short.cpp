// A workgroup sorts the short segments that begin in its window of the items, each in one visit to memory.
#include "base/lists.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/segmented/segment_sort_job.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

/// Takes as many whole segments as fit a tile, sorts them together by key, and parts them again by segment.
class SegmentBatches {
 public:
  using Word = Value<std::uint32_t>;

  SegmentBatches(const SegmentSortJob& job, const Segments& segments) : job_(job), segments_(segments) {}

  void sort_window(const Value<UIndex>& first_segment, const Value<UIndex>& window_end) const {
    Var<UIndex> segment(uniform(first_segment));
    loop_([&] {
      const Value<UIndex> begin = uniform(segments_.offset(segment.get()));
      if_(begin >= window_end, [] { break_(); });
      const Word taken = mark_heads(segment, begin, window_end);
      const Word size = cast<std::uint32_t>(uniform(segments_.offset(segment + taken)) - begin);
      if_(size != 0, [&] { sort_batch(begin, size); });
      // None is taken if the first is long.
      segment += maximum(taken, 1);
    });
  }

 private:
  static Value<UIndex> uniform(const Value<UIndex>& value) {
    return cast<UIndex>(workgroup_broadcast(cast<std::uint64_t>(value)));
  }

  /// Sets a bit where each segment of the batch but the first begins, and gives the number of segments.
  Word mark_heads(const Value<UIndex>& first, const Value<UIndex>& begin, const Value<UIndex>& window_end) const {
    for_({local_index(), head_words_, tile_.threads}, [&](const Value<>& word) { heads_.store(word, 0); });
    const Shared<std::uint32_t> most(1);
    if_(local_index() == 0, [&] { most.store(0, 0); });
    shared_barrier();
    // Empty segments take no room, so only this bounds a batch of them.
    const Word candidates = cast<std::uint32_t>(minimum(job_.pieces.segments() - first, 1U << 20));
    Var<std::uint32_t> taken(0);
    for_({local_index(), candidates, tile_.threads}, [&](const Word& k) {
      const Value<UIndex> head = segments_.offset(first + k);
      if_(head >= window_end || segments_.offset(first + k + 1) - begin > tile_.size(), [] { break_(); });
      const Word place = cast<std::uint32_t>(head - begin);
      if_(place != 0 && place < tile_.size(), [&] { heads_.atomic_or(place / 32, 1U << (place % 32)); });
      taken = k + 1;
    });
    if_(taken != 0, [&] { most.atomic_max(0, taken); });
    return most.load_uniform(0);
  }

  void count_heads() const {
    const auto share = static_cast<unsigned>(ceil_div(head_words_, tile_.threads));
    Word own = 0;
    for (unsigned k = 0; k < share; ++k) own = own + popcount(heads_.clipped()[local_index() * share + k]);
    Word before = workgroup_exclusive_scan(job_.shape.workgroup, {own}, {Word(0)}, lang::add_tuples).before[0];
    for (unsigned k = 0; k < share; ++k) {
      const Word word = local_index() * share + k;
      if_(word < head_words_, [&] { heads_before_.store(word, before); });
      before = before + popcount(heads_.clipped()[word]);
    }
    shared_barrier();
  }

  /// Counts the batch's segments that have items, from 0.
  Word segment_at(const Word& place) const {
    return heads_before_.unchecked()[place / 32] + popcount(heads_.unchecked()[place / 32] << (31 - place % 32));
  }

  // Only a key and its origin go round. The places past the end have the last key and segment, and so stay last.
  void sort_batch(const Value<UIndex>& begin, const Word& size) const {
    count_heads();
    const Word segment_bits = workgroup_broadcast(32 - leading_zeros(segment_at(size - 1)));
    const Tuple own = job_.shape.ranked_places(tile_.items);
    const Tuple present = map_list(own, [&](const Value<>& place) { return minimum(place, size - 1); });
    TupleVar origins(present);
    TupleVar keys(make_list(tile_.items, [&](unsigned k) {
      const Value<> key = job_.order.of(job_.reader({begin + present[k]})[0]);
      return select(own[k] < size, key, Scalar::highest(key.type()));
    }));

    const Exchange exchange(tile_.threads, tile_.items);
    const auto key_passes = static_cast<unsigned>(ceil_div(job_.order.bits(), digit_bits));
    for_({0, key_passes + ceil_div(segment_bits, digit_bits), 1, Unroll::Never}, [&](const Word& pass) {
      if_(pass == key_passes, [&] {
        const DType type = keys.get()[0].type();
        keys.set(map_list(origins.get(), [&](const Value<>& origin) { return cast(segment_at(origin), type); }));
      });
      const Word shift = select(pass < key_passes, pass, pass - key_passes) * digit_bits;
      const Tuple current = keys.get();
      const Tuple places = workgroup_rank(job_.shape.workgroup, tile_.items, [&](unsigned k) {
        return cast<std::uint32_t>(current[k] >> shift) % digit_values;
      });
      // The last pass of either kind has no more use for its keys.
      if_(pass + 1 != key_passes && (pass < key_passes || shift + digit_bits < segment_bits),
          [&] { keys.set(exchange(current, places, own)); });
      origins.set(exchange(origins.get(), places, own));
    });

    const auto items = map_list(origins.get(), [&](const Value<>& origin) { return job_.reader({begin + origin}); });
    barrier();
    for (unsigned k = 0; k < tile_.items; ++k) {
      if_(own[k] < size, [&] { store_item(job_.sorted, begin + own[k], items[k]); });
    }
  }

  const SegmentSortJob& job_;
  const Segments& segments_;
  TileShape tile_ = job_.shape.batch;
  std::uint32_t head_words_ = static_cast<std::uint32_t>(tile_.size() / 32);
  Shared<std::uint32_t> heads_{head_words_};
  Shared<std::uint32_t> heads_before_{head_words_};
};

}  // namespace

void sort_short_segments(Stream& stream, const SegmentSortJob& job, const Segments& segments) {
  const TileShape& batch = job.shape.batch;
  // A window's last batch is part empty. Just under four tiles keeps that loss small and leaves room for the overhang.
  const std::uint64_t window = 4 * batch.size() - batch.size() / 4;
  KernelCall call("sort_short_segments");
  call.with(job.reader, job.sorted, job.order, job.shape, job.pieces, segments);
  call.launch(stream, job.pieces.items(), {batch.threads, window, batch.residents}, [&] {
    const Value<UIndex> start = workgroup_index<UIndex>() * window;
    const Value<UIndex> end = minimum(start + window, extent<UIndex>());
    const Value<UIndex> first = bisect(Value<UIndex>(0), job.pieces.segments(),
                                       [&](const Value<>& segment) { return segments.offset(segment) < start; });
    SegmentBatches(job, segments).sort_window(first, end);
  });
}

}  // namespace treadle::primitives
