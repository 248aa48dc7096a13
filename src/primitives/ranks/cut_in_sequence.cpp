#include "primitives/ranks/cut_in_sequence.hpp"

#include "base/lists.hpp"
#include "primitives/common/packing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/ranks/cuts.hpp"
#include "primitives/ranks/quickselect.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/order_statistics.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {
namespace {

/// Fewer items do not repay handing them to a thread.
constexpr std::uint64_t least_piece = 1 << 14;
/// The keys of a longer line would not stay in a core's own cache.
constexpr std::uint64_t longest_whole_line = 1 << 16;

/// Lines are cut into pieces only as far as it takes to keep the cores busy, since pieces must be counted first.
std::uint64_t pieces_per_line(const Device& device, const Matrices& lines) {
  const std::uint64_t wanted = ceil_div(4 * core_count(device.properties()), lines.count);
  return std::max(std::clamp<std::uint64_t>(lines.rows / least_piece, 1, wanted), ceil_div(lines.rows, 1ULL << 31));
}

Value<> key_at(const Function& reader, const Value<UIndex>& index) {
  return key_in(Order::Ascending, reader({index})[0]);
}

/// Some consecutive items of a line, and what one thread must know to move them.
struct Piece {
  Value<UIndex> first;  ///< Of the line.
  Value<UIndex> begin;
  Value<UIndex> end;
  Value<UIndex> rank;
  Value<> cut;             ///< The key that has the rank.
  Value<UIndex> below;     ///< How many of the line's keys are less.
  Value<UIndex> less = 0;  ///< How many before the piece are.
  Value<UIndex> ties = 0;  ///< How many before the piece are equal to it.
};

/// Packs each chunk of a piece into its two sides, and writes those out in loops that have no branch.
class PieceMover {
 public:
  PieceMover(const Function& reader, const Function& writer, const Piece& piece)
      : reader_(reader),
        writer_(writer),
        piece_(piece),
        early_ties_(piece.rank - piece.below),
        ties_(piece.ties),
        before_(piece.first + piece.less + minimum(piece.ties, early_ties_)),
        after_(middle() + 1 + (piece.begin - before_) - cast<UIndex>(piece.ties > early_ties_)) {}

  void run() {
    for_({piece_.begin, piece_.end, chunk, Unroll::Never}, [&](const Value<UIndex>& start) {
      const Value<UIndex> size = minimum(piece_.end - start, chunk);
      choose_sides(start, size);
      move(start, size);
    });
  }

 private:
  static constexpr unsigned chunk = 256;
  static constexpr std::uint32_t goes_after = 0;
  static constexpr std::uint32_t goes_before = 1;
  static constexpr std::uint32_t tie = 2;

  Value<UIndex> middle() const { return piece_.first + piece_.rank; }

  void put(const Value<UIndex>& place, const Value<UIndex>& index, const Tuple& item) const {
    writer_(joined({place, index}, joined(item, item)));
  }

  /// Fills `sides_`. The tie that takes the rank goes to neither side, and is written here.
  void choose_sides(const Value<UIndex>& start, const Value<UIndex>& size) {
    count_to(size, [&](const Value<UIndex>& k) {
      const Value<> key = key_at(reader_, start + k);
      sides_.store(k, select(key == piece_.cut, tie, cast<std::uint32_t>(key < piece_.cut)));
    });
    Var<std::uint32_t> all_sides(0);
    count_to(size, [&](const Value<UIndex>& k) { all_sides |= sides_[k]; });
    const InOut<> tied = packed_array(DType::U32, chunk);
    const Value<> count = pack(select(all_sides < tie, 0, size), {tied}, [&](const Value<UIndex>& k) {
      return FlaggedValue{cast<std::uint32_t>(k), {sides_[k] == tie}};
    })[0];
    count_to(count, [&](const Value<UIndex>& number) {
      const Value<UIndex> k = cast<UIndex>(tied[number]);
      if_(ties_ == early_ties_, [&] { put(middle(), start + k, reader_({start + k})); }).else_([&] {
        sides_.store(k, select(ties_ < early_ties_, goes_before, goes_after));
      });
      ties_ += 1;
    });
  }

