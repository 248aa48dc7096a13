#include "treadle/algorithms/signal/correlation.hpp"

#include <array>
#include <numeric>

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

using Extents = std::vector<std::uint64_t>;

/// Floats with more taps than this are summed a block at a time, since the error of one long run grows with its length.
constexpr std::uint64_t block_taps = 256;

std::uint64_t product_of(const Extents& sides) {
  return std::accumulate(sides.begin(), sides.end(), std::uint64_t{1}, std::multiplies());
}

/// Takes the number of a row in an array with these sides. Gives where the row at those coordinates starts in one of
/// the shape `within`.
Function row_start(const Extents& sides, const Extents& within) {
  return {{DType::Index}, [&](const Value<Index>& row) {
            Value<Index> start = 0;
            Value<Index> rest = row;
            for (std::size_t axis = sides.size() - 1; axis-- > 0;) {
              const Value<Index> side = Param::index(sides[axis]).get();
              start =
                  start + (axis == 0 ? rest : rest % side) * Param::index(product_of(sublist(within, axis + 1))).get();
              rest = rest / side;
            }
            return start;
          }};
}

Value<bool> are_finite(const Tuple& parts) { return isfinite(parts[0]) && isfinite(parts.back()); }

/// Takes a result's position and its sum, which is not finite. Sums again without the taps that lie on padding, if any
/// do.
Function sum_within_padding(const Source& signal, const Extents& signal_shape, const Source& taps,
                            const Extents& taps_shape, const std::vector<Padding>& padding) {
  const auto sum_again = [&](const Tuple& inputs) {
    const auto number = [](std::uint64_t size) -> Value<Index> { return Param::index(size).get(); };
    // Along each axis: the result's coordinate, and the range of taps that lie on the signal.
    std::vector<std::array<Value<Index>, 3>> ranges(padding.size());
    Value<Index> rest = inputs[0];
    Value<bool> is_clipped = false;
    for (std::size_t axis = padding.size(); axis-- > 0;) {
      const Value<Index> side = number(signal_shape[axis] - taps_shape[axis] + 1);
      const Value<Index> width = number(taps_shape[axis]);
      const Value<Index> own = rest % side;
      const Value<Index> first = maximum(number(padding[axis].before), own) - own;
      const Value<Index> end = minimum(maximum(number(signal_shape[axis] - padding[axis].after), own) - own, width);
      ranges[axis] = {own, first, end};
      is_clipped = is_clipped || first > 0 || end < width;
      rest = rest / side;
    }
    TupleVar sum(sublist(inputs, 1));
    const std::function<void(std::size_t, const Value<Index>&, const Value<Index>&)> walk =
        [&](std::size_t axis, const Value<Index>& tap, const Value<Index>& sample) {
          if (axis == ranges.size())
            return sum.set(linalg::plus_product(sum.get(), taps.reader()({tap}), signal.reader()({sample})));
          for_(ranges[axis][1], ranges[axis][2], [&](const Value<Index>& k) {
            walk(axis + 1, tap * number(taps_shape[axis]) + k,
                 sample * number(signal_shape[axis]) + ranges[axis][0] + k);
          });
        };
    if_(is_clipped, [&] {
      sum.set(Tuple(inputs.size() - 1, cast(0, inputs[1].type())));
      walk(0, 0, 0);
    });
    return sum.get();
  };
  return {joined({DType::Index}, taps.types()), sum_again};
}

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

  /// Calls `add` with the positions of some neighbouring taps and of their first sample, and with their number. If it
  /// sums blocks, it calls `close_block` after each.
  void for_each_tap(const Value<Index>& row, const Value<Index>& column,
                    const std::function<void(const Value<>&, const Value<>&, unsigned)>& add,
                    const Body& close_block) const {
    constexpr unsigned together = 4;
    const Value<Index> first = result_row({row})[0] + column;
    const Value<Index> width = tap_width.get();
    for_(0, tap_rows.get(), [&](const Value<>& own_row) {
      const Value<> sample = first + tap_row({own_row})[0];
      const auto add_range = [&](const Value<Index>& begin, const Value<Index>& end) {
        const Value<Index> grouped = end / together * together;
        for_({begin, grouped, together}, [&](const Value<>& k) { add(own_row * width + k, sample + k, together); });
        for_(grouped, end, [&](const Value<>& k) { add(own_row * width + k, sample + k, 1); });
      };
      if (!sums_blocks) return add_range(0, width);
      for_({0, width, block_taps}, [&](const Value<Index>& begin) {
        add_range(begin, minimum(begin + block_taps, width));
        close_block();
      });
    });
  }

  Tuple mended(const Value<Index>& index, const Tuple& sum) const {
    TupleVar result(sum);
    if_(!are_finite(sum), [&] { result.set((*sum_again)(joined({index}, sum))); });
    return result.get();
  }

  Tuple with_products(Tuple sum, const Value<>& tap, const Value<>& sample, unsigned count) const {
    for (unsigned k = 0; k < count; ++k) {
      const Tuple weight = taps({tap + k});
      const Tuple item = signal({sample + k});
      sum = linalg::plus_product(sum, weight, item);
    }
    return sum;
  }

  Tuple one_result(const Value<Index>& index) const {
    TupleVar sum(zero());
    TupleVar blocks(zero());
    for_each_tap(
        index / result_width.get(), index % result_width.get(),
        [&](const Value<>& tap, const Value<>& sample, unsigned count) {
          sum.set(with_products(sum.get(), tap, sample, count));
        },
        [&] {
          blocks.set(linalg::item_sum(blocks.get(), sum.get()));
          sum.set(zero());
        });
    const Tuple total = sums_blocks ? blocks.get() : sum.get();
    return sum_again ? mended(index, total) : total;
  }

  // The innermost loop goes over results, since a C compiler may not make vectors of one float sum.
  void piece_of_row(std::uint64_t piece, const ResultWriter& write) const {
    const Value<Index> width = result_width.get();
    const Value<Index> row = workgroup_index() / ceil_div(width, piece);
    const Value<Index> first = workgroup_index() % ceil_div(width, piece) * piece;
    const Value<Index> size = minimum(width - first, piece);
    const SharedTuples sums(taps.result_types(), piece);
    const SharedTuples totals = sums_blocks ? SharedTuples(taps.result_types(), piece) : sums;
    const auto for_each_result = [&](const std::function<void(const Value<>&)>& body) { for_(0, size, body); };
    for_each_result([&](const Value<>& k) {
      sums.store(k, zero());
      if (sums_blocks) totals.store(k, zero());
    });
    for_each_tap(
        row, first,
        [&](const Value<>& tap, const Value<>& sample, unsigned count) {
          for_each_result([&](const Value<>& k) { sums.store(k, with_products(sums[k], tap, sample + k, count)); });
        },
        [&] {
          for_each_result([&](const Value<>& k) {
            totals.store(k, linalg::item_sum(totals[k], sums[k]));
            sums.store(k, zero());
          });
        });
    const Value<Index> start = row * width + first;
    if (sum_again) {
      // Counting first keeps the branch out of the loops that are made of vectors.
      Var<std::uint32_t> nonfinite(0);
      for_each_result([&](const Value<>& k) { nonfinite += cast<std::uint32_t>(!are_finite(totals[k])); });
      if_(nonfinite != 0,
          [&] { for_each_result([&](const Value<>& k) { totals.store(k, mended(start + k, totals[k])); }); });
    }
    for_each_result([&](const Value<>& k) { write(start + k, totals[k]); });
  }
};

}  // namespace

