#include <algorithm>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

bool is_float_table(const ir::Memory& memory) { return memory.space == ir::Space::Table && is_float(memory.type); }

class FloatTableLowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    for (ir::Memory& memory : trace().function.memories) {
      if (is_float_table(memory)) memory.type = bits_type(memory.type);
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Load || !is_float_table(source.memory_of(node))) return copy(id, node);
    ir::Node load = bare(node);
    load.type = bits_type(node.type);
    define(id, bitcast(trace().emit(load, operands(node)), node.type));
  }
};

}  // namespace

ir::Function lower_float_tables(const ir::Function& function) {
  return std::ranges::any_of(function.memories, is_float_table) ? FloatTableLowering(function).run() : function;
}

}  // namespace treadle::passes
