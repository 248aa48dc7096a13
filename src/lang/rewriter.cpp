#include "lang/rewriter.hpp"

#include "base/lists.hpp"

namespace treadle {

ir::Function Rewriter::run() {
  Trace target(source);
  target.function.nodes.reserve(source.nodes.size() + source.nodes.size() / 4);
  rewrite_function();
  return std::move(target.function);
}

void Rewriter::replay(ir::Id id) {
  const ir::Node& node = source[id];
  if (node.op == ir::Op::Extract) {
    // A pass that splits values gives each lane the same number of parts.
    const Tuple& whole = parts_[node.operands[0]].all;
    const std::size_t each = whole.size() / source[node.operands[0]].lanes;
    return define(id, sublist(whole, node.immediate * each, each));
  }
  // Whatever a pass emits in the node's place keeps its line and its Evaluation.
  Trace& target = trace();
  const ScopedValue line(target.pinned, node.where);
  const ScopedValue evaluation(target.relaxed, target.relaxed || node.is_relaxed());
  rewrite(id, node);
}

void Rewriter::replay(const ir::Block& block) {
  for (const ir::Id id : block) replay(id);
}

Tuple Rewriter::parts(ir::Id id) const { return parts_[id].all.empty() ? Tuple{value(id)} : parts_[id].all; }

void Rewriter::define(ir::Id id, Tuple parts) {
  const Value<> first = parts.empty() ? Value<>() : parts[0];
  parts_[id] = {first, std::move(parts)};
}

void Rewriter::copy(ir::Id id, const ir::Node& node) {
  if (node.lanes > 1) return copy(id, node, operands(node));
  const Trace& target = trace();
  ir::Node copied = bare(node);
  copied.operands = node.operands;
  for (ir::Id& used : copied.operands) used = target.id_of(value(used), node.where);
  emit_in_place_of(id, std::move(copied));
}

void Rewriter::copy(ir::Id id, const ir::Node& node, const Tuple& operands) {
  if (node.lanes > 1 && ir::info(node.op).has_value) return define(id, trace().emit_lanes(bare(node), operands));
  ir::Node copied = bare(node);
  copied.operands = map_list(operands, [&](const Value<>& used) { return trace().id_of(used, node.where); });
  emit_in_place_of(id, std::move(copied));
}

void Rewriter::emit_in_place_of(ir::Id id, ir::Node node) {
  const std::size_t blocks = node.blocks.size();
  const Value<> emitted = trace().emit(std::move(node));
  define(id, emitted);
  for (std::size_t k = 0; k < blocks; ++k) {
    trace().fill_block(Trace::position_of(emitted), k, [&] { replay(source[id].blocks[k]); });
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
