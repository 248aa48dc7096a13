// Selection finds the key at each cut. A scan then counts the lesser and the equal keys before each item, which says
// how many earlier items fall before each cut, and so where the item goes.
#include "primitives/ranks/cuts.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/ranks/cut_in_sequence.hpp"
#include "primitives/ranks/rank_job.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/directed_scan.hpp"
#include "treadle/primitives/order_statistics.hpp"

namespace treadle {
namespace primitives {
namespace {

class CutLines {
 public:
  CutLines(Stream& stream, const Source& items, const Matrices& matrices, const Cuts& cuts)
      : items_(items), matrices_(matrices), cuts_(cuts), cells_(stream.device(), found_type(), Fields * slots() + 1) {
    const Source keys = Source::generate(items.count(), [&](const Value<>& index) {
      const FlaggedItem item = item_of(items, index);
      const Value<> key = key_in(cuts.order, item.values[0]);
      return select(item.kept, key, Scalar::highest(key.type()));
    });
    const auto size_of_cut = [&](const Value<UIndex>& slot) {
      Value<UIndex> size = CountArgument(cuts.sizes[0]).get();
      for (unsigned k = 1; k < cuts.sizes.size(); ++k)
        size = select(slot / line_count() == k, CountArgument(cuts.sizes[k]).get(), size);
      return minimum(size, rows_.get());
    };
    // A cut before all items has the key of one after the first.
    const Source ranks = Source::generate(
        slots(), [&](const Value<UIndex>& slot) { return cast<std::uint64_t>(maximum(size_of_cut(slot), 1) - 1); });
    order_statistics(stream, keys, axis(), ranks, [&](const SinkItem& slot) {
      const Tuple fields = {slot.result[0], slot.result[1], size_of_cut(slot.rank)};
      for (unsigned k = 0; k < Fields; ++k)
        found_.store(Value<UIndex>(slot.rank) * unsigned{Fields} + k, cast(fields[k], found_.type()));
    });
  }

  /// Room for one count, which takes no binding of its own.
  Buffer<> spare_count() const { return cells_.slice(Fields * slots()); }
  Axis axis() const { return {{matrices_.count, matrices_.rows, matrices_.columns}, 1}; }
  std::uint64_t lines() const { return matrices_.count * matrices_.columns; }

  /// For each cut, whether the item's key is less than the cut's and whether it is equal, as numbers to add up.
  Source comparisons() const {
    const auto compare = [&](const Value<>& index) {
      const FlaggedItem item = item_of(items_, index);
      const Value<> key = cast(key_in(cuts_.order, item.values[0]), found_.type());
      const DType counter = counting_type(matrices_.rows);
      Tuple flags;
      for (unsigned k = 0; k < cuts_.sizes.size(); ++k) {
        const Value<> at_cut = found(k, line_of(index), Key);
        flags.insert(flags.end(), {cast(key < at_cut, counter), cast(key == at_cut, counter)});
      }
      return FlaggedItem{flags, item.kept};
    };
    if (items_.is_filtered()) return flagged_source(items_.count(), compare);
    return Source::generate(items_.count(), [&](const Value<>& index) { return compare(index).values; });
  }

  /// Takes an item's comparisons, and their sums over the earlier items of its line.
  PlacedItem placed(const SinkItem& item) const {
    const Value<UIndex> line = line_of(item.index);
    const Value<UIndex> row = matrices_.columns == 1 ? item.index : item.index / columns_.get();
    const Value<UIndex> own = lines() == 1 ? row : row % rows_.get();
    // Of the part being tried: where it starts, and how many earlier items fall before it.
    Value<UIndex> start = 0;
    Value<UIndex> passed = 0;
    Value<UIndex> place = 0;
    Value<bool> is_placed = false;
    for (unsigned k = 0; k < cuts_.sizes.size(); ++k) {
      const Value<UIndex> earlier_ties = cast<UIndex>(item.result[2 * k + 1]);
      for (unsigned short_by = cuts_.isolates_last ? 2 : 1; short_by-- > 0;) {
        const Value<UIndex> end = cast<UIndex>(found(k, line, Size)) - short_by;
        const Value<UIndex> ties = end - cast<UIndex>(found(k, line, Below));
        const Value<UIndex> earlier = cast<UIndex>(item.result[2 * k]) + minimum(earlier_ties, ties);
        place = select(is_placed, place, start + earlier - passed);
        is_placed = item.input[2 * k] != 0 || (item.input[2 * k + 1] != 0 && earlier_ties < ties);
        start = end;
        passed = earlier;
      }
    }
    place = select(is_placed, place, start + own - passed);
    const Value<UIndex> shift = place - own;
    return {item.index, line, place, start, item.index + (matrices_.columns == 1 ? shift : shift * columns_.get())};
  }

