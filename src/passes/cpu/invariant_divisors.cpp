// A processor's division takes tens of cycles, and the C compiler avoids it only for constants. Most other divisors in
// loops are sizes, which are the same for the whole workgroup. With r = (2^N - 1) / d found once, the upper half of
// n * r is n / d or one less, and the remainder tells which.
#include <algorithm>
#include <map>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

class DivisionReducer : public Rewriter {
 public:
  explicit DivisionReducer(const ir::Function& function)
      : Rewriter(function), is_invariant_(function.nodes.size()), is_hoisted_(function.nodes.size()) {}

  /// Gives whether there is any to reduce.
  bool find_divisions(const ir::Block& block, bool is_in_loop) {
    bool found = false;
    for (const ir::Id id : block) {
      const ir::Node& node = source[id];
      is_invariant_[id] =
          ir::is_pure(node.op) && std::ranges::all_of(node.operands, [&](ir::Id k) { return is_invariant_[k]; });
      for (const ir::Block& nested : node.blocks) found |= find_divisions(nested, is_in_loop || ir::is_loop(node.op));
      if (!is_in_loop || !divides_integers(node)) continue;
      const ir::Id divisor = node.operands[1];
      if (!is_invariant_[divisor] || source.constant(divisor)) continue;
      found = true;
      is_hoisted_[is_invariant_[id] ? id : divisor] = true;
      if (!is_invariant_[id]) reciprocals_[divisor] = {};
    }
    return found;
  }

 private:
  static bool divides_integers(const ir::Node& node) {
    return (node.op == Divide || node.op == Remainder) && is_unsigned(node.type);
  }

  void rewrite_function() override {
    for (std::size_t id = source.nodes.size(); id-- > 0;) {
      if (!is_hoisted_[id]) continue;
      for (const ir::Id used : source[id].operands) is_hoisted_[used] = true;
    }
    for (ir::Id id = 0; id < source.nodes.size(); ++id) {
      if (is_hoisted_[id]) copy(id, source[id]);
    }
    for (auto& [divisor, reciprocal] : reciprocals_)
      reciprocal = Value<>(Scalar::highest(source[divisor].type)) / value(divisor);
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (is_hoisted_[id]) return;
    if (!divides_integers(node) || !reciprocals_.contains(node.operands[1])) return copy(id, node);
    const Value<>& divisor = operand(node, 1);
    const Value<> estimate = multiply_high(operand(node, 0), reciprocals_.at(node.operands[1]));
    const Value<> rest = operand(node, 0) - estimate * divisor;
    // Whether it is short follows no pattern, so this has no select, which might become a branch.
    const Value<> is_short = cast(divisor <= rest, node.type);
    define(id, node.op == Divide ? estimate + is_short : rest - (divisor & (0 - is_short)));
  }

  std::vector<bool> is_invariant_;
  std::vector<bool> is_hoisted_;
  std::map<ir::Id, Value<>> reciprocals_;  ///< By the divisor.
};

}  // namespace

ir::Function reduce_invariant_divisions(ir::Function function) {
  DivisionReducer reducer(function);
  return reducer.find_divisions(function.body, false) ? reducer.run() : std::move(function);
}

}  // namespace treadle::passes
