#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/hidden.hpp"

namespace treadle::passes {
namespace {

bool rounds_f64(const ir::Node& node) {
  return node.type == DType::F64 && (node.op == ir::Op::Rint || node.op == ir::Op::Trunc);
}

// Mesa rounds an f64 by adding and subtracting 2^52, and then folds the pair away.
Value<> bits_of_nearest(const Value<>& value) {
  const Value<> size = as_bits(value) & (sign_bit(DType::F64) - 1);
  const Value<> rounded = hidden(hidden(bitcast<double>(size)) + 0x1p52) - 0x1p52;
  return select(size < Scalar(0x1p52).bits, as_bits(rounded) | (as_bits(value) ^ size), as_bits(value));
}

// lavapipe's own leaves a large f64 its fraction.
Value<> bits_of_truncated(const Value<>& value) {
  return as_bits(floor(abs(value))) | (as_bits(value) & sign_bit(DType::F64));
}

class RoundingReplacer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!rounds_f64(node)) return copy(id, node);
    const Value<>& number = operand(node, 0);
    define(id, bitcast<double>(node.op == ir::Op::Rint ? bits_of_nearest(number) : bits_of_truncated(number)));
  }
};

}  // namespace

ir::Function round_f64_by_arithmetic(ir::Function function) {
  return function.any_node(rounds_f64) ? RoundingReplacer(function).run() : std::move(function);
}

}  // namespace treadle::passes
