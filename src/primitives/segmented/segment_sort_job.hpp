// What the parts of a segmented sort share.
#pragma once

#include "primitives/segmented/segments.hpp"
#include "primitives/sort/sort_options.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::primitives {

/// How a segmented sort shares out its items. A tile of one thread asks for the forms that suit a CPU.
struct SegmentSortShape {
  TileShape batch;      ///< Whole segments that one workgroup sorts. One that is larger is long.
  TileShape move;       ///< The items of a long segment that are ranked at once.
  std::uint64_t piece;  ///< The items of a long segment that one workgroup takes.
  WorkgroupShape workgroup;

  void add_to(KernelCall& call) const { call.with(batch.items, move.items, piece); }
  bool sequential() const { return workgroup.threads == 1; }

  /// The places in a tile of a thread's items, in the order in which workgroup_rank() takes them.
  Tuple ranked_places(unsigned items) const;
  /// The places for which neighbouring threads touch neighbouring items.
  Tuple striped_places(unsigned items) const;
};

SegmentSortShape segment_sort_shape(const DeviceProperties& device, const std::vector<DType>& types,
                                    const std::optional<TileShape>& tile);

/// Checks the offsets, and cuts the long segments into pieces. If the offsets are wrong all of its counts are 0.
class SegmentPieces {
 public:
  struct Piece {
    Value<UIndex> begin;
    Value<UIndex> end;
    Value<UIndex> segment_begin;
    Value<UIndex> number;     ///< Within its segment.
    Value<UIndex> siblings;   ///< How many pieces its segment has.
    Value<UIndex> first_row;  ///< Of its segment in a table with a row for each piece of those that have several.
  };

  SegmentPieces(Stream& stream, const Segments& segments, const Count& items, const SegmentSortShape& shape);

  void add_to(KernelCall& call) const { call.with(words_); }

  Count items() const;
  Value<UIndex> segments() const;
  Count pieces() const;
  /// The most that table can need. Its rows have an entry for each value of a digit.
  std::uint64_t table_entries() const;

  Piece operator[](const Value<UIndex>& number) const;

 private:
  std::uint64_t item_capacity_;
  std::uint64_t piece_size_;
  std::uint64_t most_pieces_;
  std::uint64_t most_rows_;
  Buffer<std::uint64_t> words_;  ///< The counts and then the pieces, together so that they take one binding.
};

struct SegmentSortJob {
  Function reader;
  /// Where the items end. The reader reads none of it, or each item where its own index is.
  std::vector<Buffer<>> sorted;
  KeyOrder order;
  SegmentSortShape shape;
  SegmentPieces pieces;
};

/// In workgroups of several threads.
void sort_short_segments(Stream& stream, const SegmentSortJob& job, const Segments& segments);
/// `spare` has room for all the items.
void sort_long_segments(Stream& stream, const SegmentSortJob& job, const std::vector<Buffer<>>& spare, bool in_place);

}  // namespace treadle::primitives
