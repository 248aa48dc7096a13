// Computes small nodes that were recorded, when an eager operation needs their items.
#include "array/eager/operations.hpp"

namespace treadle::lazy::eager {
namespace {

/// The graph does better with a longer chain, which it fuses.
constexpr std::uint32_t most_depth_computed = 6;

void count_positions(StridedLoops& loops) {
  static auto& kernels = *new EagerKernels();
  loops.run(kernels, RowUse::Whole, [](const Row& row) {
    row.for_each_column([&](const Value<>& column) { row.store(0, column, {column}); });
  });
}

/// Adds its operands, in the order of its items.
bool add_operands(Site site, StridedLoops& loops, const Node& node, const NodeList& operands) {
  if (node.kind == Kind::View) return loops.add_view(*operands[0], ArrayLayout(node.layout()));
  if (node.kind != Kind::Map) return node.kind == Kind::Positions;
  if (operands.size() >= StridedLoops::most_operands || !suits(site, node.formula()->function)) return false;
  return std::ranges::all_of(operands, [&](const NodePtr& operand) {
    return operand->is_single() ? loops.add_single(*operand) : loops.add(*operand, node.shape) != nullptr;
  });
}

}  // namespace

bool compute_now(Site site, Node& node) {
  if (!site.is_small(node.size) || node.count || node.may_fail || node.shared) return false;
  if (node.kind != Kind::View && node.growth.depth > most_depth_computed) return false;
  Shape shape = node.kind == Kind::View ? node.layout().shape : node.shape;
  if (node.kind == Kind::Positions) shape = {node.size};
  if (shape.size() > StridedLoops::most_axes) return false;
  StridedLoops loops(site, shape);
  // Evaluating an operand may store this node too, as a reader of what that overwrites.
  NodeList held;
  held.append(node.operands);
  if (!add_operands(site, loops, node, held) || node.kind == Kind::Stored) return node.kind == Kind::Stored;
  const NodePtr made = site.new_array(node.type, node.shared_shape, node.place);
  loops.add(site.memory_of(*made), node.type);
  switch (node.kind) {
    case Kind::Map: apply_formula(loops, *node.formula(), held.size(), false); break;
    case Kind::View: copy_items(loops, node.type); break;
    default: count_positions(loops);
  }
  node.store(made->buffer());
  node.residence() = std::move(made->residence());
  return true;
}

}  // namespace treadle::lazy::eager
