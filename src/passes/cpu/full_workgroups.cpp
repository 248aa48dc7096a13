#include <map>

#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

/// A larger loop would take more time to compile twice than its tests take to run.
constexpr std::size_t most_copied_nodes = 1500;

class FullWorkgroupSplitter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  /// A comparison that goes one way if `index` is below `limit`.
  struct RangeTest {
    ir::Id index;
    ir::Id limit;
  };

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (decided_.contains(id)) return define(id, Value<>(Scalar(node.op == ir::Op::Less)));
    const std::map<ir::Id, RangeTest> tests = is_thread_loop(node) ? range_tests(id) : std::map<ir::Id, RangeTest>();
    if (tests.empty()) return copy(id, node);

    Value<bool> full = true;
    for (const auto& [comparison, test] : tests) {
      const Value<> first = in_turn(id, test.index, operand(node, 0));
      const Value<> last = in_turn(id, test.index, operand(node, 1) - 1);
      full = full && first <= last && last < in_turn(id, test.limit, {});
    }
    if_(full, [&] {
      decided_ = tests;
      copy(id, node);
      decided_.clear();
    }).else_([&] { copy(id, node); });
  }

  bool is_thread_loop(const ir::Node& node) const {
    return node.op == ir::Op::For && source.constant(node.operands[1]) == Scalar(DType::U64, source.workgroup_size);
  }

  /// None if the loop could not be vectorised anyway.
  std::map<ir::Id, RangeTest> range_tests(ir::Id loop) const {
    std::map<ir::Id, RangeTest> tests;
    std::size_t nodes = 0;
    const bool unfit = source.contains(loop, [&](const ir::Node& node) {
      const auto id = static_cast<ir::Id>(&node - source.nodes.data());
      if (node.op == ir::Op::Less || node.op == ir::Op::LessEqual) {
        const std::size_t side = node.op == ir::Op::Less ? 0 : 1;
        const RangeTest test = {node.operands[side], node.operands[1 - side]};
        if (counts_up(loop, test.index) && is_size(loop, test.limit)) tests.emplace(id, test);
      }
      return ++nodes > most_copied_nodes || ir::is_atomic(node.op) || (ir::is_loop(node.op) && id != loop);
    });
    if (unfit) tests.clear();
    return tests;
  }

  bool is_size(ir::Id loop, ir::Id id) const { return id < loop || source[id].op == ir::Op::Parameter; }

  /// Whether it is the counter plus something that all turns share.
  bool counts_up(ir::Id loop, ir::Id id) const {
    if (id == loop) return true;
    const ir::Node& node = source[id];
    if (node.op != ir::Op::Add) return false;
    const auto is_shared = [&](ir::Id k) { return is_size(loop, k) || source.constant(k); };
    return (is_shared(node.operands[0]) && counts_up(loop, node.operands[1])) ||
           (is_shared(node.operands[1]) && counts_up(loop, node.operands[0]));
  }

  /// A node's value in one turn, worked out before the loop.
  Value<> in_turn(ir::Id loop, ir::Id id, const Value<>& counter) const {
    if (id <= loop) return id == loop ? counter : value(id);
    return trace().emit(bare(source[id]),
                        map_list(source[id].operands, [&](ir::Id k) { return in_turn(loop, k, counter); }));
  }

  std::map<ir::Id, RangeTest> decided_;
};

}  // namespace

ir::Function split_full_workgroups(const ir::Function& function) {
  return function.workgroup_size == 1 ? function : FullWorkgroupSplitter(function).run();
}

}  // namespace treadle::passes
