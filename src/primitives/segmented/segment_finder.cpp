#include "primitives/segmented/segment_finder.hpp"

#include "primitives/common/bisection.hpp"
#include "primitives/common/count_argument.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t guide_spacing = 256;

Value<> segment_among(const Value<Index>& first, const Value<Index>& last, const Function& end_of,
                      const Value<Index>& item) {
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
        const Value<Index> k = global_index();
        const Value<Index> entries = ceil_div(extent(), guide_spacing);
        const Value<Index> last = maximum(segment_count.get(), 1) - 1;
        if_(k < entries,
            [&] { guide_.store(k, cast(segment_among(0, last, end_of, k * guide_spacing), guide_.type())); });
        if_(k == 0, [&] { guide_.store(entries, cast(last, guide_.type())); });
      });
}

Value<Index> SegmentFinder::operator()(const Value<Index>& item) const {
  const Value<Index> k = item / guide_spacing;
  return segment_among(cast<Index>(guide_[k]), cast<Index>(guide_[k + 1]), end_of_, item);
}

}  // namespace treadle::primitives
