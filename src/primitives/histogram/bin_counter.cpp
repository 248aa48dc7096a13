#include "primitives/histogram/bin_counter.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/histogram/bin_cells.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {
namespace {

/// How a workgroup goes through its tile, and keeps its sums in shared memory.
struct BinLayout {
  TileShape round;  ///< What it loads at once.
  unsigned run = 1;
  std::uint32_t rounds = 1;
  std::uint32_t slots = 1;
  /// Of each slot. With 32, each lane has a bank to itself and no input is slower than another.
  std::uint32_t copies = 1;
  /// There are more bins than slots. A slot goes to the first bin that asks, and the others go straight to the totals.
  bool caches = false;
  /// A thread sums its consecutive items of one bin in a register, since the copies are too few to spread them.
  bool joins_repeats = false;

  std::uint64_t tile_size() const { return round.size() * rounds; }
  void add_to(KernelCall& call) const { call.with(round.items, run, slots, copies, caches, joins_repeats); }
};

BinLayout bin_layout(const DeviceProperties& device, const Source& binned, std::uint64_t bins) {
  const bool sequential = is_sequential(device);
  const std::uint64_t bytes = std::min<std::uint64_t>(device.target.shared_bytes, sequential ? 256 << 10 : 32 << 10);
  const auto room = static_cast<std::uint32_t>(std::bit_floor(bytes) / size_of(binned.types()[1]));
  const std::uint32_t enough_copies = sequential ? 4 : 32;

  BinLayout layout;
  layout.caches = bins > room;
  layout.slots =
      layout.caches ? room / 4 : static_cast<std::uint32_t>(std::bit_ceil(std::max<std::uint64_t>(bins, 256)));
  layout.copies = layout.caches ? 1 : std::min(room / layout.slots, enough_copies);
  layout.joins_repeats = layout.copies < enough_copies / 2;
  if (sequential) {
    layout.round = {1, enough_copies};
    // Each slot that is used costs a locked addition at the end, so a tile has many items for each.
    // Floats lose digits in a long running sum, so theirs are shorter.
    layout.rounds = std::max(is_float(binned.types()[1]) ? 1U << 12 : 1U << 16, 8 * layout.slots);
    return layout;
  }
  layout.run = run_length({binned.reader()});
  layout.round = {std::min(device.target.max_workgroup_size, 512U), layout.run * (layout.joins_repeats ? 1 : 4)};
  // Clearing and summing the slots costs the same for any tile, so tiles are long if there are enough to go round.
  const std::uint32_t long_share = 32 * layout.run;
  const bool fills_device = binned.count().capacity() / long_share >= device.resident_threads / 4;
  layout.rounds = (fills_device ? long_share : long_share / 8) / layout.round.items;
  return layout;
}

/// A workgroup's own sums, as one of its threads sees them.
template <class Cells>
class SharedBins {
 public:
  SharedBins(const BinLayout& layout, const Cells& cells)
      : layout_(layout),
        cells_(cells),
        sums_(cells.shared(layout.slots * layout.copies, layout.round.threads)),
        pending_bin_(0U),
        pending_(cells.identity()) {
    if (layout.caches) {
      owners_ = Shared<>(DType::U32, layout.slots).unchecked();
      for_(shared_among_threads(layout.slots), [&](const Value<>& slot) { owners_->store(slot, no_bin); });
    }
    shared_barrier();
  }

  /// `item` is a bin, an amount and whether it counts. `turn` is its number among those that the thread has loaded.
  void add(const Tuple& item, unsigned turn) {
    if_(item[2], [&] {
      if (!layout_.joins_repeats) return add_to_slot(item[0], item[1], turn);
      if_(item[0] != pending_bin_, [&] {
        settle();
        pending_bin_ = item[0];
      });
      pending_ = cells_.combine(pending_.get(), item[1]);
    });
  }

  void add_to_totals() {
    if (layout_.joins_repeats) settle();
    shared_barrier();
    for_(shared_among_threads(layout_.slots), [&](const Value<>& slot) {
      Value<> sum(cells_.identity());
      // Neighbouring threads start at different copies, and so in different banks.
      for (unsigned k = 0; k < layout_.copies; ++k)
        sum = cells_.combine(sum, cells_.read(sums_, slot * layout_.copies + (slot + k) % layout_.copies));
      if_(matters(sum), [&] { cells_.add_to_total(owners_ ? (*owners_)[slot] : slot, sum); });
    });
  }

 private:
  static constexpr std::uint32_t no_bin = ~0U;

  Range shared_among_threads(std::uint32_t count) const { return {local_index(), count, layout_.round.threads}; }

  Value<bool> matters(const Value<>& amount) const {
    const DType bits = bits_type(amount.type());
    return bitcast(amount, bits) != Scalar(bits, cells_.identity().bits);
  }

