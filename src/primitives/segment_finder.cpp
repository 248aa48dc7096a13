#include "primitives/segment_finder.hpp"

#include "primitives/bisection.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t guide_spacing = 256;

Value<> segment_among(const Value<Index>& first, const Value<Index>& last, const Function& end_of,
                      const Value<Index>& item) {
  return bisect(first, last, [&](const Value<>& segment) { return end_of({segment})[0] <= item; });
}

}  // namespace

SegmentFinder::SegmentFinder(Stream& stream, std::uint64_t items, DType segment_type,
                             const std::function<Value<Index>()>& segments, const Function& end_of)
    : end_of_(end_of), guide_(stream.device(), segment_type, ceil_div(items, guide_spacing) + 1) {
  const auto guide = [&](const Value<>& k) {
    const Value<Index> item = minimum(k * guide_spacing, Param::index(items).get());
    return cast(segment_among(0, maximum(segments(), 1) - 1, end_of, item), segment_type);
  };
  transform(stream, Source::generate(guide_.size(), guide), guide_);
}

Value<Index> SegmentFinder::operator()(const Value<Index>& item) const {
  const Value<Index> k = item / guide_spacing;
  return segment_among(cast<Index>(guide_[k]), cast<Index>(guide_[k + 1]), end_of_, item);
}

}  // namespace treadle::primitives
