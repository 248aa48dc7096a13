#include "passes/cpu/access_groups.hpp"

#include <algorithm>
#include <map>

#include "passes/cpu/index_sum.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

class Grouper {
 public:
  Grouper(const ir::Function& function, const LaneShapes& shapes, unsigned item_bytes)
      : function_(function), shapes_(shapes), item_bytes_(item_bytes) {}

  std::vector<AccessGroup> run() const {
    using Kind = std::tuple<ir::Op, std::uint64_t, std::map<ir::Id, std::uint64_t>>;
    std::map<Kind, std::map<std::int64_t, ir::Id>> kinds;
    for (const ir::Id id : function_[shapes_.loop].blocks[0]) {
      const ir::Node& node = function_[id];
      if (!is_candidate(node)) continue;
      const IndexSum index(function_, node.operands[0]);
      kinds[{node.op, node.immediate, index.multiples}].emplace(index.constant, id);
    }
    std::vector<AccessGroup> groups;
    for (const auto& [kind, by_offset] : kinds) {
      AccessGroup group;
      for (const auto& [offset, id] : by_offset) {
        if (!by_offset.contains(offset - 1)) group.clear();
        group.push_back(id);
        const bool fills_stride = shapes_[function_[id].operands[0]].stride == std::ssize(group);
        if (group.size() * item_bytes_ != 16 && !fills_stride) continue;
        if (may_run_together(group)) groups.push_back(group);
        group.clear();
      }
    }
    return groups;
  }

 private:
  bool is_candidate(const ir::Node& node) const {
    if ((node.op != Load && node.op != Store) || size_of(node.type) != item_bytes_) return false;
    const LaneFacts& index = shapes_[node.operands[0]];
    const ir::Memory& memory = function_.memory_of(node);
    // Only in a buffer can the items on both sides of a wrap be in range.
    const bool may_wrap = memory.space == ir::Space::Buffer && size_of(function_[node.operands[0]].type) != 8;
    // Stores of different lanes keep their order only if those do not overlap.
    const bool is_apart =
        index.stride ? std::abs(*index.stride) * item_bytes_ >= 16 || *index.stride > 1 : node.op == Load;
    return index.is_linear() && is_apart && !may_wrap && memory.type == node.type;
  }

  /// Whether no access between its members could tell that they have moved.
  bool may_run_together(const AccessGroup& group) const {
    const ir::Node& lowest = function_[group[0]];
    const IndexSum start(function_, lowest.operands[0]);
    const auto [first, last] = std::ranges::minmax(group);
    for (ir::Id id = first; id < last; ++id) {
      const ir::Node& other = function_[id];
      if (!ir::is_access(other.op) || !may_overlap(function_, lowest, other) || std::ranges::count(group, id) != 0)
        continue;
      if (lowest.op == Load && !ir::writes_memory(other.op)) continue;
      const IndexSum index(function_, other.operands[0]);
      const bool is_beside = other.immediate == lowest.immediate && other.type == lowest.type &&
                             index.multiples == start.multiples &&
                             (index.constant < start.constant || index.constant >= start.constant + std::ssize(group));
      if (!is_beside) return false;
    }
    return true;
  }

  const ir::Function& function_;
  const LaneShapes& shapes_;
  unsigned item_bytes_;
};

}  // namespace

std::vector<AccessGroup> group_accesses(const ir::Function& function, const LaneShapes& shapes, unsigned item_bytes) {
  return Grouper(function, shapes, item_bytes).run();
}

}  // namespace treadle::passes
