#include "primitives/segmented/segment_ends.hpp"

#include "primitives/common/bisection.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/restarting_scan.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

using MarkWord = Value<std::uint32_t>;

/// A word for each `group` items. Only those of the items in use are cleared.
Buffer<std::uint32_t> cleared_marks(Stream& stream, const Count& items, std::uint32_t group) {
  Buffer<std::uint32_t> words(stream.device(), items.capacity() / group + 1);
  constexpr std::uint32_t threads = 256;
  constexpr std::uint32_t run = 4;
  KernelCall("clear_marks").with(words).launch(stream, items, {threads, std::uint64_t{threads} * run * group}, [&] {
    words.view().clipped().store_run(global_index<UIndex>() * run, Vector<std::uint32_t>(Tuple(run, MarkWord(0))));
  });
  return words;
}

Function mark_by_bits(Stream& stream, const Segments& segments, const Source& values) {
  const Buffer<std::uint32_t> words = cleared_marks(stream, values.count(), 32);
  const auto bit_of = [](const Value<>& index) { return 1U << (cast<std::uint32_t>(index) % 32); };
  segments.check_each(stream, [&](const Value<UIndex>&, const Value<UIndex>& begin, const Value<UIndex>& end) {
    if_(begin < end, [&] { words.view().atomic_or((end - 1) / 32, bit_of(end - 1)); });
  });
  return closing_reader(
      values, [&](const Value<>& index) { return (words.view().unchecked()[index / 32] & bit_of(index)) != 0; });
}

/// A word for each 64 items lists the last items of up to four segments, a byte each. Where more end, it has its top
/// bit set and names the first of them, from which an item searches the offsets.
class EndLists {
 public:
  static constexpr std::uint32_t group = 64;
  static constexpr std::uint32_t crowded = 1U << 31;

  EndLists(Stream& stream, const Segments& segments, const Count& items)
      : segments_(segments), words_(cleared_marks(stream, items, group)) {
    segments.check_each(
        stream, [&](const Value<UIndex>& segment, const Value<UIndex>& begin, const Value<UIndex>& end) {
          const Value<UIndex> start = (end - 1) / group * group;
          if_(begin < end && begin <= start, [&] { words_.store(start / group, list_from(segment, start + group)); });
        });
  }

  Value<bool> has(const Value<UIndex>& index) const {
    const MarkWord word = words_.view().unchecked()[index / group];
    // Taking 1 from each byte borrows from the top of one only if some byte is 0.
    const MarkWord differences = word ^ (entry_of(index) * 0x01010101U);
    Var<bool> found(((differences - 0x01010101U) & 0x80808080U) != 0);
    if_(word >= crowded, [&] { found = search(cast<UIndex>(word - crowded), index); });
    return found;
  }

 private:
  static MarkWord entry_of(const Value<>& index) { return cast<std::uint32_t>(index) % group + group; }

  Value<UIndex> end_of(const Value<>& segment) const {
    return segments_.offset(minimum(segment + 1, segments_.count()));
  }

  MarkWord list_from(const Value<UIndex>& first, const Value<UIndex>& group_end) const {
    const auto ends_here = [&](unsigned k) { return first + k < segments_.count() && end_of(first + k) <= group_end; };
    MarkWord list = 0;
    for (unsigned k = 0; k < 4; ++k) list = list | select(ends_here(k), entry_of(end_of(first + k) - 1) << (8 * k), 0);
    return select(ends_here(4), cast<std::uint32_t>(first) + crowded, list);
  }

  Value<bool> search(const Value<UIndex>& first, const Value<UIndex>& index) const {
    const auto ends_earlier = [&](const Value<>& segment) { return segments_.offset(segment + 1) <= index; };
    const Value<UIndex> last = maximum(segments_.count(), 1) - 1;
    // Unless some are empty, no more segments than items come first.
    const Value<UIndex> near = minimum(first + index % group, last);
    return end_of(bisect(first, select(ends_earlier(near), last, near), ends_earlier)) == index + 1;
  }

  const Segments& segments_;
  Buffer<std::uint32_t> words_;
};

}  // namespace

Function mark_segment_ends(Stream& stream, const Segments& segments, const Source& values) {
  // A bit an item is quickest to read, and is under 2% of 8 bytes.
  const bool crowded = segments.capacity() > values.count().capacity() / 16;
  if (item_bytes(values.types()) >= 8 || crowded || segments.capacity() == 0 ||
      segments.capacity() >= EndLists::crowded) {
    return mark_by_bits(stream, segments, values);
  }
  const EndLists lists(stream, segments, values.count());
  return closing_reader(values, [&](const Value<>& index) { return lists.has(index); });
}

}  // namespace treadle::primitives
