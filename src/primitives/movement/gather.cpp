#include "treadle/primitives/gather.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/histogram/atomic_combine.hpp"
#include "primitives/histogram/atomic_sums.hpp"
#include "primitives/histogram/bin_counter.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace primitives {
namespace {

void check_are_indices(std::string_view caller, const Source& indices) {
  const std::vector<DType> types = indices.types();
  if (types.size() != 1 || !is_integer(types[0])) {
    throw ArgumentError(concat(caller, ": an index is one integer, not ", types_text(types)));
  }
}

/// One scatter, whose arguments have been checked.
class Scattering {
 public:
  Scattering(Stream& stream, const Source& values, const Source& indices, const Sink& targets)
      : stream_(stream),
        targets_(checked_targets(values, targets)),
        size_(targets_[0].size()),
        items_(placed_values(values, indices, size_)) {
    for (const Buffer<>& target : targets_) check_unread("scatter", target, items_);
  }

  /// Calls `update` with each column's number, the place and the value, in no set order.
  void each(const std::function<void(std::size_t, const Value<>&, const Value<>&)>& update) const {
    transform(stream_, items_, [&](const SinkItem& item) {
      if_(is_place(item.result[0]), [&] {
        for (std::size_t k = 0; k < targets_.size(); ++k) update(k, item.result[0], item.result[k + 1]);
      });
    });
  }

  void combine(const Monoid& monoid) const {
    const std::vector<DType> types = sublist(items_.types(), 1);
    const TypedMonoid op = monoid.typed("scatter", types);
    for (const Buffer<>& target : targets_) check_apart("scatter", target, op.function);
    const auto is = [&](const Monoid& known) {
      return op.function.digest() == known.typed("scatter", types).function.digest();
    };
    const Target& device = stream_.device().properties().target;
    if (types.size() == 1 && is_float(types[0]) && is(Monoid::sum())) return sum_floats(op);
    if (!std::ranges::all_of(types, adds_atomically)) return combine_any(monoid, op);
    if (is(Monoid::sum())) {
      return each([&](std::size_t k, const Value<>& place, const Value<>& value) {
        AtomicSums(targets_[k], device).add(place, value);
      });
    }
    const bool native =
        device.has_atomics64 || std::ranges::all_of(types, [](DType type) { return size_of(type) == 4; });
    const bool least = is(Monoid::minimum());
    if (!native || !(least || is(Monoid::maximum()))) return combine_any(monoid, op);
    each([&](std::size_t k, const Value<>& place, const Value<>& value) {
      least ? view(k).atomic_min(place, value) : view(k).atomic_max(place, value);
    });
  }

  InOut<> view(std::size_t column) const { return targets_[column].view().unchecked(); }

 private:
  static std::vector<Buffer<>> checked_targets(const Source& values, const Sink& targets) {
    const std::vector<Buffer<>>& columns = targets.uncounted("scatter").columns();
    if (columns.empty()) throw ArgumentError("scatter: the targets must be buffers, not a function");
    const std::vector<DType> held = Source::zip(columns).types();
    if (held != values.types()) {
      throw ArgumentError(
          concat("scatter: the values are ", types_text(values.types()), " and the targets hold ", types_text(held)));
    }
    return columns;
  }

  /// Each item's place and then its values. One that goes nowhere has `size` as its place.
  static Source placed_values(const Source& values, const Source& indices, std::uint64_t size) {
    check_are_indices("scatter", indices);
    return Source::generate(common_count("scatter", values, indices), [&](const Value<>& k) {
      const FlaggedItem value = item_of(values, k);
      const FlaggedItem index = item_of(indices, k);
      const Value<UIndex> end = Param::uindex(size).get();
      const Value<bool> kept = value.kept && index.kept;
      const Value<bool> within = is_within(index.values[0], end);
      check(within || !kept, "scatter: an index is out of range");
      return joined({cast(select(kept && within, cast<UIndex>(index.values[0]), end), counting_type(size))},
                    value.values);
    });
  }

  Value<bool> is_place(const Value<>& place) const { return place < Param(Scalar(place.type(), size_)).get(); }

  Source placed_items() const {
    return items_.filter([&](const Tuple& item) { return is_place(item[0]); });
  }