  // The last column is each item's place in the chunk. Those that the writer does not use are dead code.
  void move(const Value<UIndex>& start, const Value<UIndex>& size) {
    const std::vector<DType> types = joined(reader_.result_types(), {DType::U32});
    Tuple counts;
    const auto columns = make_list(types.size(), [&](unsigned column) {
      const DType type = types[column];
      const DType held = size_of(type) < 4 ? DType::U32 : type;
      const std::vector<InOut<>> parts = {packed_array(held, chunk), packed_array(held, chunk)};
      const Tuple sizes = pack(size, parts, [&](const Value<UIndex>& k) {
        const Value<> value = joined(reader_({start + k}), {cast<std::uint32_t>(k)})[column];
        return FlaggedValue{held == type ? value : widened_bits(value),
                            {sides_[k] == goes_before, sides_[k] == goes_after}};
      });
      if (column == 0) counts = sizes;
      return parts;
    });
    for (const unsigned side : {0, 1}) {
      Var<UIndex>& next = side == 0 ? before_ : after_;
      const Value<UIndex> first = next.get();
      count_to(counts[side], [&](const Value<UIndex>& k) {
        const Tuple values = make_list(types.size(), [&](unsigned column) {
          const Value<> value = columns[column][side][k];
          return size_of(types[column]) < 4 ? narrowed_bits(value, types[column]) : value;
        });
        put(first + k, start + cast<UIndex>(values.back()), sublist(values, 0, values.size() - 1));
      });
      next += cast<UIndex>(counts[side]);
    }
  }

  static Value<> widened_bits(const Value<>& value) {
    return cast<std::uint32_t>(is_float(value.type()) ? bitcast(value, bits_type(value.type())) : value);
  }
  static Value<> narrowed_bits(const Value<>& word, DType type) {
    return is_float(type) ? bitcast(cast(word, bits_type(type)), type) : cast(word, type);
  }

  const Function& reader_;
  const Function& writer_;
  Piece piece_;
  Value<UIndex> early_ties_;  ///< So many ties go before the rank, and the next one takes it.
  Var<UIndex> ties_;
  Var<UIndex> before_;
  Var<UIndex> after_;
  InOut<> sides_ = Local<>(DType::U32, chunk).unchecked();
};

/// One thread finds each line's cut and moves its items while they are in its cache.
void cut_whole_lines(Stream& stream, const Function& reader, const Matrices& lines, std::uint64_t rank,
                     const Function& writer) {
  const std::uint32_t room = room_for_line(lines.rows);
  const std::uint64_t together = ceil_div(least_piece, lines.rows);
  const Param wanted = Param::uindex(rank);
  const Param length = Param::uindex(lines.rows);
  const Param share = Param::uindex(together * lines.rows);
  const Param size = Param::uindex(lines.count * lines.rows);
  KernelCall call("cut_lines");
  call.with(reader, writer, room, wanted, length, share, size)
      .launch(stream, ceil_div(lines.count, together), {1}, [&] {
        const Value<UIndex> begin = workgroup_index<UIndex>() * share.get();
        for_({begin, minimum(begin + share.get(), size.get()), length.get()}, [&](const Value<UIndex>& first) {
          const DType bits = bits_type(reader.result_types()[0]);
          const InOut<> keys = packed_array(size_of(bits) == 8 ? DType::U64 : DType::U32, room);
          count_to(length.get(),
                   [&](const Value<UIndex>& k) { keys.store(k, cast(key_at(reader, first + k), keys.type())); });
          const RankedKey cut = quickselect(keys, cast<std::uint32_t>(length.get()), cast<std::uint32_t>(wanted.get()));
          PieceMover(reader, writer,
                     {first, first, first + length.get(), wanted.get(), cast(cut.key, bits), cast<UIndex>(cut.below)})
              .run();
        });
      });
}

/// All threads find the cuts, and then share each line in pieces.
class CutInPieces {
 public:
  CutInPieces(Stream& stream, const Source& items, const Matrices& lines, std::uint64_t rank)
      : stream_(stream), items_(items), lines_(lines), rank_(Param::uindex(rank)) {
    const Source keys =
        Source::generate(items.count(), [&](const Value<UIndex>& index) { return key_at(items.reader(), index); });
    const Source ranks =
        Source::generate(lines.count, [&](const Value<>&) { return cast<std::uint64_t>(rank_.get()); });
    order_statistics(stream, keys, {{lines.count, lines.rows}, 1}, ranks, [&](const SinkItem& line) {
      for (unsigned k = 0; k < 2; ++k) cuts_.store(2 * line.rank + k, cast<std::uint64_t>(line.result[k]));
    });
  }

