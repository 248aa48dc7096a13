#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Finds the segment that holds an item. The segment of every 256th item is looked up beforehand, which leaves each
/// item a search among the few segments near it.
class SegmentFinder {
 public:
  /// `end_of` gives the index after a segment's last item.
  SegmentFinder(Stream& stream, const Count& items, const Count& segments, const Function& end_of);

  /// The item is below the count. Whatever the ends are, the result is below the number of segments, or 0.
  Value<UIndex> operator()(const Value<UIndex>& item) const;

 private:
  Function end_of_;
  Buffer<> guide_;
};

}  // namespace treadle::primitives
