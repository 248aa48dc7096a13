// Radix passes over the pieces of long segments. A segment of several pieces has rows in a table of digit counts, whose
// scan gives each piece its destinations. A segment of one piece counts its own digits as it is moved.
//
// The pieces scan their segment's rows themselves, a few digits each. That is one launch where a general scan takes two
// or more, and every launch is paid for even if there turn out to be no long segments.
#include "base/lists.hpp"
#include "primitives/segmented/segment_sort_job.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

/// The rows of a piece's segment, in which all pieces of one digit come before the next digit.
class SegmentRows {
 public:
  SegmentRows(const SegmentPieces::Piece& piece, const Buffer<>& table)
      : piece_(piece), table_(table.view().unchecked()) {}

  DType type() const { return table_.type(); }
  void store_count(const Value<>& digit, const Value<>& count) const {
    table_.store(first_of(digit) + piece_.number, cast(count, type()));
  }

  /// Turns the counts of this piece's share of the digits into their running sums.
  void scan_share(const WorkgroupShape& workgroup) const {
    constexpr unsigned run = 8;
    const Value<UIndex> begin = first_of(minimum(piece_.number * share(), digit_values));
    const Value<UIndex> end = first_of(minimum((piece_.number + 1) * share(), digit_values));
    const Value<> zero = cast(0, type());
    Var<> carry(zero);
    for_({begin, end, workgroup.threads * run}, [&](const Value<UIndex>& start) {
      const Value<UIndex> own = start + local_index() * run;
      Value<> sum = zero;
      const In<> table = table_.clipped();
      const Tuple sums =
          make_list(run, [&](unsigned k) { return sum = sum + table[select(own + k < end, own + k, table.size())]; });
      const ScanResult threads = workgroup_exclusive_scan(workgroup, {sum}, {zero}, lang::add_tuples);
      for (unsigned k = 0; k < run; ++k) {
        if_(own + k < end, [&] { table_.store(own + k, carry + threads.before[0] + sums[k]); });
      }
      carry += threads.total[0];
    });
  }

  /// After the scan: how many items of the segment have the digit, and how many of those are in earlier pieces.
  Value<> total(const Value<>& digit) const { return in_first(piece_.siblings, digit); }
  Value<> earlier(const Value<>& digit) const { return in_first(piece_.number, digit); }

 private:
  Value<UIndex> share() const { return ceil_div(Value<UIndex>(digit_values), piece_.siblings); }
  Value<UIndex> first_of(const Value<>& digit) const {
    return piece_.first_row * digit_values + piece_.siblings * digit;
  }

  Value<> in_first(const Value<UIndex>& pieces, const Value<>& digit) const {
    const Value<UIndex> begin = first_of(digit - digit % share());
    const auto before = [&](const Value<UIndex>& entry) {
      return select(entry == begin, 0, table_[maximum(entry, 1) - 1]);
    };
    return before(first_of(digit) + pieces) - before(first_of(digit));
  }

  SegmentPieces::Piece piece_;
  InOut<> table_;
};

/// One workgroup's part of one pass.
class PiecePass {
 public:
  using Word = Value<std::uint32_t>;

  PiecePass(const SegmentSortJob& job, const Function& reader, const Param& shift, const Buffer<>& table)
      : job_(job), reader_(reader), shift_(shift.get()), rows_(piece_, table) {}

  void count_into_table() const {
    if_(piece_.siblings > 1, [&] {
      count_digits();
      for_(own_digits(), [&](const Word& digit) { rows_.store_count(digit, counts_[digit]); });
    });
  }

  void move_to(const std::vector<Buffer<>>& columns) const {
    const InOut<> next = Shared<>(rows_.type(), digit_values).unchecked();
    const Value<> segment_begin = cast(piece_.segment_begin, next.type());
    if_(piece_.siblings > 1, [&] {
      scan_digits([&](const Word& digit) { return rows_.total(digit); },
                  [&](const Word& digit, const Value<>& before) {
                    next.store(digit, segment_begin + before + rows_.earlier(digit));
                  });
    }).else_([&] {
      count_digits();
      scan_digits([&](const Word& digit) { return cast(counts_[digit], next.type()); },
                  [&](const Word& digit, const Value<>& before) { next.store(digit, segment_begin + before); });
    });
    job_.shape.sequential() ? move_in_sequence(next, columns) : move_tiles(next, columns);
  }

 private:
  Range own_digits() const { return {local_index(), digit_values, threads_}; }

  // A pass beyond the key's bits only copies.
  Word digit_of(const Value<>& key) const {
    const Word mask = select(shift_ < job_.order.bits(), Word(digit_values - 1), 0);
    return cast<std::uint32_t>(job_.order.of(key) >> shift_) & mask;
  }

  void count_digits() const {
    for_(own_digits(), [&](const Word& digit) { counts_.store(digit, 0); });
    shared_barrier();
    const unsigned items = job_.shape.sequential() ? 1 : job_.shape.move.items;
    for_({piece_.begin, piece_.end, threads_ * items}, [&](const Value<UIndex>& start) {
      const Tuple own = job_.shape.striped_places(items);
      const Tuple keys = column_at(0, start, own);
      for (unsigned k = 0; k < items; ++k) {
        if_(start + own[k] < piece_.end, [&] { counts_.atomic_add(digit_of(keys[k]), 1); });
      }
    });
    shared_barrier();
  }