  void add_to_slot(const Value<>& bin, const Value<>& amount, unsigned turn) const {
    if (!owners_) {
      const Value<> copy = layout_.round.threads == 1 ? Value<>(turn) : Value<>(local_index());
      return cells_.add(sums_, bin * layout_.copies + copy % layout_.copies, amount);
    }
    // Fibonacci hashing parts bins that are a power of two apart.
    const Value<> slot = bin * 0x9e3779b1U >> (32 - std::countr_zero(layout_.slots));
    Var<> owner(owners_->atomic_load(slot));
    if_(owner == no_bin, [&] { owner = owners_->atomic_compare_exchange(slot, no_bin, bin); });
    if_(owner == no_bin || owner == bin, [&] { cells_.add(sums_, slot, amount); }).else_([&] {
      cells_.add_to_total(bin, amount);
    });
  }

  void settle() {
    if_(matters(pending_.get()), [&] { add_to_slot(pending_bin_.get(), pending_.get(), 0); });
    pending_ = cells_.identity();
  }

  const BinLayout& layout_;
  const Cells& cells_;
  InOut<> sums_;
  std::optional<InOut<>> owners_;
  Var<> pending_bin_;
  Var<> pending_;
};

template <class Cells>
void fill_bins(Stream& stream, const Source& binned, std::uint64_t bin_count, const Cells& cells) {
  const BinLayout layout = bin_layout(stream.device().properties(), binned, bin_count);
  const TileShape& round = layout.round;
  const Function& reader = binned.reader();
  KernelCall call(Cells::kernel_name);
  call.streaming(reader).with(layout, cells).launch(stream, binned.count(), {round.threads, layout.tile_size()}, [&] {
    SharedBins bins(layout, cells);
    const Value<UIndex> end = minimum((workgroup_index<UIndex>() + 1) * layout.tile_size(), extent<UIndex>());
    const Value<UIndex> whole_rounds = end / round.size();
    for_(workgroup_index<UIndex>() * layout.rounds, whole_rounds, [&](const Value<UIndex>& number) {
      const Tile tile(round, layout.run, round.threads, number);
      std::vector<Tuple> items;
      for (unsigned run = 0; run < round.items / layout.run; ++run)
        items = joined(std::move(items), tile.load_run(reader, run));
      for (unsigned k = 0; k < round.items; ++k) bins.add(items[k], k);
    });
    for_({whole_rounds * round.size() + local_index(), end, round.threads},
         [&](const Value<>& index) { bins.add(reader({index}), 0); });
    bins.add_to_totals();
  });
}

}  // namespace

void add_to_bins(Stream& stream, const Source& binned, const Buffer<>& totals) {
  fill_bins(stream, binned, totals.size(), AddedCells(binned.types()[1], totals, stream.device().properties().target));
}

void combine_in_bins(Stream& stream, const Source& binned, const Buffer<>& totals, const TypedMonoid& op) {
  fill_bins(stream, binned, totals.size(), CombinedCells(totals, op));
}

void sum_floats_in_bins(Stream& stream, const Source& binned, const Buffer<>& totals) {
  const Target& target = stream.device().properties().target;
  const bool has_doubles = target.has_f64 && target.has_atomics64;
  const DType working = has_doubles ? DType::F64 : DType::F32;
  const TypedMonoid sum = Monoid::sum().typed("scatter", {working});
  // Without an atomic addition of f64, a GPU's threads would retry a compare-exchange for as long as they contend,
  // whereas each of CombinedCells' exchanges makes progress.
  const bool adds_doubles = target.execution != Execution::Parallel || target.instructions.buffer_float_adds == 8;
  const auto fill_doubles = [&](const Source& items, const Buffer<>& cells) {
    if (adds_doubles) return fill_bins(stream, items, cells.size(), DoubleCells(cells, sum));
    fill_bins(stream, items, cells.size(), CombinedCells(cells, sum));
  };
  if (totals.type() == DType::F64) return fill_doubles(binned, totals);

  const Buffer<> sums(stream.device(), has_doubles ? DType::F64 : DType::U64, totals.size());
  fill(stream, sums, 0);
  const Source widened = binned.map([&](const Tuple& item) {
    const Value<> amount = cast(item[1], working);
    return Tuple{item[0], has_doubles ? amount : CompensatedCells::packed({amount, Value<>(0.0F)})};
  });
  if (has_doubles) {
    fill_doubles(widened, sums);
  } else {
    fill_bins(stream, widened, totals.size(), CompensatedCells(sums, sum));
  }
  const auto total_of = [&](const Value<>& former, const Value<>& added) {
    const Value<> start = cast(former, working);
    const Value<> total =
        has_doubles ? start + added
                    : CompensatedCells::add_pairs({start, Value<>(0.0F)}, CompensatedCells::unpacked(added))[0];
    // A bin that nothing was added to keeps its bits, as of -0 or a subnormal.
    return select(added == 0, former, cast(total, former.type()));
  };
  transform(stream, Source::zip({totals, sums}).map(total_of), totals);
}

}  // namespace treadle::primitives