 private:
  /// Of each cut in each line: the last key before it, how many keys are less than that, and how many are before it.
  enum Field : std::uint8_t { Key, Below, Size, Fields };

  std::uint64_t slots() const { return lines() * cuts_.sizes.size(); }
  DType found_type() const { return size_of(items_.types()[0]) == 8 ? DType::U64 : counting_type(matrices_.rows); }
  Value<UIndex> line_count() const { return line_count_.get(); }

  Value<UIndex> line_of(const Value<UIndex>& index) const {
    if (lines() == 1) return 0;
    if (matrices_.columns == 1) return index / rows_.get();
    return index / columns_.get() / rows_.get() * columns_.get() + index % columns_.get();
  }

  Value<> found(unsigned cut, const Value<UIndex>& line, unsigned which) const {
    return found_.view().unchecked()[(line_count() * cut + line) * unsigned{Fields} + which];
  }

  const Source& items_;
  Matrices matrices_;
  const Cuts& cuts_;
  Param rows_ = Param::uindex(matrices_.rows);
  Param columns_ = Param::uindex(matrices_.columns);
  Param line_count_ = Param::uindex(lines());
  Buffer<> cells_;
  Buffer<> found_ = cells_.slice(0, Fields* slots());
};

}  // namespace

Value<> key_in(Order order, const Value<>& item) {
  Value<> key = key_of_item(item);
  if (is_float(item.type())) key = key + cast(key == low_bits(bits_of(key.type()) - 1), key.type());
  return order == Order::Descending ? ~key : key;
}

std::optional<Buffer<>> for_each_placed(Stream& stream, const Source& items, const Matrices& matrices, const Cuts& cuts,
                                        const std::function<void(const PlacedItem&)>& visit) {
  const CutLines lines(stream, items, matrices, cuts);
  const Sink sink = [&](const SinkItem& item) { visit(lines.placed(item)); };
  if (lines.lines() != 1) {
    exclusive_scan_along(stream, lines.comparisons(), lines.axis(), sink);
    return std::nullopt;
  }
  exclusive_scan(stream, lines.comparisons(), sink.counting(lines.spare_count()));
  return lines.spare_count();
}

}  // namespace primitives

void partition_along(Stream& stream, const Source& items, const Axis& axis, const std::vector<std::uint64_t>& ranks,
                     const Sink& sink) {
  using namespace primitives;
  constexpr std::string_view name = "partition_along";
  check_unfiltered(name, items);
  check_fixed_widths(name, items);
  if (items.count().on_device()) throw ArgumentError(concat(name, ": the source's count must be on the host"));
  const Matrices matrices = matrices_of(name, axis, items.count().capacity());
  if (ranks.empty() || std::ranges::adjacent_find(ranks, std::greater_equal()) != ranks.end() ||
      ranks.back() >= matrices.rows) {
    throw ArgumentError(concat(name, ": there must be ranks, which ascend and are below the length ", matrices.rows));
  }
  // A sink is told an index apart from the rank only when its source is filtered.
  const Source as_seen(items.count(), stand_in(0, joined(items.types(), {DType::Bool})).reader(), true);
  const Function writer = sink.uncounted(name).writer(name, as_seen, items.types());
  check_overlap(name, items.reader(), writer, false);
  check_same_device(name, stream, writer);
  if (is_sequential(stream.device()) && matrices.columns == 1 && ranks.size() == 1) {
    return cut_in_sequence(stream, items, matrices, ranks[0], writer);
  }
  const Cuts cuts = {map_list(ranks, [](std::uint64_t rank) { return Count(rank + 1); }), true};
  for_each_placed(stream, items, matrices, cuts, [&](const PlacedItem& placed) {
    const Tuple item = items.reader()({placed.index});
    writer(joined({placed.moved, placed.index}, joined(item, item)));
  });
}

}  // namespace treadle
