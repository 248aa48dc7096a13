// A workgroup sorts the short segments that begin in its window of the items, each in one visit to memory.
#include "base/lists.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/segmented/segment_sort_job.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

void store_item(const std::vector<Buffer<>>& columns, const Value<>& place, const Tuple& item) {
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k].view().unchecked().store(place, item[k]);
}

/// Takes as many whole segments as fit a tile, sorts them together by key, and parts them again by segment.
class SegmentBatches {
 public:
  using Word = Value<std::uint32_t>;

  SegmentBatches(const SegmentSortJob& job, const Segments& segments) : job_(job), segments_(segments) {}

  void sort_window(const Value<Index>& first_segment, const Value<Index>& window_end) const {
    Var<Index> segment(uniform(first_segment));
    loop_([&] {
      const Value<Index> begin = uniform(segments_.offset(segment.get()));
      if_(begin >= window_end, [] { break_(); });
      const Word taken = mark_heads(segment, begin, window_end);
      const Word size = cast<std::uint32_t>(uniform(segments_.offset(segment + taken)) - begin);
      if_(size != 0, [&] { sort_batch(begin, size); });
      // None is taken if the first is long.
      segment += maximum(taken, 1);
    });
  }

 private:
  static Value<Index> uniform(const Value<Index>& value) {
    return cast<Index>(workgroup_broadcast(cast<std::uint64_t>(value)));
  }

  /// Sets a bit where each segment of the batch but the first begins, and gives the number of segments.
  Word mark_heads(const Value<Index>& first, const Value<Index>& begin, const Value<Index>& window_end) const {
    for_({local_index(), head_words_, tile_.threads}, [&](const Value<>& word) { heads_.store(word, 0); });
    const Shared<std::uint32_t> most(1);
    if_(local_index() == 0, [&] { most.store(0, 0); });
    shared_barrier();
    // Empty segments take no room, so only this bounds a batch of them.
    const Word candidates = cast<std::uint32_t>(minimum(job_.pieces.segments() - first, 1U << 20));
    Var<std::uint32_t> taken(0);
    for_({local_index(), candidates, tile_.threads}, [&](const Word& k) {
      const Value<Index> head = segments_.offset(first + k);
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
  void sort_batch(const Value<Index>& begin, const Word& size) const {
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

/// One thread sorts a segment at a time within its cache.
class SegmentsInSequence {
 public:
  using Word = Value<std::uint32_t>;

  SegmentsInSequence(const SegmentSortJob& job, const Segments& segments) : job_(job), segments_(segments) {}

  void sort_window(const Value<Index>& first_segment, const Value<Index>& window_end) const {
    for_(first_segment, job_.pieces.segments(), [&](const Value<Index>& segment) {
      const Value<Index> begin = segments_.offset(segment);
      if_(begin >= window_end, [] { break_(); });
      const Value<Index> size = segments_.offset(segment + 1) - begin;
      if_(size <= room_, [&] {
        for_(0, size, [&](const Value<>& k) { items_.store(k, job_.reader({begin + k})); });
        if_(size <= most_compared, [&] { by_comparing(begin, size); }).else_([&] { by_digits(begin, size); });
      });
    });
  }

 private:
  static constexpr std::uint32_t most_compared = 96;
  static constexpr std::uint32_t block = 16;

  Value<> key_at(const Value<>& k) const { return job_.order.of(items_[k][0]); }

  // An item's place is the number that precede it. A block of items counts at once, which fills a vector and never
  // branches.
  void by_comparing(const Value<Index>& begin, const Value<Index>& size) const {
    const InOut<> keys = Local<>(job_.order.bits() > 32 ? DType::U64 : DType::U32, most_compared).unchecked();
    const InOut<> places = Local<>(DType::U32, block).unchecked();
    for_(0, size, [&](const Value<>& k) { keys.store(k, key_at(k)); });
    for_({0, size, block}, [&](const Value<Index>& first) {
      for_(0, block, [&](const Value<>& lane) { places.store(lane, 0); });
      for_(0, size, [&](const Value<Index>& other) {
        const Value<> key = keys[other];
        for_({Value<Index>(0), block, 1, Unroll::Never}, [&](const Value<Index>& lane) {
          const Value<> own = keys[first + lane];
          const Value<bool> is_earlier = cast<std::uint32_t>(other) < cast<std::uint32_t>(first + lane);
          places.store(lane, places[lane] + cast<std::uint32_t>(key < own || (key == own && is_earlier)));
        });
      });
      for_(first, minimum(first + block, size),
           [&](const Value<>& k) { store_item(job_.sorted, begin + places[k - first], items_[k]); });
    });
  }

  // Passes go between the two halves of the items' room.
  void by_digits(const Value<Index>& begin, const Value<Index>& size) const {
    const InOut<> next = Local<>(DType::U32, digit_values).unchecked();
    Var<Index> from(0);
    for_({0, job_.order.bits(), digit_bits, Unroll::Never}, [&](const Word& shift) {
      const auto digit_at = [&](const Value<>& k) { return cast<std::uint32_t>(key_at(k) >> shift) % digit_values; };
      for_(0, digit_values, [&](const Value<>& digit) { next.store(digit, 0); });
      for_(from, from + size, [&](const Value<>& k) { next.store(digit_at(k), next[digit_at(k)] + 1); });
      Var<std::uint32_t> total(cast<std::uint32_t>(room_ - from));
      for_(0, digit_values, [&](const Value<>& digit) {
        const Word count = next[digit];
        next.store(digit, total);
        total += count;
      });
      for_(from, from + size, [&](const Value<>& k) {
        const Word digit = digit_at(k);
        const Word place = next[digit];
        items_.store(place, items_[k]);
        next.store(digit, place + 1);
      });
      from = room_ - from;
    });
    for_(0, size, [&](const Value<>& k) { store_item(job_.sorted, begin + k, items_[from + k]); });
  }

  const SegmentSortJob& job_;
  const Segments& segments_;
  std::uint32_t room_ = job_.shape.batch.items;
  SharedTuples items_{job_.reader.result_types(), 2ULL * room_};
};

}  // namespace

void sort_short_segments(Stream& stream, const SegmentSortJob& job, const Segments& segments) {
  const TileShape& batch = job.shape.batch;
  // A window's last batch is part empty. Just under four tiles keeps that loss small and leaves room for the overhang.
  const std::uint64_t window = 4 * batch.size() - batch.size() / 4;
  KernelCall call("sort_short_segments");
  call.with(job.reader, job.sorted, job.order, job.shape, job.pieces, segments);
  call.launch(stream, job.pieces.items(), {batch.threads, window, batch.residents}, [&] {
    const Value<Index> start = workgroup_index() * window;
    const Value<Index> end = minimum(start + window, extent());
    const Value<Index> first = bisect(Value<Index>(0), job.pieces.segments(),
                                      [&](const Value<>& segment) { return segments.offset(segment) < start; });
    if (job.shape.sequential()) return SegmentsInSequence(job, segments).sort_window(first, end);
    SegmentBatches(job, segments).sort_window(first, end);
  });
}

}  // namespace treadle::primitives
