#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/hidden.hpp"

namespace treadle::passes {
namespace {

/// Whether it may round. An f64 holds any narrower number exactly.
bool is_rounding_conversion(const ir::Function& function, const ir::Node& node) {
  if (node.op != ir::Op::Cast || !node.rounds() || node.is_relaxed()) return node.op == ir::Op::FloatToHalf;
  return size_of(function[node.operands[0]].type) >= size_of(node.type);
}

class ConversionHider : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    copy(id, node);
    if (is_rounding_conversion(source, node)) define(id, hidden(value(id)));
  }
};

}  // namespace

ir::Function hide_conversions(ir::Function function) {
  const bool used = function.any_node([&](const ir::Node& node) { return is_rounding_conversion(function, node); });
  return used ? ConversionHider(function).run() : std::move(function);
}

}  // namespace treadle::passes
