#include <algorithm>

#include "lang/rewriter.hpp"
#include "passes/legalization/exchange_loop.hpp"
#include "passes/legalization/retyping.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

std::vector<bool> held_as_bits(const ir::Function& function, const Target& target) {
  std::vector<bool> as_bits = map_list(function.memories, [](const ir::Memory& memory) {
    return memory.space == ir::Space::Table && is_float(memory.type);
  });
  for (const ir::Node& node : function.nodes) {
    if (!ir::is_atomic(node.op) || !is_float(node.type)) continue;
    const unsigned widest = function.memory_of(node).space == ir::Space::Shared ? target.instructions.shared_float_adds
                                                                                : target.instructions.buffer_float_adds;
    if (node.op != ir::Op::AtomicAdd || size_of(node.type) > widest) as_bits[node.immediate] = true;
  }
  return as_bits;
}

class FloatMemoryLowering : public Rewriter {
 public:
  FloatMemoryLowering(const ir::Function& function, std::vector<bool> as_bits)
      : Rewriter(function), as_bits_(std::move(as_bits)) {}

 private:
  void rewrite_function() override {
    for (std::size_t k = 0; k < as_bits_.size(); ++k) {
      if (as_bits_[k]) trace().function.memories[k].type = bits_type(source.memories[k].type);
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_access(node.op) || !as_bits_[node.immediate] || !is_float(node.type)) return copy(id, node);
    const bool computes = node.op >= ir::Op::AtomicAdd && node.op <= ir::Op::AtomicMax;
    define(id, computes ? Tuple{update_bits(node)} : access_retyped(bare(node), operands(node)));
  }

  Value<> update_bits(const ir::Node& node) const {
    const DType bits = bits_type(node.type);
    const auto access = [&](ir::Op op, const Tuple& values) {
      return trace().emit({.op = op, .type = bits, .bounds = node.bounds, .immediate = node.immediate},
                          joined({operand(node, 0)}, values));
    };
    return update_by_exchange(node, operand(node, 1), access);
  }

  std::vector<bool> as_bits_;
};

}  // namespace

ir::Function hold_floats_as_bits(ir::Function function, const Target& target) {
  std::vector<bool> as_bits = held_as_bits(function, target);
  if (std::ranges::count(as_bits, true) == 0) return function;
  return FloatMemoryLowering(function, std::move(as_bits)).run();
}

}  // namespace treadle::passes
