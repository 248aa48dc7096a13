#include "array/run/row_tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/subgroups.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::lazy {
namespace {

/// With more, a workgroup of 1,024 threads would spill its registers.
constexpr unsigned most_held_words = 32;
/// The operations in a kernel, with every copy counted, that compile in about half a second.
constexpr unsigned most_unrolled_weight = 5000;
/// Enough items for a thread to have several loads in flight, and few enough for many threads to be resident.
constexpr unsigned usual_held_words = 16;
/// A workgroup that loops over its rows takes long, so there must be enough of them to fill the device.
constexpr std::uint64_t least_looping_workgroups = 96;
/// Keeps the loops of all steps within lavapipe's limit on a thread's iterations.
constexpr std::uint64_t most_loop_turns = 2048;

}  // namespace

std::optional<RowTiling> RowTiling::choose(const DeviceProperties& device, const Axis& axis, unsigned held_words,
                                           unsigned item_bytes, unsigned weight) {
  const std::uint64_t length = axis.shape[1];
  const std::uint64_t all_rows = axis.shape[0] * axis.shape[2];
  const unsigned most_threads = std::bit_floor(std::min(device.target.max_workgroup_size, 1024U));
  const unsigned subgroup = std::min(device.target.subgroup_size, 32U);
  const unsigned most_items =
      std::clamp(most_unrolled_weight / weight, 1U, std::max(most_held_words / std::max(held_words, 1U), 1U));
  RowTiling tiling = {.is_across = axis.shape[2] != 1};
  if (!tiling.is_across && item_bytes != 0) {
    tiling.run = std::gcd<std::uint64_t>(length, std::min({16 / item_bytes, 4U, std::bit_floor(most_items)}));
  }
  // Lanes that cannot exchange values directly each read all the others' totals.
  const unsigned most_lanes_along = subgroup >= 4 ? most_threads : 32;
  const unsigned most_lanes = tiling.is_across ? most_threads / 8 : most_lanes_along;
  // Single items are loaded well only by many lanes at once.
  const unsigned usual_items =
      std::clamp(usual_held_words / std::max(held_words, 1U) / (tiling.run == 1 ? 2 : 1), 1U, most_items);
  tiling.lanes = std::min<std::uint64_t>(std::bit_ceil(ceil_div(length, usual_items)), most_lanes);
  // Two workgroups of this size share a multiprocessor, so that one loads while the other computes.
  while (tiling.lanes > (tiling.is_across ? 8U : 256U) && length <= std::uint64_t{tiling.lanes} / 2 * most_items)
    tiling.lanes /= 2;
  tiling.rows = std::max(std::min(256U, most_threads) / tiling.lanes,
                         tiling.is_across ? std::min(most_threads / tiling.lanes, 16U) : 1);
  tiling.lanes_in_subgroup = tiling.is_across ? 1 : std::min(tiling.lanes, subgroup);

  const std::uint64_t runs = ceil_div(length, std::uint64_t{tiling.lanes} * tiling.run);
  // Few sizes, so that rows of varying length share their kernels.
  const std::uint64_t rounded = round_up(runs, std::max<std::uint64_t>(std::bit_floor(runs) / 4, 1));
  if (runs * tiling.run <= most_items) return tiling.held_runs = static_cast<unsigned>(rounded), tiling;
  if (all_rows < least_looping_workgroups * tiling.rows || runs > most_loop_turns) return std::nullopt;
  return tiling;
}

void RowTiling::add_to(KernelCall& call) const { call.with(lanes, rows, run, held_runs, is_across, lanes_in_subgroup); }

Value<std::uint32_t> RowTiling::own_row() const { return is_across ? local_index() % rows : local_index() / lanes; }
Value<std::uint32_t> RowTiling::own_lane() const { return is_across ? local_index() / rows : local_index() % lanes; }

Tuple RowTiling::combine_lanes(const TypedMonoid& op, Tuple values) const {
  const auto exchange_among = [&](unsigned neighbours) {
    for (unsigned apart = 1; apart < neighbours; apart *= 2) {
      values = op(values, map_list(values, [&](const Value<>& own) { return subgroup_shuffle_xor(own, apart); }));
    }
  };
  exchange_among(lanes_in_subgroup);
  const unsigned groups = lanes / lanes_in_subgroup;
  if (groups == 1) return values;
  const SharedTuples totals(map_list(op.identity, [](Scalar value) { return value.type; }), shared_entries());
  const auto entry = [&](const Value<>& group) { return group * rows + own_row(); };
  if_(own_lane() % lanes_in_subgroup == 0, [&] { totals.store(entry(own_lane() / lanes_in_subgroup), values); });
  barrier();
  if (groups <= lanes_in_subgroup) {
    values = totals[entry(own_lane() % groups)];
    exchange_among(groups);
    return values;
  }
  TupleVar total(totals[own_row()]);
  for_({1U, groups, 1U, Unroll::Never},
       [&](const Value<>& group) { total.set(op(total.get(), totals[entry(group)])); });
  return total.get();
}

}  // namespace treadle::lazy
