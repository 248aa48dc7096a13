// How a kernel shares rows out among its threads. A row is the items along the middle one of three axes.
#pragma once

#include <optional>

#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/monoid.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::lazy {

/// Each row has `lanes` threads, which take its runs of consecutive items in turn.
struct RowTiling {
  /// For a GPU. `held_words` is the registers that holding one item takes, and `item_bytes` the widest item that is
  /// moved whole, or 0 if some cannot be moved in runs. Gives nothing if separate kernels would be faster.
  static std::optional<RowTiling> choose(const DeviceProperties& device, const Axis& axis, unsigned held_words,
                                         unsigned item_bytes, unsigned weight);

  unsigned threads() const { return lanes * rows; }
  void add_to(KernelCall& call) const;

  // In the kernel.
  Value<std::uint32_t> own_row() const;
  Value<std::uint32_t> own_lane() const;
  /// The combination of the values of a row's lanes, for each of them. All threads must reach it.
  Tuple combine_lanes(const TypedMonoid& op, Tuple values) const;
  /// How many entries of workgroup memory that takes.
  unsigned shared_entries() const { return lanes > lanes_in_subgroup ? threads() / lanes_in_subgroup : 0; }

  unsigned lanes = 1;
  unsigned rows = 1;  ///< Of a workgroup.
  unsigned run = 1;
  unsigned held_runs = 0;  ///< By each thread, in registers. If 0, each step reads the row again, in a loop.
  /// The rows lie side by side in memory, so neighbouring threads take neighbouring rows.
  bool is_across = false;
  unsigned lanes_in_subgroup = 1;  ///< So many of a row's lanes can exchange values directly.
};

}  // namespace treadle::lazy
