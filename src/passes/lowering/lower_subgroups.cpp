#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class SubgroupLowering : public Rewriter {
 public:
  SubgroupLowering(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Shuffle) return copy(id, node);
    const Value<> lane =
        target_.instructions.wrapping_shuffle ? operand(node, 1) : operand(node, 1) % target_.subgroup_size;
    const Tuple words = subgroup_shuffle(pack_words({operand(node, 0)}), lane);
    define(id, unpack_words(words, node.type, 1));
  }

  const Target& target_;
};

}  // namespace

ir::Function lower_subgroups(const ir::Function& function, const Target& target) {
  const bool used = function.any_node([](const ir::Node& node) { return node.op == ir::Op::Shuffle; });
  return used ? SubgroupLowering(function, target).run() : function;
}

}  // namespace treadle::passes
