#include "passes/cpu/index_sum.hpp"

namespace treadle::passes {

IndexSum::IndexSum(const ir::Function& function, ir::Id index) : bits_(bits_of(function[index].type)) {
  add(function, index, 1, 0);
  if (bits_ == 32) constant = static_cast<std::int32_t>(constant);
}

void IndexSum::add(const ir::Function& function, ir::Id id, std::uint64_t factor, unsigned depth) {
  using enum ir::Op;
  // A value that is used twice at each level would take exponential time.
  constexpr unsigned deepest = 10;
  const ir::Node& node = function[id];
  const auto add_operand = [&](std::size_t k, std::uint64_t by) { add(function, node.operands[k], by, depth + 1); };
  const std::optional<Scalar> last = node.operands.empty() ? std::nullopt : function.constant(node.operands.back());
  const ir::Op op = depth < deepest ? node.op : Opaque;
  if (node.op == Constant) {
    constant = static_cast<std::int64_t>(constant + factor * node.immediate);
  } else if (op == Add || op == Subtract) {
    add_operand(0, factor);
    add_operand(1, op == Add ? factor : 0 - factor);
  } else if (op == Multiply && last) {
    add_operand(0, factor * last->bits);
  } else if (op == Cast && is_integer(function[node.operands[0]].type) &&
             bits_of(function[node.operands[0]].type) >= bits_) {
    add_operand(0, factor);
  } else {
    multiples[id] += factor;
  }
}

}  // namespace treadle::passes
