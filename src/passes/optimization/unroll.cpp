#include <algorithm>

#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/rules.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {
namespace {

constexpr std::uint64_t small_loop_nodes = 256;
constexpr std::uint64_t most_unrolled_nodes = 1 << 18;

std::uint64_t nodes_in(const ir::Function& function, ir::Id id) {
  std::uint64_t nodes = 0;
  function.contains(id, [&](const ir::Node&) { return ++nodes == 0; });
  return nodes;
}

/// The number of turns of a loop that is to be unrolled.
std::optional<std::uint64_t> turns_to_unroll(const ir::Function& function, ir::Id id) {
  const ir::Node& loop = function[id];
  const auto wish = static_cast<Unroll>(loop.immediate);
  if (loop.op != ir::Op::For || wish == Unroll::Never) return std::nullopt;
  const auto begin = function.constant(loop.operands[0]);
  const auto end = function.constant(loop.operands[1]);
  const auto step = function.constant(loop.operands[2]);
  const bool jumps = std::ranges::any_of(loop.blocks[0], [&](ir::Id inner) { return function.jumps_out(inner); });
  if (!begin || !end || !step || step->bits == 0 || jumps) return std::nullopt;

  // simplify() has removed the loops that make no turn.
  const std::uint64_t turns = ceil_div((end->bits - begin->bits) & low_bits(bits_of(loop.type)), step->bits);
  const std::uint64_t nodes = nodes_in(function, id);
  if (turns == 1 || turns <= (wish == Unroll::Always ? most_unrolled_nodes : small_loop_nodes) / nodes) return turns;
  if (wish == Unroll::Always) {
    ir::reject(loop.where, concat("for_: unrolling ", turns, " turns of ", nodes, " operations passes the limit of ",
                                  most_unrolled_nodes, "; let the loop stay rolled"));
  }
  return std::nullopt;
}

class Unroller : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    const auto turns = unrolling_ ? std::nullopt : turns_to_unroll(source, id);
    if (!turns) return copy(id, node);
    require_room(node, *turns * nodes_in(source, id));
    // Inner loops wait for the next round, when this one's counter has been folded into their bounds.
    const ScopedValue inside(unrolling_, true);
    for (std::uint64_t turn = 0; turn < *turns; ++turn) {
      const std::uint64_t counter = source[node.operands[0]].immediate + turn * source[node.operands[2]].immediate;
      define(id, Value<>(ir::convert(counter, node.type)));
      replay(node.blocks[0]);
    }
  }

  // The loops of a nest may each be within the limit, and far past it together.
  static void require_room(const ir::Node& loop, std::uint64_t nodes) {
    if (static_cast<Unroll>(loop.immediate) != Unroll::Always) return;
    if (trace().function.nodes.size() + nodes <= 2 * most_unrolled_nodes) return;
    ir::reject(loop.where, concat("for_: unrolling takes the kernel past ", 2 * most_unrolled_nodes,
                                  " operations; let the loop stay rolled"));
  }

  bool unrolling_ = false;
};

}  // namespace

bool unroll_loops(ir::Function& function) {
  for (ir::Id id = 0; id < function.nodes.size(); ++id) {
    if (!turns_to_unroll(function, id)) continue;
    function = Unroller(function).run();
    return true;
  }
  return false;
}

}  // namespace treadle::passes
