#include <algorithm>
#include <bit>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/matrices.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/subgroups.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace primitives {
namespace {

/// Turns each band of a matrix's rows into one row, or a few, of a shorter matrix.
class BandReduction {
 public:
  BandReduction(const DeviceProperties& device, const Matrices& matrices, const TypedMonoid& op)
      : matrices_(matrices), op_(op), is_sequential_(is_sequential(device)) {
    const std::uint64_t rows = matrices.rows;
    subgroup_ =
        op.commutes && matrices.columns == 1 && !is_sequential_ ? std::min(device.target.subgroup_size, 32U) : 1;
    if (is_sequential_) {
      band_ = matrices.columns == 1 ? 1 << 14 : 256;
    } else {
      // Narrow matrices give a band several lanes of threads, which take its rows in turn and so read side by side.
      const std::uint64_t most = subgroup_ > 1 ? subgroup_ : std::bit_ceil(ceil_div(32, matrices.columns));
      if (op.commutes) lanes_ = std::clamp<std::uint64_t>(std::bit_floor(rows / (subgroup_ > 1 ? 4 : 64)), 1, most);
      if (subgroup_ > 1 && rows % 4 == 0) run_ = 4;
      const bool fills = matrices.count * lanes_ * matrices.columns >= device.resident_threads;
      band_ = lanes_ * (fills ? 512 : 128);
      // Too few threads would each wait for one load after another, which takes longer than a further pass.
      const std::uint64_t items_a_thread = 2 * matrices.count * rows * matrices.columns / device.resident_threads;
      if (subgroup_ == 1 && rows > 64 * lanes_)
        band_ = std::min(band_, lanes_ * std::max<std::uint64_t>(std::bit_ceil(items_a_thread), 16));
    }
    bands_ = std::max<std::uint64_t>(ceil_div(rows, band_), 1);
  }

  Matrices result() const { return {matrices_.count, bands_ * (subgroup_ > 1 ? 1 : lanes_), matrices_.columns}; }

  void run(Stream& stream, const Function& reader, const Function& writer) const {
    const Sides sides = {
        Param::uindex(matrices_.rows), Param::uindex(matrices_.columns),
        Param::uindex(band_),          Param::uindex(bands_),
        Param::uindex(lanes_),         Param::uindex(matrices_.count * matrices_.rows * matrices_.columns)};
    const bool by_blocks = is_sequential_ && matrices_.columns > 1;
    const std::uint64_t across = by_blocks ? ceil_div(matrices_.columns, block) : lanes_ * matrices_.columns;
    const Write write = [&](const Value<UIndex>& place, const Tuple& total) {
      writer(joined({place, place}, joined(total, total)));
    };
    KernelCall("reduce_along")
        .with(reader, writer, op_, sides, subgroup_, run_, by_blocks)
        .launch(stream, matrices_.count * bands_ * across, {is_sequential_ ? 1U : 256U}, [&] {
          if (by_blocks) return sweep_block(reader, sides, write);
          if (!is_sequential_) return walk_lane(reader, sides, write);
          const Band band = sides.band_at(global_index<UIndex>());
          write(global_index<UIndex>(), fold_in_sequence(op_, reader, band.first, band.first + band.items));
        });
  }

 private:
  using Write = std::function<void(const Value<UIndex>& place, const Tuple& total)>;
  static constexpr std::uint64_t block = 1024;

  struct Band {
    Value<UIndex> first;
    Value<UIndex> items;
  };

  struct Sides {
    Param rows, columns, band, bands, lanes;
    Param items;  ///< Only so that a UIndex is wide enough.

    void add_to(KernelCall& call) const { call.with(rows, columns, band, bands, lanes, items); }

    Band band_at(const Value<UIndex>& number) const {
      const Value<UIndex> row = number % bands.get() * band.get();
      return {(number / bands.get() * rows.get() + row) * columns.get(),
              minimum(rows.get() - row, band.get()) * columns.get()};
    }
  };

