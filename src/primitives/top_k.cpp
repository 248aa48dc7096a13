#include "treadle/primitives/top_k.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/count_argument.hpp"
#include "primitives/indexing.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/histogram.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

/// Finds the key at which the first items of an order end, a digit at a time from the highest: each round counts the
/// next digit of the keys that match so far, and picks the one where the running count reaches what is wanted.
class RadixSelection {
 public:
  using Wide = Value<std::uint64_t>;

  RadixSelection(Stream& stream, const Source& items, Order order, const std::function<Value<Index>()>& wanted)
      : stream_(stream), items_(items), order_(order), state_(stream.device(), fields) {
    const auto start = [&](const Value<>& field) {
      return cast<std::uint64_t>(select(field == key_field, 0, wanted()));
    };
    transform(stream, Source::generate(fields, start), state_);
    for (unsigned unknown = bits_of(radix_type_); unknown > 0; unknown -= std::min(unknown, round_bits))
      narrow(unknown);
  }

  /// The number of items taken, which is less than wanted if there are no more.
  Buffer<> taken() const { return state_.slice(taken_field, 1); }

  /// Calls `visit` with each taken item's index, its place among them in the source's order, and whether it is the last
  /// of them in the sorted order.
  void for_each_taken(const std::function<void(const Value<>&, const Value<>&, const Value<bool>&)>& visit) const {
    const Source ties = primitives::flagged_source(items_.count(), [&](const Value<>& index) {
      const primitives::FlaggedItem item = primitives::item_of(items_, index);
      const Value<> radix = ordered(item.values[0]);
      return primitives::FlaggedItem{{cast(radix == key(), count_type_)}, item.kept && radix <= key()};
    });
    exclusive_scan(stream_, ties, [&](const SinkItem& item) {
      const Value<bool> is_tie = item.input[0] != 0;
      const Value<Index> earlier = cast<Index>(item.result[0]);
      const Value<Index> wanted = cast<Index>(state_[ties_field]);
      if_(!is_tie || earlier < wanted,
          [&] { visit(item.index, item.rank - earlier + minimum(earlier, wanted), is_tie && earlier + 1 == wanted); });
    });
  }

 private:
  static constexpr unsigned round_bits = 11;
  // The state: the digits found so far, how many items that match them are taken, and how many are taken in all.
  static constexpr std::uint32_t key_field = 0;
  static constexpr std::uint32_t ties_field = 1;
  static constexpr std::uint32_t taken_field = 2;
  static constexpr std::uint32_t fields = 3;

  Value<> ordered(const Value<>& key) const { return order_ == Order::Descending ? ~radix_of(key) : radix_of(key); }
  Value<> key() const { return cast(state_.view().unchecked()[key_field], radix_type_); }

  /// Finds the highest digit of the lowest `unknown` bits.
  void narrow(unsigned unknown) {
    const unsigned bits = std::min(unknown, round_bits);
    const Param shift(Scalar(radix_type_, unknown - bits));
    const Param known(Scalar(radix_type_, low_bits(bits_of(radix_type_)) & ~low_bits(unknown)));
    const Param last_digit(static_cast<std::uint32_t>(low_bits(bits)));
    const Source digits = primitives::flagged_source(items_.count(), [&](const Value<>& index) {
      const primitives::FlaggedItem item = primitives::item_of(items_, index);
      const Value<> radix = ordered(item.values[0]);
      return primitives::FlaggedItem{{cast<std::uint32_t>(radix >> shift.get()) & last_digit.get()},
                                     item.kept && (radix & known.get()) == key()};
    });
    const Buffer<> counts(stream_.device(), count_type_, 1U << round_bits);
    histogram(stream_, digits, Bins::integers(counts.size()), counts);

    const Buffer<std::uint64_t> next(stream_.device(), fields);
    exclusive_scan(stream_, counts.slice(0, 1U << bits), [&](const SinkItem& digit) {
      const Wide wanted = state_[ties_field];
      const Wide before = cast<std::uint64_t>(digit.result[0]);
      const Wide count = cast<std::uint64_t>(digit.input[0]);
      if_((before < wanted || digit.index == 0) && (wanted <= before + count || digit.index == last_digit.get()), [&] {
        const Wide ties = minimum(wanted - before, count);
        next.store(key_field, cast<std::uint64_t>(key() | (cast(digit.index, radix_type_) << shift.get())));
        next.store(ties_field, ties);
        next.store(taken_field, state_[taken_field] - (wanted - before - ties));
      });
    });
    state_ = next;
  }

  Stream& stream_;
  const Source& items_;
  Order order_;
  Buffer<std::uint64_t> state_;
  DType radix_type_ = bits_type(items_.types()[0]);
  DType count_type_ = primitives::counting_type(items_.count().capacity());
};

}  // namespace

void top_k(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order) {
  primitives::check_fixed_widths("top_k", items);
  const std::uint64_t most = std::min(k.capacity(), items.count().capacity());
  const auto columns = map_list(items.types(), [&](DType type) { return Buffer<>(stream.device(), type, most); });
  sink.writer("top_k", Source::zip(columns), items.types());

  const RadixSelection selection(stream, items, order, [&] { return primitives::CountArgument(k).get(); });
  selection.for_each_taken([&](const Value<>& index, const Value<>& place, const Value<bool>&) {
    const Tuple item = primitives::item_of(items, index).values;
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column].store(place, item[column]);
  });
  sort(stream, Source::zip(columns).first(Count(selection.taken(), most)), sink,
       {.descending = order == Order::Descending});
}

void kth_element(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order) {
  constexpr std::string_view name = "kth_element";
  primitives::check_fixed_widths(name, items);
  if (!k.on_device() && k.capacity() >= items.count().capacity()) {
    throw ArgumentError(concat(name, ": there is no item ", k.capacity(), " among ", items.count().capacity()));
  }
  const Source one = primitives::flagged_source(1, [&](const Value<>& at) { return primitives::item_of(items, at); });
  const Function writer = sink.uncounted(name).writer(name, one, items.types());
  primitives::check_overlap(name, items.reader(), writer, false);

  const primitives::CountArgument rank(k);
  const RadixSelection selection(stream, items, order, [&] { return rank.get() + 1; });
  transform(stream, selection.taken(), [&](const SinkItem& taken) {
    check(cast<Index>(taken.input[0]) > rank.get(), "kth_element: k is not below the number of kept items");
  });
  selection.for_each_taken([&](const Value<>& index, const Value<>&, const Value<bool>& is_last) {
    if_(is_last, [&] {
      const Tuple item = primitives::item_of(items, index).values;
      writer(joined({Value<Index>(0), index}, joined(item, item)));
    });
  });
}

}  // namespace treadle
