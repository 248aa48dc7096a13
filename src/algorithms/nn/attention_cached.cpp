// Attention on the CPU. Scores and sums are kept transposed, with a column for each query. The softmax of a query
// then stays in one lane of a vector, and neither keys nor values need transposing.
#include "algorithms/linalg/cached_matrix.hpp"
#include "algorithms/nn/attention_job.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::nn {
namespace {

using linalg::CachedMatrix;

struct CachedTiling {
  unsigned queries;
  unsigned keys;  ///< Of one iteration, in whole register blocks.
};

void each_below(const Position& count, const std::function<void(const Position&)>& body) {
  for_({0, count, 1, Unroll::Never}, body);
}

void copy_rows(const CachedMatrix& to, const linalg::MatrixArgument& from, const Position& start, const Position& rows,
               unsigned width) {
  each_below(rows, [&](const Position& row) {
    each_below(width, [&](const Position& k) { to.store(row, k, from.load(start + from.step(row, k))); });
  });
}

/// RunningSoftmax for each column of a CachedMatrix.
struct ColumnSoftmaxes {
  ColumnSoftmaxes(DType type, unsigned columns)
      : peaks(Shared<>(type, columns).unchecked()),
        totals(Shared<>(type, columns).unchecked()),
        shrinks(Shared<>(type, columns).unchecked()),
        seen(Shared<std::uint32_t>(columns).unchecked()) {}

  /// Replaces the products with `count` keys from `first` on by their weights, and sets the shrinks.
  void add(const CachedMatrix& products, const Value<>& scale, const Position& first, const Position& count,
           const Position& columns) const {
    each_below(columns, [&](const Position& column) { shrinks.store(column, peaks[column]); });
    each_below(count, [&](const Position& key) {
      each_below(columns, [&](const Position& column) {
        const Value<> score = select(cast<std::uint32_t>(first + key) < seen[column],
                                     products.at(key, column)[0] * scale, hidden_score(scale.type()));
        products.store(key, column, {score});
        peaks.store(column, higher_peak(peaks[column], score));
      });
    });
    each_below(columns, [&](const Position& column) {
      shrinks.store(column, weight_of(shrinks[column], peaks[column]));
      totals.store(column, totals[column] * shrinks[column]);
    });
    each_below(count, [&](const Position& key) {
      each_below(columns, [&](const Position& column) {
        const Value<> weight = weight_of(products.at(key, column)[0], peaks[column]);
        products.store(key, column, {weight});
        totals.store(column, totals[column] + weight);
      });
    });
  }

  InOut<> peaks;
  InOut<> totals;
  InOut<> shrinks;
  InOut<std::uint32_t> seen;
};

void attend_cached_tile(const AttentionJob& job, const CachedTiling& tiling) {
  const AttentionPart part = job.part(workgroup_index<UIndex>(), tiling.queries);
  const Item zero = job.keys.zero();
  const linalg::RegisterBlock block(job.type(), 1);
  const auto padded_width = static_cast<unsigned>(round_up(job.value_width, block.rows));
  const CachedMatrix queries(zero, job.key_width, tiling.queries);
  const CachedMatrix keys(zero, tiling.keys, job.key_width);
  const CachedMatrix values(zero, tiling.keys, job.value_width);
  const CachedMatrix scores(zero, tiling.keys, tiling.queries);
  const CachedMatrix sums(zero, padded_width, tiling.queries);
  const ColumnSoftmaxes softmaxes(job.type(), tiling.queries);

  const Position columns = ceil_div(minimum(job.rows() - part.row, tiling.queries), block.columns) * block.columns;
  each_below(columns, [&](const Position& column) {
    const Position start = job.query(part, part.row + column);
    each_below(job.key_width,
               [&](const Position& k) { queries.store(k, column, job.queries.load(start + job.queries.step(0, k))); });
    softmaxes.peaks.store(column, initial_peak(job.type()));
    softmaxes.totals.store(column, 0);
    softmaxes.seen.store(column, cast<std::uint32_t>(job.seen(part, part.row + column)));
  });
  sums.clear(0, padded_width, 0, columns);

  for_({part.first_key, part.end_key, tiling.keys}, [&](const Position& first) {
    const Position count = minimum(part.end_key - first, tiling.keys);
    const Position padded_count = ceil_div(count, block.rows) * block.rows;
    copy_rows(keys, job.keys, job.keys.start(part.matrix) + job.keys.step(first, 0), count, job.key_width);
    scores.clear(0, padded_count, 0, columns);
    scores.add_product(keys, queries, count, columns, job.key_width);
    softmaxes.add(scores, job.scale(), first, count, columns);
    each_below(job.value_width, [&](const Position& k) {
      each_below(columns, [&](const Position& column) {
        sums.store(k, column, {sums.at(k, column)[0] * softmaxes.shrinks[column]});
      });
    });
    copy_rows(values, job.values, job.values.start(part.matrix) + job.values.step(first, 0), count, job.value_width);
    sums.add_product(values.transposed(), scores, job.value_width, columns, count);
  });

  each_below(columns, [&](const Position& column) {
    job.write_row(part, part.row + column, part.piece, softmaxes.peaks[column], softmaxes.totals[column],
                  [&](const AttentionJob::RunWriter& write) {
                    each_below(job.value_width, [&](const Position& k) { write(k, sums.at(k, column)); });
                  });
  });
}

}  // namespace

void attend_in_cache(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  // All five matrices fit a second-level cache of 512 KiB, or for the widest heads the Shared memory.
  const std::uint64_t row_bytes =
      (operands.keys.columns + operands.values.columns) * size_of(linalg::summed_type(result.type()));
  const CachedTiling tiling = row_bytes <= 2048 ? CachedTiling{128, 96} : CachedTiling{16, 24};
  const std::uint64_t threads = ceil_div(rows_per_matrix(operands), tiling.queries) * 1024;
  const std::uint64_t pieces = split_count(stream.device().properties(), operands, threads, 256);
  const AttentionJob job(stream.device(), operands, result, pieces, pieces);
  KernelCall("attention").with(job).launch(stream, job.count(tiling.queries), {1, 1}, [&] {
    attend_cached_tile(job, tiling);
  });
  job.merge(stream);
}

}  // namespace treadle::nn
