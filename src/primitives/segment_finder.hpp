#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Finds the segment that holds an item. The segment of every 256th item is looked up beforehand, which leaves each
/// item a search among the few segments near it.
class SegmentFinder {
 public:
  /// `segments` gives their number and `end_of` the index after one's last item, both in traced code.
  SegmentFinder(Stream& stream, std::uint64_t items, DType segment_type, const std::function<Value<Index>()>& segments,
                const Function& end_of);

  /// Whatever the ends are, it is below the number of segments, or 0.
  Value<Index> operator()(const Value<Index>& item) const;

 private:
  Function end_of_;
  Buffer<> guide_;
};

}  // namespace treadle::primitives
