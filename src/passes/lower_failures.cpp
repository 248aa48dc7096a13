#include "base/text.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class FailureLowering : public Rewriter {
 public:
  FailureLowering(const ir::Function& function, const Variant& variant) : Rewriter(function), variant_(variant) {}

 private:
  void rewrite_function() override {
    for (std::string& message : trace().function.messages) message = concat(source.name, ": ", message);
    error_word_ = trace().add_memory({.argument = variant_.error_word(), .aliased = false});
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Fail) return copy(id, node);
    const Value<> code(ir::error_code(trace().function.messages[node.immediate]));
    const Value<> first = cast(0, variant_.wide_index ? DType::U64 : DType::U32);
    trace().emit({.op = ir::Op::AtomicStore, .bounds = Bounds::Unchecked, .immediate = error_word_.memory},
                 {first, code});
  }

  const Variant& variant_;
  lang::MemoryRef error_word_;
};

}  // namespace

ir::Function lower_failures(const ir::Function& function, const Variant& variant) {
  const bool fails = function.any_node([](const ir::Node& node) { return node.op == ir::Op::Fail; });
  return fails ? FailureLowering(function, variant).run() : function;
}

}  // namespace treadle::passes