  void scan_digits(const std::function<Value<>(const Word& digit)>& count_of,
                   const std::function<void(const Word& digit, const Value<>& before)>& give) const {
    const auto share = static_cast<unsigned>(ceil_div(digit_values, threads_));
    const Range digits = {local_index() * share, minimum((local_index() + 1) * share, digit_values)};
    const Value<> zero = cast(0, rows_.type());
    Var<> sum(zero);
    for_(digits, [&](const Word& digit) { sum += count_of(digit); });
    sum = workgroup_exclusive_scan(job_.shape.workgroup, {sum.get()}, {zero}, lang::add_tuples).before[0];
    for_(digits, [&](const Word& digit) {
      give(digit, sum);
      sum += count_of(digit);
    });
  }

  /// Places past the piece's end read its last item again.
  Tuple column_at(std::size_t column, const Value<UIndex>& start, const Tuple& places) const {
    return map_list(places,
                    [&](const Value<>& place) { return reader_({minimum(start + place, piece_.end - 1)})[column]; });
  }

  void move_in_sequence(const InOut<>& next, const std::vector<Buffer<>>& columns) const {
    for_(piece_.begin, piece_.end, [&](const Value<>& index) {
      const Tuple item = reader_({index});
      const Word digit = digit_of(item[0]);
      const Value<> place = next[digit];
      next.store(digit, place + 1);
      for (std::size_t k = 0; k < columns.size(); ++k) columns[k].view().unchecked().store(place, item[k]);
    });
  }

  // A tile is first sorted in shared memory, so that items with one digit leave together.
  void move_tiles(const InOut<>& next, const std::vector<Buffer<>>& columns) const {
    const TileShape& tile = job_.shape.move;
    const Exchange exchange(tile.threads, tile.items);
    for_({piece_.begin, piece_.end, tile.size()}, [&](const Value<UIndex>& start) {
      const Word size = cast<std::uint32_t>(minimum(piece_.end - start, tile.size()));
      const Tuple taken = job_.shape.ranked_places(tile.items);
      const Tuple given = job_.shape.striped_places(tile.items);
      const Tuple keys = column_at(0, start, taken);
      const Tuple ranks = workgroup_rank(
          job_.shape.workgroup, tile.items,
          [&](unsigned k) { return select(taken[k] < size, digit_of(keys[k]), digit_values - 1); },
          [&](const Value<>& digit, const Value<>& first) {
            next.store(digit, next[digit] - cast(first, next.type()));
            // A digit's items end where the next one's begin.
            counts_.store((digit - 1) % digit_values, select(digit == 0, size, first));
          });
      const Tuple sorted = exchange(keys, ranks, given);
      const Tuple places =
          make_list(tile.items, [&](unsigned k) { return next[digit_of(sorted[k])] + cast(given[k], next.type()); });
      for (std::size_t column = 0; column < columns.size(); ++column) {
        const Tuple values = column == 0 ? sorted : exchange(column_at(column, start, taken), ranks, given);
        for (unsigned k = 0; k < tile.items; ++k) {
          if_(given[k] < size, [&] { columns[column].view().unchecked().store(places[k], values[k]); });
        }
      }
      shared_barrier();
      for_(own_digits(),
           [&](const Word& digit) { next.store(digit, next[digit] + cast(counts_[digit], next.type())); });
    });
  }

  const SegmentSortJob& job_;
  const Function& reader_;
  Word shift_;
  std::uint32_t threads_ = job_.shape.workgroup.threads;
  SegmentPieces::Piece piece_ = job_.pieces[workgroup_index<UIndex>()];
  SegmentRows rows_;
  InOut<std::uint32_t> counts_ = Shared<std::uint32_t>(digit_values).unchecked();
};

}  // namespace

void sort_long_segments(Stream& stream, const SegmentSortJob& job, const std::vector<Buffer<>>& spare, bool in_place) {
  const std::uint64_t entries = job.pieces.table_entries();
  const Buffer<> table(stream.device(), counting_type(spare[0].size()), std::max<std::uint64_t>(entries, 1));
  const TileShape& tile = job.shape.move;
  // The last pass writes the output, and in place the first must not.
  const std::uint64_t passes =
      round_up(std::max<std::uint64_t>(ceil_div(job.order.bits(), digit_bits), 1), in_place ? 2 : 1);
  Function reader = job.reader;
  for (unsigned pass = 0; pass < passes; ++pass) {
    const Param shift(pass * digit_bits);
    const std::vector<Buffer<>>& to = (passes - pass) % 2 == 1 ? job.sorted : spare;
    const auto call = [&](std::string_view name) {
      return KernelCall(name).with(reader, shift, table, job.order, job.shape, job.pieces);
    };
    if (entries != 0) {
      call("count_segment_digits").launch(stream, job.pieces.pieces(), {tile.threads, 1}, [&] {
        PiecePass(job, reader, shift, table).count_into_table();
      });
      KernelCall("scan_segment_digits")
          .with(table, job.shape, job.pieces)
          .launch(stream, job.pieces.pieces(), {tile.threads, 1}, [&] {
            const SegmentPieces::Piece piece = job.pieces[workgroup_index<UIndex>()];
            if_(piece.siblings > 1, [&] { SegmentRows(piece, table).scan_share(job.shape.workgroup); });
          });
    }
    call("move_segment_pieces").with(to).launch(stream, job.pieces.pieces(), {tile.threads, 1, tile.residents}, [&] {
      PiecePass(job, reader, shift, table).move_to(to);
    });
    reader = Source::zip(to).reader();
  }
}

}  // namespace treadle::primitives
