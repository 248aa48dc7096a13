#pragma once

#include "lang/trace.hpp"
#include "passes/legalization/bits.hpp"

namespace treadle::passes {

/// The same value, combined with a zero that no driver can know while it compiles. Each `which` is a zero that may
/// differ from the others. A value that is hidden twice must stay so, which rules out XOR.
inline Value<> hidden(const Value<>& value, std::uint32_t which = 0) {
  Trace& trace = Trace::current();
  const Value<> zero = cast(trace.parameter({.origin = ir::Origin::Zero, .argument = which}), bits_type(value.type()));
  // OR leaves a word of ones as it is, which any compiler can see.
  const ir::Node& node = trace.node_of(value);
  const bool absorbs = node.op == ir::Op::Constant && static_cast<std::uint32_t>(node.immediate) == ~0U;
  // NVIDIA's GPUs have more units that can add than units that can OR.
  const bool adds = absorbs || value.type() == DType::F32;
  return bitcast(adds ? as_bits(value) + zero : as_bits(value) | zero, value.type());
}

}  // namespace treadle::passes
