#include "primitives/segmented/segment_finder.hpp"

#include "primitives/common/bisection.hpp"
#include "primitives/common/count_argument.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t guide_spacing = 256;

Value<> segment_among(const Value<UIndex>& first, const Value<UIndex>& last, const Function& end_of,
                      const Value<UIndex>& item) {
  return bisect(first, last, [&](const Value<>& segment) { return end_of({segment})[0] <= item; });
}

}  // namespace

SegmentFinder::SegmentFinder(Stream& stream, const Count& items, const Count& segments, const Function& end_of)
    : end_of_(end_of),
      guide_(stream.device(), counting_type(segments.capacity()), ceil_div(items.capacity(), guide_spacing) + 1) {
  constexpr std::uint32_t threads = 64;
  const CountArgument segment_count(segments);
  KernelCall call("segment_guide");
  call.with(guide_, segment_count, end_of)
      .launch(stream, items, {threads, std::uint64_t{threads} * guide_spacing}, [&] {
        const Value<UIndex> k = global_index<UIndex>();
        const Value<UIndex> entries = ceil_div(extent<UIndex>(), guide_spacing);
        const Value<UIndex> last = maximum(segment_count.get(), 1) - 1;
        if_(k < entries,
            [&] { guide_.store(k, cast(segment_among(0, last, end_of, k * guide_spacing), guide_.type())); });
        if_(k == 0, [&] { guide_.store(entries, cast(last, guide_.type())); });
      });
}

Value<UIndex> SegmentFinder::operator()(const Value<UIndex>& item) const {
  const Value<UIndex> k = item / guide_spacing;
  return segment_among(cast<UIndex>(guide_[k]), cast<UIndex>(guide_[k + 1]), end_of_, item);
}

}  // namespace treadle::primitives
