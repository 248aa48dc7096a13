// An item of a short segment finds its place by counting the items that precede it. The items of all long segments
// are sorted together, by key and then by segment.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/indexing.hpp"
#include "primitives/segment_finder.hpp"
#include "primitives/segments.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

constexpr std::string_view segmented_sort_name = "segmented_sort";
constexpr std::uint32_t longest_counted_segment = 64;

/// Gives an unsigned integer for each index, whose ascending order is the one that the options ask for.
Function ordering_reader(const Source& items, const SortOptions& options) {
  const DType type = items.types()[0];
  const unsigned end_bit = options.end_bit.value_or(bits_of(type));
  if (options.begin_bit > end_bit || end_bit > bits_of(type)) {
    throw ArgumentError(concat(segmented_sort_name, ": bits ", options.begin_bit, " to ", end_bit,
                               " are not within a key of ", name_of(type)));
  }
  const auto bits = [&](const Value<>& index) {
    const Value<> radix = radix_of(items.reader()({index})[0]);
    return (options.descending ? ~radix : radix) & (low_bits(end_bit) & ~low_bits(options.begin_bit));
  };
  return {{DType::Index}, bits};
}

/// Finds, for each place, the index of the item that belongs there.
class SegmentOrder {
 public:
  SegmentOrder(Stream& stream, const Source& items, const primitives::Segments& segments, const SortOptions& options)
      : stream_(stream),
        count_(items.count()),
        segments_(segments),
        key_of_(ordering_reader(items, options)),
        by_key_{.begin_bit = options.begin_bit, .end_bit = options.end_bit, .tile = options.tile} {}

  Buffer<> find() const {
    place_short_segments();
    if (count_.capacity() > longest_counted_segment) place_long_segments();
    return order_;
  }

 private:
  Buffer<> scratch(DType type) const { return {stream_.device(), type, count_.capacity()}; }

  void place_short_segments() const {
    const Function end_of({DType::Index}, [&](const Value<>& segment) { return segments_.offset(segment + 1); });
    const primitives::SegmentFinder segment_of(
        stream_, count_.capacity(), segment_type_, [&] { return segments_.count(); }, end_of);
    const Source keys = Source::generate(count_, [&](const Value<>& index) { return key_of_({index}); });
    transform(stream_, keys, [&](const SinkItem& item) {
      const Value<Index> segment = segment_of(item.index);
      const Value<Index> begin = segments_.offset(segment);
      const Value<Index> end = segments_.offset(segment + 1);
      const Value<bool> is_short = end - begin <= longest_counted_segment;
      long_segment_.store(item.index, select(is_short, Scalar::highest(segment_type_), cast(segment, segment_type_)));
      if_(is_short, [&] {
        Var<Index> place(begin);
        for_(begin, end, [&](const Value<>& other) {
          const Value<> key = key_of_({other})[0];
          place += cast<Index>(key < item.input[0] || (key == item.input[0] && other < item.index));
        });
        order_.store(place, cast(item.index, index_type_));
      });
    });
  }

  void place_long_segments() const {
    const Source in_long = primitives::flagged_source(count_, [&](const Value<>& index) {
      return primitives::FlaggedItem{{key_of_({index})[0], cast(index, index_type_)},
                                     long_segment_.view().unchecked()[index] != Scalar::highest(segment_type_)};
    });
    const Buffer<> kept(stream_.device(), index_type_, 1);
    const Count count(kept, count_.capacity());
    const Buffer<> places = scratch(index_type_);
    const Buffer<> indices = scratch(index_type_);
    {
      const Buffer<> keys = scratch(key_of_.result_types()[0]);
      select(stream_, in_long, Sink::zip({keys, places}).counting(kept));
      sort(stream_, Source::zip({keys, places}).first(count), Sink::zip({keys, indices}), by_key_);
    }
    if (segments_.capacity() > 1) {
      const Buffer<> numbers = scratch(segment_type_);
      transform(stream_, Source(indices).first(count).map([&](const Value<>& index) { return long_segment_[index]; }),
                numbers);
      sort(stream_, Source::zip({numbers, indices}).first(count), Sink::zip({numbers, indices}),
           {.end_bit = std::bit_width(segments_.capacity() - 1), .tile = by_key_.tile});
    }
    transform(stream_, Source::zip({places, indices}).first(count),
              [&](const SinkItem& item) { order_.store(item.input[0], item.input[1]); });
  }

  Stream& stream_;
  Count count_;
  const primitives::Segments& segments_;
  Function key_of_;
  SortOptions by_key_;
  DType index_type_ = primitives::counting_type(count_.capacity());
  DType segment_type_ = primitives::counting_type(segments_.capacity());
  Buffer<> order_ = scratch(index_type_);
  Buffer<> long_segment_ = scratch(segment_type_);  ///< Of each item; the highest value if its segment is short.
};

}  // namespace

void segmented_sort(Stream& stream, const Source& items, const Source& offsets, const Sink& sink,
                    const SortOptions& options) {
  constexpr std::string_view name = segmented_sort_name;
  primitives::check_unfiltered(name, items);
  primitives::check_fixed_widths(name, items);
  const primitives::Segments segments(name, offsets, items.count());
  const Function writer = sink.uncounted(name).writer(name, items, items.types());
  const SegmentOrder sorter(stream, items, segments, options);
  segments.check_each(stream);
  const std::uint64_t capacity = items.count().capacity();
  if (segments.capacity() == 0 || capacity == 0) return;

  const Buffer<> order = sorter.find();
  // Wrong offsets leave parts of the order unwritten.
  const Source sorted = Source::generate(items.count(), [&](const Value<>& place) {
    return items.reader()({minimum(cast<Index>(order.view().unchecked()[place]), Param::index(capacity - 1).get())});
  });
  if (!primitives::writes_what_is_read(items.reader(), writer)) return transform(stream, sorted, sink);
  const auto copy = map_list(items.types(), [&](DType type) { return Buffer<>(stream.device(), type, capacity); });
  transform(stream, sorted, Sink::zip(copy));
  transform(stream, Source::zip(copy).first(items.count()), sink);
}

}  // namespace treadle