  void add_to(KernelCall& call) const {
    call.with(items_.reader(), rank_, length_, size_, piece_count_, cuts_, counts_);
  }

  void move(const Function& writer) const {
    if (pieces_ > 1) launch(KernelCall("count_before_cut"), [&](const Piece& piece) { count(piece); });
    launch(KernelCall("move_around_cut").with(writer), [&](Piece piece) {
      Var<UIndex> less(0);
      Var<UIndex> ties(0);
      const Value<UIndex> own = workgroup_index<UIndex>();
      for_(own - own % piece_count_.get(), own, [&](const Value<UIndex>& earlier) {
        less += counts_[2 * earlier];
        ties += counts_[2 * earlier + 1];
      });
      piece.less = less.get();
      piece.ties = ties.get();
      PieceMover(items_.reader(), writer, piece).run();
    });
  }

 private:
  void launch(KernelCall call, const std::function<void(const Piece&)>& body) const {
    call.with(*this).launch(stream_, lines_.count * pieces_, {1}, [&] {
      const Value<UIndex> line = workgroup_index<UIndex>() / piece_count_.get();
      const Value<UIndex> share = ceil_div(length_.get(), piece_count_.get());
      const Value<UIndex> first = line * length_.get();
      const Value<UIndex> line_end = minimum(first + length_.get(), size_.get());
      const Value<UIndex> begin = minimum(first + workgroup_index<UIndex>() % piece_count_.get() * share, line_end);
      body({first, begin, minimum(begin + share, line_end), rank_.get(),
            cast(cuts_[2 * line], bits_type(items_.types()[0])), cast<UIndex>(cuts_[2 * line + 1])});
    });
  }

  void count(const Piece& piece) const {
    Var<std::uint32_t> less(0);
    Var<std::uint32_t> ties(0);
    for_(piece.begin, piece.end, [&](const Value<UIndex>& index) {
      const Value<> key = key_at(items_.reader(), index);
      less += cast<std::uint32_t>(key < piece.cut);
      ties += cast<std::uint32_t>(key == piece.cut);
    });
    counts_.store(2 * workgroup_index<UIndex>(), less);
    counts_.store(2 * workgroup_index<UIndex>() + 1, ties);
  }

  Stream& stream_;
  const Source& items_;
  Matrices lines_;
  std::uint64_t pieces_ = pieces_per_line(stream_.device(), lines_);
  Param rank_;
  Param length_ = Param::uindex(lines_.rows);
  Param size_ = Param::uindex(lines_.rows * lines_.count);  ///< It makes a UIndex wide enough.
  Param piece_count_ = Param::uindex(pieces_);
  /// For each line: the key that has the rank, and how many are less.
  Buffer<std::uint64_t> cuts_{stream_.device(), 2 * lines_.count};
  /// For each piece: how many of its keys are less than that, and how many equal to it.
  Buffer<std::uint32_t> counts_{stream_.device(), pieces_ > 1 ? 2 * lines_.count* pieces_ : 1};
};

}  // namespace

void cut_in_sequence(Stream& stream, const Source& items, const Matrices& lines, std::uint64_t rank,
                     const Function& writer) {
  if (lines.count == 0) return;
  if (lines.rows <= longest_whole_line) return cut_whole_lines(stream, items.reader(), lines, rank, writer);
  CutInPieces(stream, items, lines, rank).move(writer);
}

}  // namespace treadle::primitives
