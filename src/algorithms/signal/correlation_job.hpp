#pragma once

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/numbers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {

/// Floats with more taps than this are summed a block at a time, since the error of one long run grows with its length.
inline constexpr std::uint32_t block_taps = 252;

inline Value<bool> are_finite(const Tuple& parts) { return isfinite(parts[0]) && isfinite(parts.back()); }

/// A direct correlation, and the parts that each of its kernels needs.
struct Correlation {
  Function signal;
  Function taps;
  Function result_row;
  Function tap_row;
  Param result_width;
  Param tap_rows;
  Param tap_width;
  bool sums_blocks;
  std::optional<Function> sum_again;

  void add_to(KernelCall& call) const {
    call.with(signal, taps, result_row, tap_row, result_width, tap_rows, tap_width, sums_blocks, sum_again);
  }
  Tuple zero() const { return Tuple(taps.result_types().size(), cast(0, taps.result_types()[0])); }

  /// Calls `add` with the positions of a block's first tap and of that tap's first sample, and with its number of taps.
  void for_each_block(
      const Value<UIndex>& row, const Value<UIndex>& column,
      const std::function<void(const Value<UIndex>&, const Value<UIndex>&, const Value<std::uint32_t>&)>& add) const {
    const Value<UIndex> first = result_row({row})[0] + column;
    const Value<UIndex> width = tap_width.get();
    for_(0, tap_rows.get(), [&](const Value<UIndex>& own_row) {
      const Value<UIndex> sample = first + tap_row({own_row})[0];
      for_({0, width, block_taps}, [&](const Value<UIndex>& begin) {
        add(own_row * width + begin, sample + begin, cast<std::uint32_t>(minimum(width - begin, block_taps)));
      });
    });
  }

  Tuple mended(const Value<UIndex>& index, const Tuple& sum) const {
    TupleVar result(sum);
    if_(!are_finite(sum), [&] { result.set((*sum_again)(joined({index}, sum))); });
    return result.get();
  }

  Tuple one_result(const Value<UIndex>& index) const {
    TupleVar total(zero());
    const auto add = [&](const Value<UIndex>& tap, const Value<UIndex>& sample, const Value<std::uint32_t>& count) {
      TupleVar sum(sums_blocks ? zero() : total.get());
      for_(0, count, [&](const Value<std::uint32_t>& k) {
        sum.set(linalg::plus_product(sum.get(), taps({tap + k}), signal({sample + k})));
      });
      total.set(sums_blocks ? linalg::item_sum(total.get(), sum.get()) : sum.get());
    };
    for_each_block(index / result_width.get(), index % result_width.get(), add);
    return sum_again ? mended(index, total.get()) : total.get();
  }

  /// The results of one workgroup, which lie in one row.
  struct Piece {
    Value<UIndex> row;
    Value<UIndex> column;
    Value<UIndex> size;
    Value<UIndex> start;
  };

  Piece own_piece(std::uint64_t most) const {
    const Value<UIndex> width = result_width.get();
    const Value<UIndex> row = workgroup_index<UIndex>() / ceil_div(width, most);
    const Value<UIndex> column = workgroup_index<UIndex>() % ceil_div(width, most) * most;
    return {row, column, minimum(width - column, most), row * width + column};
  }
};

/// The body of the kernel for a CPU, whose workgroup of one thread gives up to `most` results.
void correlate_piece(const Correlation& job, std::uint64_t most, const ResultWriter& write);

}  // namespace treadle::signal