  void walk_lane(const Function& reader, const Sides& sides, const Write& write) const {
    const Value<UIndex> step = sides.lanes.get() * sides.columns.get();
    const Band band = sides.band_at(global_index<UIndex>() / step);
    const Value<UIndex> start = global_index<UIndex>() % step;
    const Value<bool> exists = global_index<UIndex>() < extent<UIndex>();
    const Value<UIndex> runs = band.items / run_;
    const Value<UIndex> turns = select(exists && start < runs, ceil_div(runs - start, step), 0);
    const auto item = [&](const Value<UIndex>& turn) {
      const Value<UIndex> first = band.first + (start + turn * step) * run_;
      return fold_as_tree(op_, reader.over_run(make_list(run_, [&](unsigned k) { return Tuple{first + k}; })));
    };
    const unsigned together = is_long(reader) ? ceil_div(2, run_) : std::min(16 / run_, 8U);
    const Value<UIndex> grouped = turns / together * together;
    TupleVar running(constants(op_.identity));
    for_({0, grouped, together, Unroll::Never}, [&](const Value<UIndex>& turn) {
      running.set(
          op_(running.get(), fold_as_tree(op_, make_list(together, [&](unsigned k) { return item(turn + k); }))));
    });
    for_(grouped, turns, [&](const Value<>& turn) { running.set(op_(running.get(), item(turn))); });
    Tuple total = running.get();
    for (unsigned apart = 1; apart < subgroup_; apart *= 2) {
      const Tuple other = map_list(total, [&](const Value<>& value) { return subgroup_shuffle_xor(value, apart); });
      total = select(apart < step, op_(total, other), total);
    }
    if (subgroup_ == 1) {
      if_(exists, [&] { write(global_index<UIndex>(), total); });
    } else {
      if_(exists && start == 0, [&] { write(global_index<UIndex>() / step, total); });
    }
  }

  // The rows are the outer loop, so that the inner one is over consecutive items.
  void sweep_block(const Function& reader, const Sides& sides, const Write& write) const {
    const Value<UIndex> columns = sides.columns.get();
    const Value<UIndex> number = global_index<UIndex>() / ceil_div(columns, block);
    const Value<UIndex> left = global_index<UIndex>() % ceil_div(columns, block) * block;
    const Value<UIndex> width = minimum(columns - left, block);
    const Band band = sides.band_at(number);
    const LocalTuples totals(op_.identity, block);
    for_(0, width, [&](const Value<>& k) { totals.store(k, constants(op_.identity)); });
    for_({band.first + left, band.first + band.items, columns}, [&](const Value<>& row) {
      for_(0, width,
           [&](const Value<>& k) { totals.store(k, op_(totals[k], fold_as_tree(op_, {reader({row + k})}))); });
    });
    for_(0, width, [&](const Value<>& k) { write(number * columns + left + k, totals[k]); });
  }

  Matrices matrices_;
  const TypedMonoid& op_;
  bool is_sequential_;
  std::uint32_t subgroup_;  ///< Above 1, a band's lanes end by combining their totals.
  unsigned run_ = 1;        ///< The consecutive items that a lane takes in one turn.
  std::uint64_t lanes_ = 1;
  std::uint64_t band_;
  std::uint64_t bands_;
};

}  // namespace
}  // namespace primitives

void reduce_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink, const Monoid& op) {
  using namespace primitives;
  constexpr std::string_view name = "reduce_along";
  if (source.count().on_device()) throw ArgumentError(concat(name, ": the source's count must be on the host"));
  Matrices matrices = matrices_of(name, axis, source.count().capacity());
  const std::uint64_t lines = matrices.count * matrices.columns;
  if (lines == 1) return reduce(stream, source, sink, op);
  const std::vector<DType> types = source.types();
  const TypedMonoid typed = op.typed(name, types);
  const Function writer = sink.uncounted(name).writer(name, stand_in(lines, types), types);
  Function reader = masked_reader(source, typed);
  check_overlap(name, reader, writer, false);
  if (lines == 0) return;
  for (;;) {
    const BandReduction level(stream.device().properties(), matrices, typed);
    matrices = level.result();
    if (matrices.rows == 1) return level.run(stream, reader, writer);
    const auto totals =
        map_list(types, [&](DType type) { return Buffer<>(stream.device(), type, lines * matrices.rows); });
    const Source next = Source::zip(totals);
    level.run(stream, reader, Sink::zip(totals).writer(name, next, types));
    reader = next.reader();
  }
}

}  // namespace treadle
