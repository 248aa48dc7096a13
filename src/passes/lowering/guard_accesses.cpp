#include "lang/rewriter.hpp"
#include "passes/optimization/memory_size.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

bool is_checked(const ir::Node& node) { return ir::is_access(node.op) && node.bounds != Bounds::Unchecked; }

class AccessGuard : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!is_checked(node)) return copy(id, node);
    ir::Node access = bare(node);
    access.bounds = Bounds::Unchecked;
    const Value<>& index = operand(node, 0);
    const Value<bool> in_range = index < memory_size(node.immediate, index.type());

    // An array is never empty, so its load needs no branch.
    if (!ir::writes_memory(node.op) && source.memory_of(node).space != ir::Space::Buffer) {
      return define(id, select(in_range, trace().emit(access, {select(in_range, index, 0)}), 0));
    }
    Var<> result(Scalar(node.type, 0));
    if_(in_range, [&] {
      const Value<> loaded = trace().emit(access, operands(node));
      if (!ir::is_store(node.op)) result = loaded;
    });
    define(id, result.get());
  }
};

}  // namespace

ir::Function guard_accesses(const ir::Function& function) {
  return function.any_node(is_checked) ? AccessGuard(function).run() : function;
}

}  // namespace treadle::passes
