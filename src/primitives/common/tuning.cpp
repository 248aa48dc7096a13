#include "treadle/primitives/tuning.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/tuned_tile.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

/// The built-in default, and then tiles of the form that the device takes.
std::vector<Policy> candidate_tiles(const Device& device, const std::vector<std::uint32_t>& items_a_thread) {
  std::vector<Policy> tiles = {{}};
  if (primitives::is_sequential(device)) {
    for (std::uint32_t items = 1 << 12; items <= 1 << 18; items *= 4) tiles.push_back({1, items});
    return tiles;
  }
  for (const std::uint32_t threads : {128, 256, 512}) {
    for (const std::uint32_t items : items_a_thread) tiles.push_back({threads, items});
  }
  return tiles;
}

/// Buffers for a trial to read and to write.
struct TrialItems {
  std::vector<Buffer<>> inputs;
  std::vector<Buffer<>> outputs;
};

TrialItems trial_items(std::string_view caller, Stream& stream, const std::vector<DType>& types, std::uint64_t size,
                       Value<> (*item)(const Value<UIndex>& index, DType)) {
  if (types.empty() || size == 0 || std::ranges::count(types, DType::UIndex) != 0) {
    throw ArgumentError(concat(caller, ": takes one item or more, of types that a buffer can hold"));
  }
  const auto allocate = [&](DType type) { return Buffer<>(stream.device(), type, size); };
  TrialItems items = {map_list(types, allocate), map_list(types, allocate)};
  for (const Buffer<>& column : items.inputs) {
    transform(stream, Source::generate(size, [&](const Value<UIndex>& index) { return item(index, column.type()); }),
              column);
  }
  return items;
}

/// 1, -1, 1, ... Any stretch of them has an exact sum in any type, so every tile gives the same results.
Value<> alternating_item(const Value<UIndex>& index, DType type) {
  return cast(1 - 2 * cast<std::int32_t>(index % 2), type);
}

/// The finaliser of SplitMix64, which makes every bit of the item even.
Value<> scrambled_item(const Value<UIndex>& index, DType type) {
  Value<std::uint64_t> bits = (cast<std::uint64_t>(index) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  bits = bits ^ (bits >> 31);
  return type == DType::Bool ? Value<>(bits % 2 == 0) : bitcast(cast(bits, bits_type(type)), type);
}

}  // namespace

Tuner scan_tuner(const Device& device, const std::vector<DType>& types) {
  return {device, concat("scan of ", primitives::types_text(types))};
}

Tuner select_tuner(const Device& device, const std::vector<DType>& types) {
  return {device, concat("selection of ", primitives::types_text(types))};
}

Tuner runs_tuner(const Device& device, const std::vector<DType>& types) {
  return {device, concat("runs of ", primitives::types_text(types))};
}

Tuner sort_tuner(const Device& device, const std::vector<DType>& types) {
  return {device, concat("sort of ", primitives::types_text(types))};
}

TuningReport tune_scan(Stream& stream, const std::vector<DType>& types, std::uint64_t size) {
  const TrialItems items = trial_items("tune_scan", stream, types, size, alternating_item);
  const auto run = [&](const Policy& policy) {
    inclusive_scan(stream, Source::zip(items.inputs), Sink::zip(items.outputs), Monoid::sum(),
                   {.tile = primitives::tile_of(policy)});
  };
  return scan_tuner(stream.device(), types)
      .tune(stream, size, candidate_tiles(stream.device(), {8, 16, 32, 64}), {run, items.outputs});
}

TuningReport tune_select(Stream& stream, const std::vector<DType>& types, std::uint64_t size) {
  const TrialItems items = trial_items("tune_select", stream, types, size, scrambled_item);
  const Source half = Source::zip(items.inputs).filter([](const Tuple& item) { return radix_of(item[0]) % 2 == 0; });
  const auto run = [&](const Policy& policy) {
    select(stream, half, Sink::zip(items.outputs), {.tile = primitives::tile_of(policy)});
  };
  return select_tuner(stream.device(), types)
      .tune(stream, size, candidate_tiles(stream.device(), {8, 16, 32, 64}), {run, items.outputs});
}

TuningReport tune_runs(Stream& stream, const std::vector<DType>& types, std::uint64_t size) {
  if (types.size() < 2) throw ArgumentError("tune_runs: takes the types of the values and then that of the key");
  const TrialItems items = trial_items("tune_runs", stream, types, size, alternating_item);
  const std::size_t values = types.size() - 1;
  const auto key = [&](const Value<UIndex>& index) { return cast(index / 16 % 2, types.back()); };
  transform(stream, Source::generate(size, key), items.inputs.back());
  const Sink sink = Sink::zip(joined({items.outputs.back()}, sublist(items.outputs, 0, values)));
  const auto run = [&](const Policy& policy) {
    reduce_by_key(stream, items.inputs.back(), Source::zip(sublist(items.inputs, 0, values)), sink, Monoid::sum(), {},
                  {.tile = primitives::tile_of(policy)});
  };
  return runs_tuner(stream.device(), types)
      .tune(stream, size, candidate_tiles(stream.device(), {8, 16, 32}), {run, items.outputs});
}

TuningReport tune_sort(Stream& stream, const std::vector<DType>& types, std::uint64_t size) {
  const TrialItems items = trial_items("tune_sort", stream, types, size, scrambled_item);
  const auto run = [&](const Policy& policy) {
    sort(stream, Source::zip(items.inputs), Sink::zip(items.outputs), {.tile = primitives::tile_of(policy)});
  };
  return sort_tuner(stream.device(), types)
      .tune(stream, size, candidate_tiles(stream.device(), {8, 12, 16, 24, 32}), {run, items.outputs});
}

}  // namespace treadle
