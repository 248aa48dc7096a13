#include "algorithms/nn/quantized.hpp"

#include "base/lists.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/parallelism.hpp"

namespace treadle::nn {
namespace {

/// A line for each column of the weights.
class QuantizedFactor final : public linalg::Factor {
 public:
  QuantizedFactor(const PackedWeights& weights, std::uint64_t depth, bool along_depth)
      : Factor({weights.scales.type(), 1, 1, weights.columns, depth, along_depth}),
        weights_(weights),
        by_group_(weights.group_size, depth) {}

  void add_to(KernelCall& call) const override {
    Factor::add_to(call);
    call.with(weights_, by_group_);
  }

  unsigned run(unsigned wanted) const override { return form.along_depth && form.depth % wanted == 0 ? wanted : 1; }

  // A cursor is a depth, and once it is located a column too.
  linalg::Cursor start(const Position& /*matrix*/, const Position& first) const override { return {first}; }
  linalg::Cursor locate(const linalg::Cursor& start, const Position& line, const Position& inner) const override {
    return {start[0] + inner, line};
  }

  std::vector<Item> load(const linalg::Cursor& at, const Position& further, unsigned run) const override {
    const unsigned each = weights_.codes_per_word();
    const Position row = at[0] + further;
    const Position group = by_group_.divide(row).quotient * lines() + at[1];
    const Value<> scale = weights_.scales.view().unchecked()[group];
    const Value<> offset = weights_.offsets.view().unchecked()[group];
    const Word shift = run >= each ? Word(0) : cast<std::uint32_t>(row % each) * weights_.bits;
    const auto words = make_list(std::max(run / each, 1U), [&](unsigned k) -> Word {
      return weights_.codes.view().unchecked()[(row / each + k) * lines() + at[1]] >> shift;
    });
    return make_list(run, [&](unsigned k) {
      return Item{dequantized(words[k / each] >> (k % each * weights_.bits), weights_.bits, scale, offset)};
    });
  }

 private:
  PackedWeights weights_;
  primitives::Divisor by_group_;
};

}  // namespace

Value<> dequantized(const Word& code, const Operand& bits, const Value<>& scale, const Value<>& offset) {
  const DType type = linalg::summed_type(scale.type());
  // Vector units convert signed integers, and seldom unsigned ones.
  const Value<std::int32_t> level = cast<std::int32_t>(code & ((Word(1) << bits) - 1));
  return multiply_add(cast(level, type), cast(scale, type), cast(offset, type));
}

void multiply_quantized(Stream& stream, const linalg::Matrices& x, const PackedWeights& weights, const Sink& sink) {
  // A GPU's thread takes several codes from one word, and the CPU one code from each of several.
  const QuantizedFactor right(weights, x.columns, !primitives::is_sequential(stream.device()));
  const linalg::Matrices geometry = {.items = {},
                                     .rows = x.rows,
                                     .columns = weights.columns,
                                     .row_stride = static_cast<std::int64_t>(weights.columns)};
  linalg::multiply_factors(stream, linalg::StoredFactor(x), right,
                           {"quantized_matmul", geometry, sink, x.items.type()});
}

}  // namespace treadle::nn
