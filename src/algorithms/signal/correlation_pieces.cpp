// Direct correlation on the CPU. Vectors cannot be made of one float sum without changing its order, so the innermost
// loop goes over the results of a piece of a row, whose sums stay in the cache and not in registers.
#include "algorithms/signal/correlation_job.hpp"
#include "base/lists.hpp"

namespace treadle::signal {

void correlate_piece(const Correlation& job, std::uint64_t most, const ResultWriter& write) {
  const Correlation::Piece piece = job.own_piece(most);
  const SharedTuples samples(job.taps.result_types(), most + block_taps);
  const SharedTuples sums(job.taps.result_types(), most);
  const SharedTuples totals = job.sums_blocks ? SharedTuples(job.taps.result_types(), most) : sums;
  const auto for_each_result = [&](const std::function<void(const Value<>&)>& body) { for_(0, piece.size, body); };
  for_each_result([&](const Value<>& k) {
    sums.store(k, job.zero());
    if (job.sums_blocks) totals.store(k, job.zero());
  });
  job.for_each_block(
      piece.row, piece.column,
      [&](const Value<UIndex>& tap, const Value<UIndex>& sample, const Value<std::uint32_t>& count) {
        for_(0, piece.size + count - 1, [&](const Value<UIndex>& k) { samples.store(k, job.signal({sample + k})); });
        const auto add_taps = [&](const Value<UIndex>& begin, const Value<UIndex>& end, unsigned together) {
          for_({begin, end, together}, [&](const Value<UIndex>& first) {
            const auto weights = make_list(together, [&](unsigned j) { return job.taps({tap + first + j}); });
            for_each_result([&](const Value<>& k) {
              Tuple sum = sums[k];
              for (unsigned j = 0; j < together; ++j)
                sum = linalg::plus_product(sum, weights[j], samples[first + k + j]);
              sums.store(k, sum);
            });
          });
        };
        add_taps(0, count / 4 * 4, 4);
        add_taps(count / 4 * 4, count, 1);
        if (!job.sums_blocks) return;
        for_each_result([&](const Value<>& k) {
          totals.store(k, linalg::item_sum(totals[k], sums[k]));
          sums.store(k, job.zero());
        });
      });
  const Value<UIndex>& start = piece.start;
  if (job.sum_again) {
    // Counting first keeps the branch out of the loops that are made of vectors.
    Var<std::uint32_t> nonfinite(0);
    for_each_result([&](const Value<>& k) { nonfinite += cast<std::uint32_t>(!are_finite(totals[k])); });
    if_(nonfinite != 0,
        [&] { for_each_result([&](const Value<>& k) { totals.store(k, job.mended(start + k, totals[k])); }); });
  }
  for_each_result([&](const Value<>& k) { write(start + k, totals[k]); });
}

}  // namespace treadle::signal
