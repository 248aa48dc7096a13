#include <algorithm>

#include "base/text.hpp"
#include "ir/rules.hpp"
#include "ir/tile_rules.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

/// The widest group of threads across which something may differ.
enum class Varies : std::uint8_t { Never, BySubgroup, ByThread };

/// Which threads run a block together, and the branch that parted them.
struct Flow {
  Varies varies = Varies::Never;
  ir::Id cause = 0;

  Flow parted(Varies by, ir::Id at) const { return by > varies ? Flow{by, at} : *this; }
};

class UniformityAnalysis {
 public:
  explicit UniformityAnalysis(const ir::Function& function)
      : function_(function),
        uses_(ir::memory_uses(function)),
        values_(function.nodes.size()),
        exits_(function.nodes.size()),
        is_uniform_(function.nodes.size()) {}

  const std::vector<bool>& run() {
    // Levels only rise, so a fault seen in any round is real.
    while (changed_) {
      changed_ = false;
      walk(function_.body, {}, 0);
    }
    return is_uniform_;
  }

 private:
  void raise(ir::Id id, Varies level) {
    changed_ |= level > values_[id];
    values_[id] = std::max(values_[id], level);
  }

  Varies of_operands(const ir::Node& node) const {
    Varies level = Varies::Never;
    for (const ir::Id operand : node.operands) level = std::max(level, values_[operand]);
    return level;
  }

  Varies of_result(const ir::Node& node) const {
    using enum ir::Op;
    if (node.op == LocalIndex || node.op == GlobalIndex || node.op == SubgroupLane) return Varies::ByThread;
    if (node.op == UniformLoad) return Varies::Never;
    if (node.op == MatrixProduct || node.op == TileProduct) return Varies::ByThread;
    if (node.op == TilePlace) return of_operands(node);
    if (node.op == Ballot) return std::min(of_operands(node), Varies::BySubgroup);
    if (node.op == Shuffle) {
      return std::min(values_[node.operands[0]], std::max(values_[node.operands[1]], Varies::BySubgroup));
    }
    if (ir::is_access(node.op) && (node.op != Load || uses_[node.immediate].written)) return Varies::ByThread;
    const bool is_subgroup_index = node.op == Divide && function_[node.operands[0]].op == LocalIndex &&
                                   function_[node.operands[1]].op == SubgroupSize;
    return is_subgroup_index ? Varies::BySubgroup : of_operands(node);
  }

  void require_together(const ir::Node& node, const Flow& flow) const {
    const bool whole_workgroup = node.op == ir::Op::Barrier || node.op == ir::Op::UniformLoad ||
                                 ir::is_matrix_op(node.op) || ir::is_tile_op(node.op);
    if (flow.varies <= (whole_workgroup ? Varies::Never : Varies::BySubgroup)) return;
    const std::string_view prefix = whole_workgroup ? "" : "subgroup_";
    ir::reject(node.where,
               concat(prefix, ir::info(node.op).name, "() depends on the ", ir::info(function_[flow.cause].op).name,
                      " at ", function_[flow.cause].where, ", which differs between threads of a ",
                      whole_workgroup ? "workgroup" : "subgroup", "; move it to where they all reach it"));
  }

  void walk(const ir::Block& block, const Flow& flow, ir::Id loop) {
    for (const ir::Id id : block) {
      const ir::Node& node = function_[id];
      if (ir::info(node.op).kind == ir::OpKind::Collective || node.op == ir::Op::UniformLoad ||
          ir::is_matrix_op(node.op) || node.op == ir::Op::TileCopy) {
        require_together(node, flow);
      }
      if (node.op == ir::Op::UniformLoad && of_operands(node) != Varies::Never) {
        ir::reject(node.where, "load_uniform(): the index differs between threads");
      }
      if (node.op == ir::Op::Write) {
        raise(node.operands[0], std::max(of_operands(node), flow.varies));
      } else if (ir::is_jump(node.op)) {
        changed_ |= flow.varies > exits_[loop].varies;
        exits_[loop] = exits_[loop].parted(flow.varies, flow.cause);
      } else {
        raise(id, of_result(node));
      }
      is_uniform_[id] = values_[id] == Varies::Never && flow.varies == Varies::Never;
      const Flow inner = flow.parted(of_operands(node), id).parted(exits_[id].varies, exits_[id].cause);
      for (const ir::Block& nested : node.blocks) walk(nested, inner, ir::is_loop(node.op) ? id : loop);
    }
  }

  const ir::Function& function_;
  std::vector<ir::MemoryUse> uses_;
  std::vector<Varies> values_;
  std::vector<Flow> exits_;  ///< For each loop, how its breaks and continues part the threads.
  std::vector<bool> is_uniform_;
  bool changed_ = true;
};

}  // namespace

std::vector<bool> uniform_nodes(const ir::Function& function) { return UniformityAnalysis(function).run(); }

void check_uniformity(const ir::Function& kernel) {
  const ir::Function function = lower_returns(kernel);
  UniformityAnalysis(function).run();
}

}  // namespace treadle::passes
