#include <algorithm>

#include "passes/optimization/ranges.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

// How many nodes one search may visit. Operands can be shared and chains long, so it would otherwise have no bound.
constexpr int most_visits = 256;

class BoundsProver {
 public:
  explicit BoundsProver(ir::Function& function) : function_(function), ranges_(function) {}

  void walk(const ir::Block& block) {
    for (const ir::Id id : block) {
      ir::Node& node = function_.nodes[id];
      if (ir::is_access(node.op) && in_range(node.operands[0], function_.memory_of(node))) {
        node.bounds = Bounds::Unchecked;
      }
      for (std::size_t k = 0; k < node.blocks.size(); ++k) {
        const std::size_t outer = facts_.size();
        visits_ = 0;
        if (node.op == ir::Op::If) assume(node.operands[0], k == 0);
        if (node.op == ir::Op::For) facts_.push_back({id, node.operands[1]});
        walk(node.blocks[k]);
        facts_.resize(outer);
      }
    }
  }

 private:
  struct Below {
    ir::Id value = 0;
    ir::Id limit = 0;
  };

  void assume(ir::Id condition, bool holds) {
    if (++visits_ > most_visits) return;
    const ir::Node& node = function_[condition];
    if (node.op == ir::Op::Not) assume(node.operands[0], !holds);
    if (node.op == ir::Op::Less && holds) facts_.push_back({node.operands[0], node.operands[1]});
    if (node.op == ir::Op::LessEqual && !holds) facts_.push_back({node.operands[1], node.operands[0]});
    if (node.op != (holds ? ir::Op::And : ir::Op::Or)) return;
    for (const ir::Id part : node.operands) assume(part, holds);
  }

  bool within_size(ir::Id limit, const ir::Memory& memory) {
    if (memory.space != ir::Space::Buffer) return ranges_.most(limit) <= memory.count;
    if (++visits_ > most_visits) return false;
    const ir::Node& node = function_[limit];
    if (node.op == ir::Op::Min) return within_size(node.operands[0], memory) || within_size(node.operands[1], memory);
    if (node.op != ir::Op::Parameter) return false;
    const ir::Parameter& parameter = function_.parameters[node.immediate];
    return parameter.origin == ir::Origin::BufferSize && parameter.argument == memory.argument;
  }

  bool in_range(ir::Id index, const ir::Memory& memory) {
    if (memory.space != ir::Space::Buffer && ranges_.most(index) < memory.count) return true;
    visits_ = 0;
    return std::ranges::any_of(
        facts_, [&](const Below& fact) { return fact.value == index && within_size(fact.limit, memory); });
  }

  ir::Function& function_;
  Ranges ranges_;
  std::vector<Below> facts_;
  int visits_ = 0;
};

}  // namespace

// shape_accesses() has left no checked access of several items.
void remove_bounds_checks(ir::Function& function) { BoundsProver(function).walk(function.body); }

}  // namespace treadle::passes
