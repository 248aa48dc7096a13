#include "treadle/algorithms/signal/correlation.hpp"

#include <array>
#include <numeric>

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/correlation_job.hpp"
#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

using Word = Value<std::uint32_t>;
using Extents = std::vector<std::uint64_t>;

/// On a GPU a thread sums so many neighbouring results, which share their samples. An odd number keeps the threads in
/// different banks of shared memory.
constexpr unsigned results_abreast = 9;
static_assert(block_taps % results_abreast == 0 && block_taps % 4 == 0);

std::uint64_t product_of(const Extents& sides) {
  return std::accumulate(sides.begin(), sides.end(), std::uint64_t{1}, std::multiplies());
}

/// Takes the number of a row in an array with these sides. Gives where the row at those coordinates starts in one of
/// the shape `within`.
Function row_start(const Extents& sides, const Extents& within) {
  return {{DType::UIndex}, [&](const Value<UIndex>& row) {
            Value<UIndex> start = 0;
            Value<UIndex> rest = row;
            for (std::size_t axis = sides.size() - 1; axis-- > 0;) {
              const Value<UIndex> side = Param::uindex(sides[axis]).get();
              start =
                  start + (axis == 0 ? rest : rest % side) * Param::uindex(product_of(sublist(within, axis + 1))).get();
              rest = rest / side;
            }
            return start;
          }};
}

