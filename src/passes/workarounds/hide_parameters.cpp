#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class ParameterHider : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    // No dispatch has 2^31 workgroups.
    zero_ = trace().emit({.op = ir::Op::DispatchSize, .type = DType::U32}) >> 31;
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    copy(id, node);
    if (node.op == ir::Op::Parameter) define(id, value(id) + cast(zero_, node.type));
  }

  Value<> zero_;
};

}  // namespace

ir::Function hide_parameters(const ir::Function& function) { return ParameterHider(function).run(); }

}  // namespace treadle::passes
