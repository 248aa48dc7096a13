#include "primitives/ranks/cut_in_sequence.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/ranks/cuts.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/order_statistics.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {
namespace {

/// Lines are cut into pieces only as far as it takes to keep the cores busy, since pieces must be counted first.
std::uint64_t pieces_per_line(const Device& device, const Matrices& lines) {
  const std::uint64_t wanted = ceil_div(4 * core_count(device.properties()), lines.count);
  return std::max(std::clamp<std::uint64_t>(lines.rows >> 14, 1, wanted), ceil_div(lines.rows, 1ULL << 31));
}

class SequentialCut {
 public:
  SequentialCut(Stream& stream, const Source& items, const Matrices& lines, std::uint64_t rank)
      : stream_(stream), items_(items), lines_(lines), rank_(Param::uindex(rank)) {
    const Source keys = Source::generate(items.count(), [&](const Value<UIndex>& index) { return key_at(index); });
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
    launch(KernelCall("move_around_cut").with(writer), [&](const Piece& piece) { move(piece, writer); });
  }

 private:
  static constexpr unsigned chunk = 128;
  static constexpr unsigned unrolled = 4;

  struct Piece {
    Value<UIndex> line;
    Value<UIndex> begin;
    Value<UIndex> end;
    Value<> cut;  ///< The key that has the rank.
  };

  Value<> key_at(const Value<UIndex>& index) const { return key_in(Order::Ascending, items_.reader()({index})[0]); }

  void launch(KernelCall call, const std::function<void(const Piece&)>& body) const {
    call.with(*this).launch(stream_, lines_.count * pieces_, {1}, [&] {
      const Value<UIndex> line = workgroup_index<UIndex>() / piece_count_.get();
      const Value<UIndex> share = ceil_div(length_.get(), piece_count_.get());
      const Value<UIndex> line_end = minimum((line + 1) * length_.get(), size_.get());
      const Value<UIndex> begin =
          minimum(line * length_.get() + workgroup_index<UIndex>() % piece_count_.get() * share, line_end);
      body({line, begin, minimum(begin + share, line_end), cast(cuts_[2 * line], bits_type(items_.types()[0]))});
    });
  }

  void count(const Piece& piece) const {
    Var<std::uint32_t> less(0);
    Var<std::uint32_t> ties(0);
    for_(piece.begin, piece.end, [&](const Value<UIndex>& index) {
      const Value<> key = key_at(index);
      less += cast<std::uint32_t>(key < piece.cut);
      ties += cast<std::uint32_t>(key == piece.cut);
    });
    counts_.store(2 * workgroup_index<UIndex>(), less);
    counts_.store(2 * workgroup_index<UIndex>() + 1, ties);
  }

  void move(const Piece& piece, const Function& writer) const {
    Var<UIndex> less(0);
    Var<UIndex> ties(0);
    for_(piece.line * piece_count_.get(), workgroup_index<UIndex>(), [&](const Value<UIndex>& earlier) {
      less += counts_[2 * earlier];
      ties += counts_[2 * earlier + 1];
    });
    const Value<UIndex> first = piece.line * length_.get();
    const Value<UIndex> middle = first + rank_.get();
    // So many ties go before the rank, and the next one takes it.
    const Value<UIndex> early_ties = rank_.get() - cast<UIndex>(cuts_[2 * piece.line + 1]);
    Var<UIndex> before(first + less + minimum(ties.get(), early_ties));
    Var<UIndex> after(middle + 1 + (piece.begin - before) - cast<UIndex>(ties > early_ties));

    const auto put = [&](const Value<UIndex>& index, const Value<UIndex>& place) {
      const Tuple item = items_.reader()({index});
      writer(joined({place, index}, joined(item, item)));
    };
    // The side cannot be predicted, so it is 0 or 1 in arithmetic that no compiler turns into a branch.
    const auto put_on_side = [&](const Value<UIndex>& index, const Value<UIndex>& goes_before) {
      put(index, after + ((before - after) & -goes_before));
      before += goes_before;
      after += 1 - goes_before;
    };
    constexpr std::uint32_t tie = 2;
    const InOut<> sides = Local<>(DType::U32, chunk).unchecked();
    for_({piece.begin, piece.end, chunk, Unroll::Never}, [&](const Value<UIndex>& start) {
      const Value<UIndex> size = minimum(piece.end - start, chunk);
      Var<std::uint32_t> all_sides(0);
      count_to(size, [&](const Value<UIndex>& k) {
        const Value<> key = key_at(start + k);
        const Value<> side = cast<std::uint32_t>(key < piece.cut) + tie * cast<std::uint32_t>(key == piece.cut);
        sides.store(k, side);
        all_sides |= side;
      });
      const Value<UIndex> quick_groups = select(all_sides < tie, size / unrolled, 0);
      count_to(quick_groups, [&](const Value<UIndex>& group) {
        for_(0, unrolled, [&](const Value<>& k) {
          put_on_side(start + group * unrolled + k, cast<UIndex>(sides[group * unrolled + k]));
        });
      });
      for_(quick_groups * unrolled, size, [&](const Value<UIndex>& k) {
        Var<UIndex> goes_before(cast<UIndex>(sides[k]));
        if_(goes_before == tie, [&] {
          ties += 1;
          if_(ties == early_ties + 1, [&] {
            put(start + k, middle);
            continue_();
          });
          goes_before = cast<UIndex>(ties <= early_ties);
        });
        put_on_side(start + k, goes_before.get());
      });
    });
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
  if (lines.count != 0) SequentialCut(stream, items, lines, rank).move(writer);
}

}  // namespace treadle::primitives