void correlate_directly(Stream& stream, const Source& signal, const Extents& signal_shape, const Source& taps,
                        const Extents& taps_shape, const Sink& sink, const std::vector<Padding>& padding) {
  for (const Source* source : {&signal, &taps}) primitives::check_unfiltered("correlate", *source);
  const std::vector<DType> types = signal.types();
  if (types != taps.types() || types.size() > 2 || types[0] != types.back())
    throw ArgumentError("correlate: the signal and the taps must have one type, real or complex");
  if (signal_shape.empty() || !std::ranges::equal(taps_shape, signal_shape, std::less_equal()) ||
      product_of(taps_shape) == 0 || product_of(signal_shape) != signal.count().capacity() ||
      product_of(taps_shape) != taps.count().capacity()) {
    throw ArgumentError("correlate: each source must fill its shape, and there must be taps that fit the signal");
  }
  const auto fits = [](const Padding& ends, std::uint64_t side) {
    return ends.before <= side && ends.after <= side - ends.before;
  };
  if (!padding.empty() && !std::ranges::equal(padding, signal_shape, fits))
    throw ArgumentError("correlate: the padding must lie within each of the signal's axes");
  std::optional<Function> sum_again;
  if (is_float(types[0]) && !padding.empty())
    sum_again = sum_within_padding(signal, signal_shape, taps, taps_shape, padding);
  const Extents shape =
      make_list(taps_shape.size(), [&](unsigned axis) { return signal_shape[axis] - taps_shape[axis] + 1; });
  const Correlation job = {signal.reader(),
                           taps.reader(),
                           row_start(shape, signal_shape),
                           row_start(taps_shape, signal_shape),
                           Param::index(shape.back()),
                           Param::index(product_of(taps_shape) / taps_shape.back()),
                           Param::index(taps_shape.back()),
                           is_float(types[0]) && product_of(taps_shape) > block_taps,
                           sum_again};
  const std::uint64_t count = product_of(shape);
  if (stream.device().properties().kind != DeviceKind::Cpu)
    return transform(stream, Source::generate(count, [&](const Value<>& k) { return job.one_result(k); }), sink);

  constexpr std::uint64_t piece = 1024;
  const ResultWriter write("correlate", sink, count, {types[0], types.size() == 2});
  for (const Function* read : {&job.signal, &job.taps})
    primitives::check_overlap("correlate", *read, write.function(), false);
  KernelCall("correlate")
      .with(job, write.function())
      .launch(stream, count / shape.back() * round_up(shape.back(), piece), {1, piece},
              [&] { job.piece_of_row(piece, write); });
}

}  // namespace treadle::signal
