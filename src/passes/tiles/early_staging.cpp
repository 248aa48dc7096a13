#include "passes/tiles/early_staging.hpp"

#include <algorithm>

#include "passes/tiles/products.hpp"

namespace treadle::passes {

std::multimap<ir::Id, ir::Id> products_to_stage(const ir::Function& function, const Target& target) {
  std::vector<std::pair<ir::Id, ir::Id>> found;
  bool last_is_one_sequence = false;
  std::vector<ir::Id> loops;
  const std::function<void(const ir::Block&)> walk = [&](const ir::Block& block) {
    for (const ir::Id id : block) {
      const ir::Node& node = function[id];
      if (ir::is_loop(node.op)) loops.push_back(id);
      std::ranges::for_each(node.blocks, walk);
      if (ir::is_loop(node.op)) loops.pop_back();
      if (node.op != ir::Op::TileProduct || function[node.operands[3]].op == ir::Op::TilePlace) continue;
      const auto [sides, depth] = shape_of_product(function, node);
      const DType type = function[node.operands[3]].type;
      if (!is_float(type) || size_of(type) != 2 || !uses_warpgroups(target, function.workgroup_size, sides, depth))
        continue;
      const ir::Id latest = *std::max_element(node.operands.begin() + 3, node.operands.end() - node.lanes);
      const auto loop = std::ranges::upper_bound(loops, latest);
      found.emplace_back(loop == loops.end() ? id : *loop, id);
      last_is_one_sequence = 2 * sides.rows <= function.workgroup_size && sides.columns <= 256;
    }
  };
  walk(function.body);
  if (last_is_one_sequence) found.pop_back();
  return {found.begin(), found.end()};
}

}  // namespace treadle::passes
