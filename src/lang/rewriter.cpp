#include "lang/rewriter.hpp"

#include "base/lists.hpp"

namespace treadle {

ir::Function Rewriter::run() {
  Trace target(source);
  target.function.nodes.reserve(source.nodes.size());
  rewrite_function();
  return std::move(target.function);
}

void Rewriter::replay(ir::Id id) {
  const ir::Node& node = source[id];
  if (node.op == ir::Op::Extract) {
    // A pass that splits values gives each lane the same number of parts.
    const Tuple& whole = parts(node.operands[0]);
    const std::size_t each = whole.size() / source[node.operands[0]].lanes;
    return define(id, sublist(whole, node.immediate * each, each));
  }
  const ScopedValue line(trace().pinned, node.where);
  rewrite(id, node);
}

void Rewriter::replay(const ir::Block& block) {
  for (const ir::Id id : block) replay(id);
}

void Rewriter::copy(ir::Id id, const ir::Node& node, const Tuple& operands) {
  if (node.lanes > 1 && ir::info(node.op).has_value) return define(id, trace().emit_lanes(bare(node), operands));
  const Value<> copied = trace().emit(bare(node), operands);
  define(id, copied);
  for (std::size_t k = 0; k < node.blocks.size(); ++k) {
    trace().fill_block(Trace::position_of(copied), k, [&] { replay(source[id].blocks[k]); });
  }
}

Tuple Rewriter::operands(const ir::Node& node) const {
  return map_list(node.operands, [&](ir::Id id) { return value(id); });
}

ir::Node Rewriter::bare(const ir::Node& node) {
  return {node.op,   node.type, node.lanes, node.bounds, node.immediate, {}, std::vector<ir::Block>(node.blocks.size()),
          node.where};
}

}  // namespace treadle
