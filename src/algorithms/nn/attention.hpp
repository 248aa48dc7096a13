#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::nn {

/// The widest head. A row of queries and one of results are held in a workgroup's registers.
inline constexpr std::uint64_t widest_head = 1024;

/// A matrix of floats for each head of each batch, with a row for each position. Nothing is empty.
struct AttentionOperands {
  linalg::Matrices queries;
  linalg::Matrices keys;  ///< Each serves as many consecutive heads of the queries.
  linalg::Matrices values;
  /// A u32 for each batch: how many of its keys are in use, or more than there are, which makes its results NaN.
  std::optional<Buffer<>> lengths;
  bool is_causal;
  double scale;
};

/// Stores softmax(scale q k^T) v in row-major order.
void attend(Stream& stream, const AttentionOperands& operands, const Buffer<>& result);

}  // namespace treadle::nn
