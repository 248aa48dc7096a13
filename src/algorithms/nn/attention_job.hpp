// What the forms of attention share.
//
// Each takes a few rows of queries through the keys in order, as FlashAttention does. A row keeps its peak score so
// far, the total of exp(score - peak), and the sum of the values with those weights. When the peak rises, the total and
// the sum shrink to match. The query heads that share keys are interleaved as the rows of one matrix, so that a key is
// loaded once for all of them.
//
// If the rows alone would leave the device idle, as in decoding, the keys are split. Each split then stores its peak,
// total and sum, and a second kernel merges those by the same rule.
#pragma once

#include "algorithms/linalg/product_job.hpp"
#include "algorithms/nn/attention.hpp"

namespace treadle::nn {

using linalg::Item;
using linalg::Position;
using linalg::Word;

// Scores are in units of ln 2. These two stand for minus infinity, of which fast::exp2 promises nothing.
/// The score of a key that a row does not see.
Value<> hidden_score(DType type);
/// The peak before any key. It is far above a hidden score, whose weight is therefore always 0.
Value<> initial_peak(DType type);
/// A NaN score leaves the peak alone, and reaches the result through its weight.
Value<> higher_peak(const Value<>& peak, const Value<>& score);
Value<> weight_of(const Value<>& score, const Value<>& peak);

/// One row's peak and total, in registers.
struct RunningSoftmax {
  explicit RunningSoftmax(DType type);

  /// Replaces scores by their weights, and gives the factor by which earlier sums shrink. If several threads share
  /// the row, `agree` gives the highest of their peaks, and each keeps the total of its own weights.
  Value<> add(Tuple& scores, const std::function<Value<>(const Value<>&)>& agree = nullptr);

  Var<> peak;
  Var<> total;
};

/// What one workgroup computes.
struct AttentionPart {
  Position matrix;  ///< Of the keys and the values.
  Position row;     ///< Its first.
  Position piece;
  Value<bool> is_sound;  ///< Whether its batch has a length that is in range.
  Position length;       ///< Of the keys in use.
  Position first_key;    ///< Of its piece.
  Position end_key;      ///< Past the last of the piece that any of its rows sees. It may be below first_key.
};

class AttentionJob {
 public:
  /// The keys are cut into `pieces`, a workgroup for each, and those store `splits` partial results in all.
  AttentionJob(const Device& device, const AttentionOperands& operands, const Buffer<>& result, std::uint64_t pieces,
               std::uint64_t splits);
  void add_to(KernelCall& call) const;

  /// In which scores and sums are kept.
  DType type() const { return linalg::summed_type(result_.type()); }
  /// How many parts of so many rows cover it.
  std::uint64_t count(unsigned rows) const;
  /// Merges the splits, if there are several. It follows the form's own launch.
  void merge(Stream& stream) const;

  // In the kernel. A row past the last stands for the last, and is never written.
  AttentionPart part(const Position& number, unsigned rows) const;
  /// Where a row's query starts.
  Position query(const AttentionPart& part, const Position& row) const;
  /// Past the last key of the part that a row sees.
  Position seen(const AttentionPart& part, const Position& row) const;
  Position rows() const { return queries.rows() * group_.get(); }
  /// Takes a product of a query and a key to a score.
  Value<> scale() const { return scale_.get(); }

  /// Stores a run of a row's sums from a column, unless that is past the last.
  using RunWriter = std::function<void(const Position& column, const Tuple& sums)>;
  void write_row(const AttentionPart& part, const Position& row, const Position& split, const Value<>& peak,
                 const Value<>& total, const std::function<void(const RunWriter&)>& write_runs) const;

  linalg::MatrixArgument queries;
  linalg::MatrixArgument keys;
  linalg::MatrixArgument values;
  unsigned key_width;
  unsigned value_width;

 private:
  Position causal_end(const Position& length, const Position& row) const;

  std::uint64_t matrices_;
  std::uint64_t rows_;
  bool is_causal_;
  Param group_;
  Param heads_;  ///< Of the keys in one batch, if there are lengths.
  Param scale_;
  Param pieces_;
  Param splits_;
  std::optional<Buffer<>> lengths_;
  Buffer<> result_;
  std::optional<Buffer<>> partial_;  ///< For each row of the result and each split: the sums, the peak and the total.
};

/// The queries that share one matrix of keys.
inline std::uint64_t rows_per_matrix(const AttentionOperands& operands) {
  return operands.queries.count() / operands.keys.count() * operands.queries.rows;
}
/// Whether runs of so many items can be loaded from all three operands.
bool has_runs(const AttentionOperands& operands, unsigned run);
/// Into how many to split the keys, if `threads` work on each split of each matrix, and need `least_keys` to pay.
std::uint64_t split_count(const DeviceProperties& device, const AttentionOperands& operands, std::uint64_t threads,
                          std::uint64_t least_keys);

/// For GPUs: a few lanes hold a few rows in registers, and stream the keys from memory.
void attend_in_lanes(Stream& stream, const AttentionOperands& operands, const Buffer<>& result);
/// For 16-bit floats on tensor cores. It does nothing and gives false if the operands do not suit.
bool try_attend_in_tiles(Stream& stream, const AttentionOperands& operands, const Buffer<>& result);
/// For the CPU, with vectors across the rows; and for a few rows, with vectors along the width.
void attend_in_cache(Stream& stream, const AttentionOperands& operands, const Buffer<>& result);
void attend_row_by_row(Stream& stream, const AttentionOperands& operands, const Buffer<>& result);

}  // namespace treadle::nn
