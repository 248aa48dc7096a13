#pragma once

#include "primitives/segmented/segments.hpp"
#include "treadle/primitives/monoid.hpp"

namespace treadle::primitives {

/// Segmented reduce and scan for a CPU. A thread loops over the segments of its tile, so no item is tested for being
/// the last. What a segment brings into each tile is found beforehand.
class SegmentWalk {
 public:
  SegmentWalk(Stream& stream, const Segments& segments, const Source& values, const TypedMonoid& op);

  /// `give` takes the number and the total of each segment that has items.
  void reduce(const Function& give) const;
  /// `writer` is a sink's.
  void scan(const Function& writer, bool inclusive) const;

 private:
  using Visit = std::function<void(const Value<>& index, const Tuple& item, const Tuple& before, const Tuple& after)>;
  using Part =
      std::function<void(const Value<>& segment, const Value<>& begin, const Value<>& end, const Tuple& carry)>;

  void launch(KernelCall& call, const std::function<void(const Value<>& start, const Value<>& end)>& body) const;
  Value<UIndex> segment_of(const Value<>& index) const;
  /// Gives `carry` combined with the items.
  Tuple walk(const Value<>& begin, const Value<>& end, const Tuple& carry, const Visit& visit = nullptr) const;
  /// Calls `part` for each segment's items in each tile.
  void for_each_part(KernelCall& call, const Part& part) const;

  Stream& stream_;
  const Segments& segments_;
  const Source& values_;
  const TypedMonoid& op_;
  std::vector<Buffer<>> carries_;
};

}  // namespace treadle::primitives
