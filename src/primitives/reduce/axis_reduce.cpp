#include <algorithm>
#include <bit>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/matrices.hpp"
#include "primitives/common/policy.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/reduce/bands.hpp"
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

class LanePass {
 public:
  LanePass(const DeviceProperties& device, const Matrices& matrices, const TypedMonoid& op)
      : matrices_(matrices),
        op_(op),
        subgroup_(op.commutes && matrices.columns == 1 ? std::min(device.target.subgroup_size, 32U) : 1),
        run_(subgroup_ > 1 && matrices.rows % 4 == 0 ? 4 : 1),
        lanes_(choose_lanes()),
        bands_(matrices, choose_band(device)) {}

  Matrices result() const {
    return {matrices_.count, bands_.count() * (subgroup_ > 1 ? 1 : lanes_), matrices_.columns};
  }

  void operator()(Stream& stream, const Function& reader, const Function& writer) const {
    const Param lanes = Param::uindex(lanes_);
    KernelCall("reduce_along")
        .with(reader, writer, op_, bands_, lanes, subgroup_, run_)
        .launch(stream, matrices_.count * bands_.count() * lanes_ * matrices_.columns, {256},
                [&] { walk_lane(reader, writer, lanes.get() * bands_.columns()); });
  }

 private:
  // Narrow matrices give a band several lanes of threads, which take its rows in turn and so read side by side.
  std::uint64_t choose_lanes() const {
    const std::uint64_t most = subgroup_ > 1 ? subgroup_ : std::bit_ceil(ceil_div(32, matrices_.columns));
    return op_.commutes ? std::clamp<std::uint64_t>(std::bit_floor(matrices_.rows / (subgroup_ > 1 ? 4 : 64)), 1, most)
                        : 1;
  }

  std::uint64_t choose_band(const DeviceProperties& device) const {
    const std::uint64_t lines = matrices_.count * matrices_.columns;
    const std::uint64_t band = lanes_ * (lines * lanes_ >= device.resident_threads ? 512 : 128);
    if (subgroup_ > 1 || matrices_.rows <= 64 * lanes_) return band;
    // Too few threads would each wait for one load after another, which takes longer than a further pass.
    const std::uint64_t items_a_thread = 2 * lines * matrices_.rows / device.resident_threads;
    return std::min(band, lanes_ * std::max<std::uint64_t>(std::bit_ceil(items_a_thread), 16));
  }

  void walk_lane(const Function& reader, const Function& writer, const Value<UIndex>& step) const {
    const Bands::Band band = bands_.at(global_index<UIndex>() / step);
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
      if_(exists, [&] { write_total(writer, global_index<UIndex>(), total); });
    } else {
      if_(exists && start == 0, [&] { write_total(writer, global_index<UIndex>() / step, total); });
    }
  }

  Matrices matrices_;
  const TypedMonoid& op_;
  std::uint32_t subgroup_;  ///< Above 1, a band's lanes end by combining their totals.
  unsigned run_;            ///< The consecutive items that a lane takes in one turn.
  std::uint64_t lanes_;
  Bands bands_;
};

}  // namespace

void write_total(const Function& writer, const Value<UIndex>& place, const Tuple& total) {
  writer(joined({place, place}, joined(total, total)));
}

BandPass pass_in_lanes(const DeviceProperties& device, const Matrices& matrices, const TypedMonoid& op) {
  const LanePass pass(device, matrices, op);
  return {pass.result(), pass};
}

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
  const auto pass_of = DevicePolicy<decltype(&pass_in_lanes)>{pass_in_lanes, pass_in_sequence}.on(stream.device());
  for (;;) {
    const BandPass level = pass_of(stream.device().properties(), matrices, typed);
    matrices = level.result;
    if (matrices.rows == 1) return level.run(stream, reader, writer);
    const auto totals =
        map_list(types, [&](DType type) { return Buffer<>(stream.device(), type, lines * matrices.rows); });
    const Source next = Source::zip(totals);
    level.run(stream, reader, Sink::zip(totals).writer(name, next, types));
    reader = next.reader();
  }
}

}  // namespace treadle
