// Products with weights that are stored as small integers. See Quantized in treadle/ops/nn.hpp for their format.
#pragma once

#include "algorithms/linalg/product_job.hpp"

namespace treadle::nn {

using linalg::Item;
using linalg::Position;
using linalg::Word;

struct PackedWeights {
  void add_to(KernelCall& call) const { call.with(codes, scales, offsets, bits); }
  unsigned codes_per_word() const { return 32 / bits; }
  /// In which weights are computed and summed.
  DType type() const { return linalg::summed_type(scales.type()); }
  std::uint64_t groups() const { return scales.size() / columns; }

  Buffer<> codes;
  Buffer<> scales;
  Buffer<> offsets;
  unsigned bits;
  std::uint64_t group_size;
  std::uint64_t columns;
};

/// The weight that the lowest `bits` of `code` stand for, in the summed_type() of the scale.
Value<> dequantized(const Word& code, const Operand& bits, const Value<>& scale, const Value<>& offset);

// These give the sink each item of x times the weights, at its row-major position. `x` has the type of the scales.

/// In tiles, which are dequantized on their way to Shared memory.
void multiply_quantized(Stream& stream, const linalg::Matrices& x, const PackedWeights& weights, const Sink& sink);
/// For a few rows, whose time is that of reading the codes. `x` is row-major, and padded with zeros to whole groups.
void multiply_quantized_rows(Stream& stream, const Buffer<>& x, const PackedWeights& weights, const Sink& sink);

}  // namespace treadle::nn
