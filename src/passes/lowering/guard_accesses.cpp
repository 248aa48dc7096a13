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
  bool is_size_of(const ir::Memory& memory, const ir::Node& node) const {
    if (memory.space != ir::Space::Buffer || node.op != ir::Op::Parameter) return false;
    const ir::Parameter& parameter = source.parameters[node.immediate];
    return parameter.origin == ir::Origin::BufferSize && parameter.argument == memory.argument;
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!is_checked(node)) return copy(id, node);
    ir::Node access = bare(node);
    access.bounds = Bounds::Unchecked;
    Tuple inputs = operands(node);
    const ir::Node& chosen = source[node.operands[0]];
    // A tensor's index is its buffer's size where a coordinate is out of range. Without that choice it stays
    // consecutive.
    const bool is_of_tensor =
        chosen.op == ir::Op::Select && is_size_of(source.memory_of(node), source[chosen.operands[2]]);
    if (is_of_tensor) inputs[0] = operand(chosen, 1);
    const Value<> index = inputs[0];
    Value<bool> in_range = index < memory_size(node.immediate, index.type());
    if (is_of_tensor) in_range = in_range && operand(chosen, 0);

    // An array is never empty, so its load needs no branch.
    if (!ir::writes_memory(node.op) && source.memory_of(node).space != ir::Space::Buffer) {
      return define(id, select(in_range, trace().emit(access, {select(in_range, index, 0)}), 0));
    }
    Var<> result(Scalar(node.type, 0));
    if_(in_range, [&] {
      const Value<> loaded = trace().emit(access, inputs);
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
