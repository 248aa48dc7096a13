// Attention on the CPU for the few rows of a decoding step. It reads keys and values where they lie, once for all rows.
#include "algorithms/nn/attention_job.hpp"
#include "base/lists.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::nn {
namespace {

/// So many keys and their values stay in the cache while each row passes over them.
constexpr unsigned streamed_keys = 64;
/// A C compiler may not reorder a sum, so a dot product is written as so many that it can put side by side.
constexpr unsigned dot_lanes = 8;

class StreamedRow {
 public:
  StreamedRow(const AttentionJob& job, const AttentionPart& part, unsigned rows)
      : job_(job),
        part_(part),
        queries_(Shared<>(job.type(), 1ULL * rows * job.key_width).unchecked()),
        sums_(Shared<>(job.type(), 1ULL * rows * job.value_width).unchecked()),
        peaks_(Shared<>(job.type(), rows).unchecked()),
        totals_(Shared<>(job.type(), rows).unchecked()),
        partial_(Shared<>(job.type(), 1ULL * streamed_keys * dot_lanes).unchecked()),
        weights_(Shared<>(job.type(), streamed_keys).unchecked()) {}

  void start(const Position& row) const {
    const Position query = job_.query(part_, row);
    along(job_.key_width, [&](const Position& k) {
      queries_.store(row * job_.key_width + k, job_.queries.load(query + job_.queries.step(0, k))[0]);
    });
    along(job_.value_width, [&](const Position& k) { sums_.store(row * job_.value_width + k, 0); });
    peaks_.store(row, initial_peak(job_.type()));
    totals_.store(row, 0);
  }

  void add_keys(const Position& row, const Position& first, const Position& count) const {
    find_scores(row, first, count);
    Var<> peak(peaks_[row]);
    along(count, [&](const Position& key) { peak = higher_peak(peak.get(), weights_[key]); });
    along(count, [&](const Position& key) { weights_.store(key, weight_of(weights_[key], peak.get())); });
    const Value<> shrink = weight_of(peaks_[row], peak.get());
    const Position own = row * job_.value_width;
    along(job_.value_width, [&](const Position& k) { sums_.store(own + k, sums_[own + k] * shrink); });
    Var<> total(Scalar(job_.type(), 0));
    along(count, [&](const Position& key) {
      const Value<> weight = weights_[key];
      const Position value = job_.values.start(part_.matrix) + job_.values.step(first + key, 0);
      total += weight;
      along(job_.value_width, [&](const Position& k) {
        sums_.store(own + k, multiply_add(weight, job_.values.load(value + job_.values.step(0, k))[0], sums_[own + k]));
      });
    });
    peaks_.store(row, peak);
    totals_.store(row, multiply_add(totals_[row], shrink, total));
  }

  void finish(const Position& row) const {
    job_.write_row(part_, row, part_.piece, peaks_[row], totals_[row], [&](const AttentionJob::RunWriter& write) {
      along(job_.value_width, [&](const Position& k) { write(k, {sums_[row * job_.value_width + k]}); });
    });
  }

 private:
  static void along(const Position& count, const std::function<void(const Position&)>& body) {
    for_({0, count, 1, Unroll::Never}, body);
  }

  void find_scores(const Position& row, const Position& first, const Position& count) const {
    const unsigned whole = job_.key_width / dot_lanes * dot_lanes;
    const auto plus_term = [&](const Value<>& sum, const Position& key, const Position& k) {
      const Position place = job_.keys.start(part_.matrix) + job_.keys.step(first + key, k);
      return multiply_add(queries_[row * job_.key_width + k], job_.keys.load(place)[0], sum);
    };
    along(count, [&](const Position& key) {
      along(dot_lanes, [&](const Position& lane) {
        Value<> sum = job_.keys.zero()[0];
        for (unsigned k = 0; k < whole; k += dot_lanes) sum = plus_term(sum, key, lane + k);
        partial_.store(key * dot_lanes + lane, sum);
      });
    });
    along(count, [&](const Position& key) {
      Value<> sum =
          horizontal_sum(Vector<>(make_list(dot_lanes, [&](unsigned k) { return partial_[key * dot_lanes + k]; })));
      for (unsigned k = whole; k < job_.key_width; ++k) sum = plus_term(sum, key, k);
      weights_.store(key, sum * job_.scale());
    });
  }

  const AttentionJob& job_;
  const AttentionPart& part_;
  InOut<> queries_;
  InOut<> sums_;
  InOut<> peaks_;
  InOut<> totals_;
  InOut<> partial_;
  InOut<> weights_;
};

}  // namespace

void attend_row_by_row(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  const auto rows = static_cast<unsigned>(rows_per_matrix(operands));
  const std::uint64_t pieces = split_count(stream.device().properties(), operands, 1024, 256);
  const AttentionJob job(stream.device(), operands, result, pieces, pieces);
  KernelCall("attention_rows").with(job, rows).launch(stream, job.count(rows), {1, 1}, [&] {
    const AttentionPart part = job.part(workgroup_index<UIndex>(), rows);
    const StreamedRow streamed(job, part, rows);
    for_(0, job.rows(), [&](const Position& row) { streamed.start(row); });
    for_({part.first_key, part.end_key, streamed_keys}, [&](const Position& first) {
      for_(0, job.rows(), [&](const Position& row) {
        const Position seen = job.seen(part, row);
        streamed.add_keys(row, first, minimum(seen - minimum(first, seen), streamed_keys));
      });
    });
    for_(0, job.rows(), [&](const Position& row) { streamed.finish(row); });
  });
  job.merge(stream);
}

}  // namespace treadle::nn
