#include "treadle/algorithms/signal/correlation.hpp"

#include <numeric>

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "primitives/checks.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

using Extents = std::vector<std::uint64_t>;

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

struct Correlation {
  Function signal;
  Function taps;
  Function result_row;
  Function tap_row;
  Param result_width;
  Param tap_rows;
  Param tap_width;

  void add_to(KernelCall& call) const {
    call.with(signal, taps, result_row, tap_row, result_width, tap_rows, tap_width);
  }
  Tuple zero() const { return Tuple(taps.result_types().size(), cast(0, taps.result_types()[0])); }

  /// Calls `add` with the positions of some neighbouring taps and of their first sample, and with their number.
  void for_each_tap(const Value<Index>& row, const Value<Index>& column,
                    const std::function<void(const Value<>&, const Value<>&, unsigned)>& add) const {
    constexpr unsigned together = 4;
    const Value<Index> first = result_row({row})[0] + column;
    const Value<Index> width = tap_width.get();
    const Value<Index> grouped = width / together * together;
    for_(0, tap_rows.get(), [&](const Value<>& own_row) {
      const Value<> sample = first + tap_row({own_row})[0];
      for_({0, grouped, together}, [&](const Value<>& k) { add(own_row * width + k, sample + k, together); });
      for_(grouped, width, [&](const Value<>& k) { add(own_row * width + k, sample + k, 1); });
    });
  }

  Tuple with_products(Tuple sum, const Value<>& tap, const Value<>& sample, unsigned count) const {
    for (unsigned k = 0; k < count; ++k) sum = linalg::plus_product(sum, taps({tap + k}), signal({sample + k}));
    return sum;
  }

  Tuple one_result(const Value<Index>& index) const {
    TupleVar sum(zero());
    for_each_tap(index / result_width.get(), index % result_width.get(),
                 [&](const Value<>& tap, const Value<>& sample, unsigned count) {
                   sum.set(with_products(sum.get(), tap, sample, count));
                 });
    return sum.get();
  }

  // The innermost loop goes over results, since a C compiler may not make vectors of one float sum.
  void piece_of_row(std::uint64_t piece, const ResultWriter& write) const {
    const Value<Index> width = result_width.get();
    const Value<Index> row = workgroup_index() / ceil_div(width, piece);
    const Value<Index> first = workgroup_index() % ceil_div(width, piece) * piece;
    const Value<Index> size = minimum(width - first, piece);
    const SharedTuples sums(taps.result_types(), piece);
    for_(0, size, [&](const Value<>& k) { sums.store(k, zero()); });
    for_each_tap(row, first, [&](const Value<>& tap, const Value<>& sample, unsigned count) {
      for_(0, size, [&](const Value<>& k) { sums.store(k, with_products(sums[k], tap, sample + k, count)); });
    });
    for_(0, size, [&](const Value<>& k) { write(row * width + first + k, sums[k]); });
  }
};

}  // namespace

void correlate_directly(Stream& stream, const Source& signal, const Extents& signal_shape, const Source& taps,
                        const Extents& taps_shape, const Sink& sink) {
  for (const Source* source : {&signal, &taps}) primitives::check_unfiltered("correlate", *source);
  const std::vector<DType> types = signal.types();
  if (types != taps.types() || types.size() > 2 || types[0] != types.back())
    throw ArgumentError("correlate: the signal and the taps must have one type, real or complex");
  if (signal_shape.empty() || !std::ranges::equal(taps_shape, signal_shape, std::less_equal()) ||
      product_of(taps_shape) == 0 || product_of(signal_shape) != signal.count().capacity() ||
      product_of(taps_shape) != taps.count().capacity()) {
    throw ArgumentError("correlate: each source must fill its shape, and there must be taps that fit the signal");
  }
  const Extents shape =
      make_list(taps_shape.size(), [&](unsigned axis) { return signal_shape[axis] - taps_shape[axis] + 1; });
  const Correlation job = {signal.reader(),
                           taps.reader(),
                           row_start(shape, signal_shape),
                           row_start(taps_shape, signal_shape),
                           Param::index(shape.back()),
                           Param::index(product_of(taps_shape) / taps_shape.back()),
                           Param::index(taps_shape.back())};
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
