#include "base/text.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/hidden.hpp"

namespace treadle::passes {
namespace {

// Once a thread's allowance is spent, every later loop ends after its first turn.
class CutDetection : public Rewriter {
 public:
  CutDetection(const ir::Function& function, std::uint64_t allowance) : Rewriter(function), allowance_(allowance) {}

 private:
  void rewrite_function() override {
    replay(source.body);
    const Value<> two = hidden(Value<>(2U));
    Var<std::uint32_t> turns(0);
    for_(0, two, [&](const Value<>&) { turns = hidden(Value<>(turns + 1)); });
    check(turns == two, concat("a thread passed the device's limit of ", allowance_,
                               " loop turns, and was cut short; give each thread less work"));
  }

  // In Mesa 22.3 the same driver loses what a thread loaded in its last turn, if its neighbours go on looping. It
  // does not if the loop may also end before the load, by a test that changes from turn to turn.
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Loop) return copy(id, node);
    Var<std::uint32_t> turns(0);
    loop_([&] {
      if_(turns == ~hidden(Value<>(0U)), [] { break_(); });
      turns += 1;
      replay(node.blocks[0]);
    });
  }

  std::uint64_t allowance_;
};

}  // namespace

ir::Function detect_cut_loops(const ir::Function& function, const Target& target) {
  const bool loops = function.any_node([](const ir::Node& node) { return ir::is_loop(node.op); });
  return loops ? CutDetection(function, target.quirks.loop_turns).run() : function;
}

}  // namespace treadle::passes