/// Takes a result's position and its sum, which is not finite. Sums again without the taps that lie on padding, if any
/// do.
Function sum_within_padding(const Source& signal, const Extents& signal_shape, const Source& taps,
                            const Extents& taps_shape, const std::vector<Padding>& padding) {
  const auto sum_again = [&](const Tuple& inputs) {
    const auto number = [](std::uint64_t size) -> Value<UIndex> { return Param::uindex(size).get(); };
    // Along each axis: the result's coordinate, and the range of taps that lie on the signal.
    std::vector<std::array<Value<UIndex>, 3>> ranges(padding.size());
    Value<UIndex> rest = inputs[0];
    Value<bool> is_clipped = false;
    for (std::size_t axis = padding.size(); axis-- > 0;) {
      const Value<UIndex> side = number(signal_shape[axis] - taps_shape[axis] + 1);
      const Value<UIndex> width = number(taps_shape[axis]);
      const Value<UIndex> own = rest % side;
      const Value<UIndex> first = maximum(number(padding[axis].before), own) - own;
      const Value<UIndex> end = minimum(maximum(number(signal_shape[axis] - padding[axis].after), own) - own, width);
      ranges[axis] = {own, first, end};
      is_clipped = is_clipped || first > 0 || end < width;
      rest = rest / side;
    }
    TupleVar sum(sublist(inputs, 1));
    const std::function<void(std::size_t, const Value<UIndex>&, const Value<UIndex>&)> walk =
        [&](std::size_t axis, const Value<UIndex>& tap, const Value<UIndex>& sample) {
          if (axis == ranges.size())
            return sum.set(linalg::plus_product(sum.get(), taps.reader()({tap}), signal.reader()({sample})));
          for_(ranges[axis][1], ranges[axis][2], [&](const Value<UIndex>& k) {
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
  return {joined({DType::UIndex}, taps.types()), sum_again};
}

/// Adds the products of a block's taps to a thread's sums. Its samples pass through a window of registers, so a step
/// of n taps loads n samples and makes n² products.
void slide(std::vector<TupleVar>& sums, const SharedTuples& samples, const SharedTuples& weights, const Word& count) {
  constexpr unsigned n = results_abreast;
  const Word first = local_index() * n;
  const auto add_tap = [&](const Word& tap, const std::function<Tuple(unsigned)>& sample_of) {
    const Tuple weight = weights[tap];
    for (unsigned k = 0; k < n; ++k) sums[k].set(linalg::plus_product(sums[k].get(), weight, sample_of(k)));
  };
  std::vector<TupleVar> held = make_list(n - 1, [&](unsigned k) { return TupleVar(samples[first + k]); });
  const Word grouped = count / n * n;
  for_({0, grouped, n, Unroll::Never}, [&](const Word& tap) {
    const std::vector<Tuple> window =
        make_list(2 * n - 1, [&](unsigned k) { return k < n - 1 ? held[k].get() : samples[first + tap + k]; });
    for (unsigned j = 0; j < n; ++j) add_tap(tap + j, [&](unsigned k) { return window[j + k]; });
    for (unsigned k = 0; k < n - 1; ++k) held[k].set(window[n + k]);
  });
  for_({grouped, count, 1, Unroll::Never},
       [&](const Word& tap) { add_tap(tap, [&](unsigned k) { return samples[first + tap + k]; }); });
}

void tile_of_row(const Correlation& job, std::uint32_t threads, const ResultWriter& write) {
  const std::uint32_t tile = threads * results_abreast;
  const Correlation::Piece piece = job.own_piece(tile);
  const SharedTuples samples(job.taps.result_types(), tile + block_taps);
  const SharedTuples weights(job.taps.result_types(), block_taps);
  const auto zeros = [&] { return make_list(results_abreast, [&](unsigned) { return TupleVar(job.zero()); }); };
  std::vector<TupleVar> totals = zeros();
  job.for_each_block(
      piece.row, piece.column, [&](const Value<UIndex>& tap, const Value<UIndex>& sample, const Word& count) {
        // Results past the end of the row are not written, and see its last sample again.
        const Value<UIndex> last = piece.size + count - 2;
        const auto load = [&](const Word& k) { return job.signal({sample + minimum(last, k)}); };
        const auto own = make_list(results_abreast, [&](unsigned k) { return load(local_index() + k * threads); });
        for (unsigned k = 0; k < results_abreast; ++k) samples.store(local_index() + k * threads, own[k]);
        for_({local_index(), count, threads, Unroll::Never}, [&](const Word& k) {
          samples.store(tile + k, load(tile + k));
          weights.store(k, job.taps({tap + k}));
        });
        shared_barrier();
        std::vector<TupleVar> sums = zeros();
        slide(job.sums_blocks ? sums : totals, samples, weights, count);
        for (unsigned k = 0; job.sums_blocks && k < results_abreast; ++k)
          totals[k].set(linalg::item_sum(totals[k].get(), sums[k].get()));
        shared_barrier();
      });
  // The results change threads, so that neighbours write neighbours.
  for (unsigned k = 0; k < results_abreast; ++k) samples.store(local_index() * results_abreast + k, totals[k].get());
  shared_barrier();
  for_({local_index(), cast<std::uint32_t>(piece.size), threads, Unroll::Never}, [&](const Word& k) {
    write(piece.start + k, job.sum_again ? job.mended(piece.start + k, samples[k]) : samples[k]);
  });
}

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
                           Param::uindex(shape.back()),
                           Param::uindex(product_of(taps_shape) / taps_shape.back()),
                           Param::uindex(taps_shape.back()),
                           is_float(types[0]) && product_of(taps_shape) > block_taps,
                           sum_again};
  const std::uint64_t count = product_of(shape);
  const DeviceProperties& device = stream.device().properties();
  const std::uint64_t item_bytes = size_of(types[0]) * types.size();
  const std::uint32_t threads_that_fit = item_bytes * 2048 <= device.target.shared_bytes ? 128 : 32;
  const std::uint32_t threads = primitives::workgroup_threads(device, threads_that_fit);
  const bool is_tiled = threads > 1;
  const std::uint64_t piece = is_tiled ? threads * results_abreast : 1024;
  // Most threads of a tile would be idle.
  if (is_tiled && shape.back() < piece / 4)
    return transform(stream, Source::generate(count, [&](const Value<>& k) { return job.one_result(k); }), sink);

  const ResultWriter write("correlate", sink, count, {types[0], types.size() == 2});
  for (const Function* read : {&job.signal, &job.taps})
    primitives::check_overlap("correlate", *read, write.function(), false);
  KernelCall("correlate")
      .with(job, write.function())
      .launch(stream, count / shape.back() * round_up(shape.back(), piece), {threads, piece},
              [&] { is_tiled ? tile_of_row(job, threads, write) : correlate_piece(job, piece, write); });
}

}  // namespace treadle::signal