  // A histogram's bins gather the values of a much-named place in shared memory, so few threads meet at the target.
  void combine_any(const Monoid& monoid, const TypedMonoid& op) const {
    if (!combines_atomically(op, stream_.device().properties().target) || counting_type(size_) != DType::U32) {
      return combine_sorted(items_, monoid, op);
    }
    combine_in_bins(stream_, placed_items(), targets_[0], op);
  }

  void sum_floats(const TypedMonoid& op) const {
    // Wider sums take two passes over the targets, which for this few values would cost more than sorting them.
    constexpr std::uint64_t most_targets_a_value = 16;
    const bool is_sparse = size_ > std::max<std::uint64_t>(most_targets_a_value * items_.count().capacity(), 1 << 16);
    const DType type = targets_[0].type();
    const bool suits_bins =
        type == DType::F64 ? combines_atomically(op, stream_.device().properties().target) : !is_sparse;
    if (suits_bins && counting_type(size_) == DType::U32) {
      return sum_floats_in_bins(stream_, placed_items(), targets_[0]);
    }
    const DType working = type == DType::F64 ? type : DType::F32;
    combine_sorted(items_.map([&](const Tuple& item) { return Tuple{item[0], cast(item[1], working)}; }), Monoid::sum(),
                   Monoid::sum().typed("scatter", {working}));
  }

  // The sort is stable and leaves one run for each place, so one thread updates it, with the values in their order.
  // The values may be wider than the targets.
  void combine_sorted(const Source& items, const Monoid& monoid, const TypedMonoid& op) const {
    const Count& count = items.count();
    const auto sorted =
        map_list(items.types(), [&](DType type) { return Buffer<>(stream_.device(), type, count.capacity()); });
    sort(stream_, items, Sink::zip(sorted), {.end_bit = static_cast<unsigned>(std::bit_width(size_))});
    const auto update = [&](const SinkItem& run) {
      const Value<>& place = run.result[0];
      if_(is_place(place), [&] {
        const Tuple former =
            make_list(targets_.size(), [&](unsigned k) { return cast(view(k)[place], op.identity[k].type); });
        const Tuple combined = op(former, sublist(run.result, 1));
        for (std::size_t k = 0; k < targets_.size(); ++k) view(k).store(place, cast(combined[k], targets_[k].type()));
      });
    };
    reduce_by_key(stream_, Source(sorted[0]).first(count), Source::zip(sublist(sorted, 1)), update, monoid);
  }

  Stream& stream_;
  std::vector<Buffer<>> targets_;
  std::uint64_t size_;
  Source items_;
};

}  // namespace
}  // namespace primitives

Source gathered(const Source& items, const Source& indices) {
  primitives::check_unfiltered("gather", items);
  primitives::check_are_indices("gather", indices);
  const auto fetch = [&](const Value<>& k) {
    const primitives::FlaggedItem index = primitives::item_of(indices, k);
    const Value<bool> within = primitives::is_within(index.values[0], primitives::CountArgument(items.count()).get());
    check(within || !index.kept, "gather: an index is out of range");
    TupleVar item(map_list(items.types(), [](DType type) { return Value<>(Scalar(type, 0)); }));
    if_(within, [&] { item.set(items.reader()({cast<UIndex>(index.values[0])})); });
    return primitives::FlaggedItem{item.get(), index.kept};
  };
  if (indices.is_filtered()) return primitives::flagged_source(indices.count(), fetch);
  return Source::generate(indices.count(), [&](const Value<>& k) { return fetch(k).values; });
}

void gather(Stream& stream, const Source& items, const Source& indices, const Sink& sink) {
  primitives::check_unfiltered("gather", indices);
  const Source found = gathered(items, indices);
  const Function writer = sink.uncounted("gather").writer("gather", found, found.types());
  primitives::check_overlap("gather", items.reader(), writer, false);
  transform(stream, found, sink);
}

void scatter(Stream& stream, const Source& values, const Source& indices, const Sink& targets) {
  const primitives::Scattering scattering(stream, values, indices, targets);
  scattering.each(
      [&](std::size_t k, const Value<>& place, const Value<>& value) { scattering.view(k).store(place, value); });
}

void scatter(Stream& stream, const Source& values, const Source& indices, const Sink& targets, const Monoid& op) {
  primitives::Scattering(stream, values, indices, targets).combine(op);
}

}  // namespace treadle
