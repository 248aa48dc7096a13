#include "primitives/segmented/segment_sort_job.hpp"

#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

namespace piece_list {

enum Header : std::uint8_t { Items, Segments, Pieces, HeaderWords };
enum Field : std::uint8_t { SegmentBegin, SegmentEnd, Number, FirstRow, FieldWords };

}  // namespace piece_list

TileShape default_batch(const DeviceProperties& device, unsigned words) {
  if (is_sequential(device)) return {1, 1 << 18};
  const Target& target = device.target;
  const std::uint32_t threads = target.subgroup_size >= 32 && target.shared_bytes >= 32 << 10 ? 256 : 128;
  // Beside the ranking's and the exchange's, a kernel has up to 4 KiB of small tables.
  const std::uint64_t room = target.shared_bytes - rank_shared_bytes({threads, target.subgroup_size}) - 4096;
  const auto items = std::min<std::uint64_t>({room / 4 / threads, 48 / (words + 1), 16});
  return {threads, static_cast<std::uint32_t>(std::max<std::uint64_t>(items, 2)), words == 1 ? 3U : 2U};
}

}  // namespace

Tuple SegmentSortShape::ranked_places(unsigned items) const {
  const unsigned stripe = rank_stripe(workgroup);
  const Value<> first = local_index() / stripe * (stripe * items) + local_index() % stripe;
  return make_list(items, [&](unsigned k) { return first + k * stripe; });
}

Tuple SegmentSortShape::striped_places(unsigned items) const {
  return make_list(items, [&](unsigned k) -> Value<> { return local_index() + k * workgroup.threads; });
}

SegmentSortShape segment_sort_shape(const DeviceProperties& device, const std::vector<DType>& types,
                                    const std::optional<TileShape>& tile) {
  const unsigned words = register_words(types, 1);
  TileShape batch = tile.value_or(default_batch(device, words));
  // A CPU's tile for a flat sort is far more than a GPU's thread has memory for.
  if (batch.threads == 1) batch.items = std::min(batch.items, default_batch(device, words).items);
  TileShape move = batch.threads == 1 ? TileShape{1, 1} : batch;
  // Items with one digit leave a tile together, so a larger one writes longer runs.
  if (!tile && words == 1 && device.target.subgroup_size == 32 && device.target.shared_bytes >= 48 << 10) {
    move.items = 24;
  }
  // A piece's row of counts is then small beside it, even where every other piece is nearly empty.
  const std::uint64_t least =
      DevicePolicy<std::uint64_t>{.parallel = 32 << 10, .sequential = 512 << 10}.on(device) / item_bytes(types);
  return {
      batch, move, round_up(std::max(least, move.size()), move.size()), {batch.threads, device.target.subgroup_size}};
}

SegmentPieces::SegmentPieces(Stream& stream, const Segments& segments, const Count& items,
                             const SegmentSortShape& shape)
    : item_capacity_(items.capacity()),
      piece_size_(shape.piece),
      most_pieces_(item_capacity_ / piece_size_ +
                   std::min(segments.capacity(), item_capacity_ / (shape.batch.size() + 1))),
      most_rows_(item_capacity_ / piece_size_ + std::min(segments.capacity(), item_capacity_ / (piece_size_ + 1))),
      words_(stream.device(), piece_list::HeaderWords + piece_list::FieldWords * most_pieces_) {
  enum Tally : std::uint8_t { Pieces, Rows, Faults, Tallies };
  const Buffer<std::uint32_t> tallies(stream.device(), Tallies);
  fill(stream, tallies, 0);
  const auto take = [&](Tally tally, const Value<>& amount) {
    return cast<UIndex>(tallies.view().atomic_add(unsigned{tally}, cast<std::uint32_t>(amount)));
  };
  // Segments take their places in any order, since nothing passes from one to another.
  const auto list = [&](const Value<UIndex>&, const Value<UIndex>& begin, const Value<UIndex>& end) {
    if_(begin < end && end - begin > shape.batch.size(), [&] {
      const Value<UIndex> count = ceil_div(end - begin, piece_size_);
      const Value<UIndex> first = take(Pieces, count);
      const Value<UIndex> first_row = take(Rows, select(count > 1, count, 0));
      for_(0, count, [&](const Value<UIndex>& number) {
        const Value<UIndex> place =
            (first + number) * unsigned{piece_list::FieldWords} + unsigned{piece_list::HeaderWords};
        const Tuple fields = {begin, end, number, first_row};
        for (unsigned k = 0; k < fields.size(); ++k) words_.store(place + k, cast<std::uint64_t>(fields[k]));
      });
    });
  };
  segments.check_each(stream, list, [&] { tallies.view().atomic_or(unsigned{Faults}, 1); });

  transform(stream, tallies.slice(Faults), [&](const SinkItem& faults) {
    const Tuple counts = {CountArgument(items).get(), segments.count(), tallies[unsigned{Pieces}]};
    for (unsigned k = 0; k < counts.size(); ++k) {
      words_.store(k, select(faults.input[0] == 0 && segments.count() != 0, cast<std::uint64_t>(counts[k]), 0));
    }
  });
}

Count SegmentPieces::items() const { return {words_.slice(piece_list::Items, 1), item_capacity_}; }
Value<UIndex> SegmentPieces::segments() const { return cast<UIndex>(words_[unsigned{piece_list::Segments}]); }
Count SegmentPieces::pieces() const { return {words_.slice(piece_list::Pieces, 1), most_pieces_}; }
std::uint64_t SegmentPieces::table_entries() const { return most_rows_ * digit_values; }

SegmentPieces::Piece SegmentPieces::operator[](const Value<UIndex>& number) const {
  const auto field = [&](unsigned which) {
    return cast<UIndex>(words_[number * unsigned{piece_list::FieldWords} + (piece_list::HeaderWords + which)]);
  };
  const Value<UIndex> segment_begin = field(piece_list::SegmentBegin);
  const Value<UIndex> segment_end = field(piece_list::SegmentEnd);
  const Value<UIndex> begin = segment_begin + field(piece_list::Number) * piece_size_;
  return {.begin = begin,
          .end = minimum(begin + piece_size_, segment_end),
          .segment_begin = segment_begin,
          .number = field(piece_list::Number),
          .siblings = ceil_div(segment_end - segment_begin, piece_size_),
          .first_row = field(piece_list::FirstRow)};
}

}  // namespace treadle::primitives
