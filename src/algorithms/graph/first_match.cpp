// Linear probing in a table of indices. Unlike a table of keys, that serves any tuple with atomics of 32 bits.
#include "treadle/algorithms/graph/first_match.hpp"

#include <bit>
#include <random>

#include "algorithms/graph/vertices.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/lookups.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::graph {
namespace {

class IndexTable {
 public:
  IndexTable(Stream& stream, const Source& items)
      : items_(items.reader()),
        cells_(stream.device(), primitives::counting_type(items.count().capacity()),
               size_for(items.count().capacity())),
        last_cell_(Param::uindex(cells_.size() - 1)) {
    fill(stream, cells_, vacant());
    KernelCall("index_items").with(*this).launch(stream, items.count(), {}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] { insert(global_index<UIndex>()); });
    });
  }

  void add_to(KernelCall& call) const { call.with(items_, cells_, last_cell_, seed_, is_wide_); }

  Value<std::int64_t> find(const Tuple& needle) const {
    Var<> held(vacant());
    probe(needle, [&](const Value<UIndex>& cell) {
      held = cells_.view().unchecked()[cell];
      if_(or_(held == vacant(), [&] { return is_at(held.get(), needle); }), [] { break_(); });
    });
    return select(held == vacant(), -1, cast<std::int64_t>(held));
  }

 private:
  /// At most half full, and far less while it fits a cache, since a probe that finds another item costs a branch.
  static std::uint64_t size_for(std::uint64_t items) {
    return std::bit_ceil(std::max(2 * items, std::clamp<std::uint64_t>(32 * items, 1 << 10, 1 << 16)));
  }

  /// Results do not depend on it. With a known hash, chosen items could make the time quadratic.
  static std::uint32_t process_seed() {
    static const std::uint32_t seed = std::random_device()();
    return seed;
  }

  Scalar vacant() const { return Scalar::highest(cells_.type()); }

  Value<bool> is_at(const Value<>& index, const Tuple& sought) const {
    const Tuple item = items_({cast<UIndex>(index)});
    Value<bool> same = true;
    for (std::size_t k = 0; k < item.size(); ++k) same = same && radix_of(item[k]) == radix_of(sought[k]);
    return same;
  }

  /// Visits the item's cells in turn, until `visit` breaks.
  void probe(const Tuple& item, const std::function<void(const Value<UIndex>&)>& visit) const {
    Value<> hash = cast(seed_.get(), is_wide_ ? DType::U64 : DType::U32);
    for (const Value<>& value : item) hash = scrambled(hash ^ cast(radix_of(value), hash.type()));
    Var<UIndex> cell(cast<UIndex>(hash) & last_cell_.get());
    loop_([&] {
      visit(cell);
      cell = (cell + 1) & last_cell_.get();
    });
  }

  void insert(const Value<UIndex>& index) const {
    const InOut<> cells = cells_.view().unchecked();
    const Tuple item = items_({index});
    const Value<> own = cast(index, cells.type());
    const auto try_cell = [&](const Value<UIndex>& cell) {
      Var<> held(cells.atomic_load(cell));
      if_(held == vacant(), [&] { held = cells.atomic_compare_exchange(cell, vacant(), own); });
      if_(held == vacant(), [] { break_(); });
      if_(is_at(held.get(), item), [&] {
        if_(own < held, [&] { cells.atomic_min(cell, own); });
        break_();
      });
    };
    Value<bool> has_nan = false;
    for (const Value<>& value : item) has_nan = has_nan || isnan(value);
    if_(!has_nan, [&] { probe(item, try_cell); });
  }

  Function items_;
  Buffer<> cells_;
  Param last_cell_;
  Param seed_{process_seed()};
  bool is_wide_ = cells_.size() > 1ULL << 32 || primitives::item_bytes(items_.result_types()) > 4;
};

}  // namespace

void first_match(Stream& stream, const Source& items, const Source& needles, const Sink& sink) {
  constexpr std::string_view name = "first_match";
  primitives::check_lookup(name, items, needles);
  const IndexTable table(stream, items);
  primitives::look_up_each(name, stream, KernelCall(name).with(table), items, needles, sink, DType::I64,
                           [&](const Tuple& needle) { return table.find(needle); });
}

}  // namespace treadle::graph
