#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ir/function.hpp"

namespace treadle::ir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Function& function) : function_(function), visible_(function.nodes.size()) {}

  void run() {
    walk(function_.body, false, 0);
    require(next_ == function_.nodes.size(), "a node belongs to no block");
    for (const Id result : function_.results) {
      require(result < visible_.size() && visible_[result], "a result is not in scope");
    }
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) throw KernelError(concat(function_.name, ": ", problem));
  }

  void walk(const Block& block, bool in_loop, std::size_t level) {
    for (const Id id : block) {
      require(id == next_++ && id < function_.nodes.size(), "the nodes are not in program order");
      const Node& node = function_[id];
      check_node(function_, node);
      for (const Id operand : node.operands) {
        if (!visible_[operand]) reject(node.where, concat(info(node.op).name, ": an operand is not in scope"));
      }
      if ((node.op == Op::Break || node.op == Op::Continue) && !in_loop) {
        reject(node.where, concat(info(node.op).name, "() is not inside a loop"));
      }
      visible_[id] = true;
      for (const Block& inner : node.blocks) {
        require_level(level + 1, most_lowered_levels, node.where);
        walk(inner, in_loop || is_loop(node.op), level + 1);
        for (const Id ended : inner) visible_[ended] = false;
      }
      visible_[id] = node.blocks.empty();
    }
  }

  const Function& function_;
  std::vector<bool> visible_;
  Id next_ = 0;
};

}  // namespace

void verify(const Function& function) { Verifier(function).run(); }

}  // namespace treadle::ir
