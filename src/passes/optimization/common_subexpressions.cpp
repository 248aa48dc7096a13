#include <numeric>
#include <unordered_map>

#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class Merger {
 public:
  explicit Merger(ir::Function& function)
      : function_(function), uses_(ir::memory_uses(function)), first_(function.nodes.size()) {
    std::iota(first_.begin(), first_.end(), 0);
    available_.reserve(function.nodes.size());
  }

  void walk(const ir::Block& block) {
    std::vector<Digest> added;
    for (const ir::Id id : block) {
      ir::Node& node = function_.nodes[id];
      for (ir::Id& operand : node.operands) operand = first_[operand];
      for (const ir::Block& nested : node.blocks) walk(nested);
      if (!repeats_exactly(node)) continue;
      const auto [entry, is_new] = available_.try_emplace(key_of(node), id);
      if (is_new) added.push_back(entry->first);
      first_[id] = entry->second;
    }
    for (const Digest& key : added) available_.erase(key);
  }

 private:
  bool repeats_exactly(const ir::Node& node) const {
    if (node.op != ir::Op::Load) return ir::is_pure(node.op);
    return !uses_[node.immediate].written && !function_.memory_of(node).aliased;
  }

  static Digest key_of(const ir::Node& node) {
    Digest key;
    key.add(static_cast<unsigned>(node.op) << 16 | static_cast<unsigned>(node.type) << 8 | node.lanes);
    key.add(node.immediate);
    if (ir::info(node.op).commutes) {
      return key.add(std::min(node.operands[0], node.operands[1])).add(std::max(node.operands[0], node.operands[1]));
    }
    for (const ir::Id operand : node.operands) key.add(operand);
    return key;
  }

  ir::Function& function_;
  std::vector<ir::MemoryUse> uses_;
  std::vector<ir::Id> first_;
  std::unordered_map<Digest, ir::Id, Digest::Hash> available_;
};

}  // namespace

void merge_common_subexpressions(ir::Function& function) { Merger(function).walk(function.body); }

}  // namespace treadle::passes
