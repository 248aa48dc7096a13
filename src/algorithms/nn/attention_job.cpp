#include "algorithms/nn/attention_job.hpp"

#include <limits>
#include <numbers>

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::nn {
namespace {

/// Below this, the CPU's vectors across the rows would be mostly empty.
constexpr std::uint64_t least_cached_rows = 6;
/// One thread merges an item's splits, in a loop.
constexpr std::uint64_t most_splits = 256;
/// Pieces start at multiples of this many keys.
constexpr unsigned piece_alignment = 64;

Value<> share_of_lowest(DType type, float share) {
  return type == DType::F64 ? Value<>(std::numeric_limits<double>::lowest() * share)
                            : Value<>(std::numeric_limits<float>::lowest() * share);
}

/// 0 for a row that saw no key.
Value<> normaliser(const Value<>& total) { return select(total == 0, 0, 1 / total); }

}  // namespace

Value<> hidden_score(DType type) { return share_of_lowest(type, 1); }
Value<> initial_peak(DType type) { return share_of_lowest(type, 0.5); }
Value<> higher_peak(const Value<>& peak, const Value<>& score) { return select(score > peak, score, peak); }
Value<> weight_of(const Value<>& score, const Value<>& peak) { return fast::exp2(score - peak); }

RunningSoftmax::RunningSoftmax(DType type) : peak(initial_peak(type)), total(Scalar(type, 0)) {}

Value<> RunningSoftmax::add(Tuple& scores, const std::function<Value<>(const Value<>&)>& agree) {
  Value<> highest = peak.get();
  for (const Value<>& score : scores) highest = higher_peak(highest, score);
  if (agree) highest = agree(highest);
  const Value<> shrink = weight_of(peak.get(), highest);
  scores = map_list(scores, [&](const Value<>& score) { return weight_of(score, highest); });
  peak = highest;
  total = multiply_add(total, shrink, horizontal_sum(Vector<>(scores)));
  return shrink;
}

AttentionJob::AttentionJob(const Device& device, const AttentionOperands& operands, const Buffer<>& result,
                           std::uint64_t pieces, std::uint64_t splits)
    : queries(operands.queries),
      keys(operands.keys),
      values(operands.values),
      key_width(static_cast<unsigned>(operands.keys.columns)),
      value_width(static_cast<unsigned>(operands.values.columns)),
      matrices_(operands.keys.count()),
      rows_(rows_per_matrix(operands)),
      is_causal_(operands.is_causal),
      group_(Param::uindex(operands.queries.count() / matrices_)),
      heads_(Param::uindex(operands.lengths ? matrices_ / operands.lengths->size() : 1)),
      scale_(Scalar(operands.scale * std::numbers::log2e).adapted(linalg::summed_type(result.type())).value()),
      pieces_(Param::uindex(pieces)),
      splits_(Param::uindex(splits)),
      lengths_(operands.lengths),
      result_(result) {
  if (splits > 1) partial_ = Buffer<>(device, type(), matrices_ * rows_ * splits * (value_width + 2));
}

void AttentionJob::add_to(KernelCall& call) const {
  call.with(queries, keys, values, key_width, value_width, is_causal_, group_, heads_, scale_, pieces_, splits_,
            lengths_, partial_.has_value(), partial_.value_or(result_));
}

std::uint64_t AttentionJob::count(unsigned rows) const {
  return matrices_ * pieces_.number().bits * ceil_div(rows_, rows);
}

// The last query is at the position of the last key in use.
Position AttentionJob::causal_end(const Position& length, const Position& row) const {
  if (!is_causal_) return length;
  const Position later = queries.rows() - 1 - minimum(row, rows() - 1) / group_.get();
  return length - minimum(later, length);
}

AttentionPart AttentionJob::part(const Position& number, unsigned rows) const {
  const Position blocks = ceil_div(this->rows(), rows);
  // Later rows see more keys, so they start first.
  const Position row = (blocks - 1 - number % blocks) * rows;
  const Position piece = number / blocks % pieces_.get();
  const Position matrix = number / blocks / pieces_.get();
  const Position given = lengths_ ? cast<UIndex>(lengths_->view().unchecked()[matrix / heads_.get()]) : keys.rows();
  const Value<bool> is_sound = lengths_ ? given <= keys.rows() : Value<bool>(true);
  const Position length = select(is_sound, given, 0);
  const Position each = ceil_div(length, pieces_.get() * piece_alignment) * piece_alignment;
  return {.matrix = matrix,
          .row = row,
          .piece = piece,
          .is_sound = is_sound,
          .length = length,
          .first_key = piece * each,
          .end_key = minimum((piece + 1) * each, causal_end(length, row + (rows - 1)))};
}

Position AttentionJob::query(const AttentionPart& part, const Position& row) const {
  const Position held = minimum(row, rows() - 1);
  return queries.start(part.matrix * group_.get() + held % group_.get()) + queries.step(held / group_.get(), 0);
}

Position AttentionJob::seen(const AttentionPart& part, const Position& row) const {
  return minimum(part.end_key, causal_end(part.length, row));
}

void AttentionJob::write_row(const AttentionPart& part, const Position& row, const Position& split, const Value<>& peak,
                             const Value<>& total, const std::function<void(const RunWriter&)>& write_runs) const {
  if_(row < rows(), [&] {
    const Position line = (part.matrix * group_.get() + row % group_.get()) * queries.rows() + row / group_.get();
    const Value<> own_total = select(part.is_sound, total, std::numeric_limits<float>::quiet_NaN());
    if (!partial_) {
      const Value<> factor = normaliser(own_total);
      return write_runs([&](const Position& column, const Tuple& sums) {
        const Tuple items = map_list(sums, [&](const Value<>& sum) { return cast(sum * factor, result_.type()); });
        if_(column < value_width,
            [&] { result_.view().unchecked().store_run(line * value_width + column, Vector<>(items)); });
      });
    }
    const Out<> to = partial_->view().unchecked();
    const Position start = (line * splits_.get() + split) * (value_width + 2);
    write_runs([&](const Position& column, const Tuple& sums) {
      if_(column < value_width, [&] {
        for (unsigned k = 0; k < sums.size(); ++k) to.store(start + column + k, sums[k]);
      });
      if_(column == 0, [&] {
        to.store(start + value_width, peak);
        to.store(start + value_width + 1, own_total);
      });
    });
  });
}

void AttentionJob::merge(Stream& stream) const {
  if (!partial_) return;
  const Buffer<>& partial = *partial_;
  const Param width = Param::uindex(value_width);
  KernelCall call("attention_merge");
  linalg::launch_items(stream, call.with(partial, result_, splits_, width), result_.size(), [&](const Position& item) {
    const auto entry = [&](const Position& split, const Value<>& column) {
      return partial.view().unchecked()[(item / width.get() * splits_.get() + split) * (width.get() + 2) + column];
    };
    RunningSoftmax row(type());
    for_(0, splits_.get(), [&](const Position& k) { row.peak = higher_peak(row.peak.get(), entry(k, width.get())); });
    Var<> sum(Scalar(type(), 0));
    for_(0, splits_.get(), [&](const Position& k) {
      const Value<> weight = weight_of(entry(k, width.get()), row.peak.get());
      row.total += weight * entry(k, width.get() + 1);
      sum += weight * entry(k, item % width.get());
    });
    result_.view().unchecked().store(item, cast(sum * normaliser(row.total.get()), result_.type()));
  });
}

bool has_runs(const AttentionOperands& operands, unsigned run) {
  return linalg::has_runs(operands.queries, run) && linalg::has_runs(operands.keys, run) &&
         linalg::has_runs(operands.values, run);
}

std::uint64_t split_count(const DeviceProperties& device, const AttentionOperands& operands, std::uint64_t threads,
                          std::uint64_t least_keys) {
  const std::uint64_t keys = operands.keys.rows;
  const std::uint64_t filling = device.resident_threads / (operands.keys.count() * threads);
  const std::uint64_t needed =
      device.target.quirks.loop_turns == 0 ? 1 : ceil_div(keys, device.target.quirks.loop_turns / 2);
  return std::max(std::min({filling, keys / least_keys, most_splits}), needed);
}

void attend(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  if (primitives::is_sequential(stream.device())) {
    const auto form = rows_per_matrix(operands) < least_cached_rows ? attend_row_by_row : attend_in_cache;
    return form(stream, operands, result);
  }
  if (!try_attend_in_tiles(stream, operands, result)) attend_in_lanes(stream, operands, result);
}

}  // namespace treadle::nn
