#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

bool is_match(const ir::Node& node) { return node.op == ir::Op::Match; }

class MatchLowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  static Tuple ballot(const Value<>& condition) {
    return trace().emit_lanes({.op = ir::Op::Ballot, .lanes = 4}, {condition});
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!is_match(node)) return copy(id, node);
    Tuple differ(node.lanes, Value<>(0U));
    for (unsigned bit = 0; bit < node.immediate; ++bit) {
      const Value<bool> is_set = (operand(node, 0) & (1U << bit)) != 0;
      const Tuple votes = ballot(is_set);
      for (unsigned word = 0; word < node.lanes; ++word)
        differ[word] = differ[word] | (votes[word] ^ select(is_set, ~0U, 0U));
    }
    const Value<std::uint32_t> lanes = ~0U >> (32 - minimum(subgroup_size(), 32));
    define(id, map_list(differ, [&](const Value<>& word) { return ~word & lanes; }));
  }
};

}  // namespace

ir::Function lower_matches(const ir::Function& function, const Target& target) {
  const bool native =
      target.instructions.match && target.subgroup_size > 1 && function.workgroup_size % target.subgroup_size == 0;
  return !native && function.any_node(is_match) ? MatchLowering(function).run() : function;
}

}  // namespace treadle::passes
