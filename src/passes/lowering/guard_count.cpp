#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/grid.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class CountGuard : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    // In a grid, the threads that have coordinates within it are not the first ones by number.
    const bool has_coordinates = source.any_node([](const ir::Node& node) { return node.op == ir::Op::GridSide; });
    if_(has_coordinates ? within_extents() : global_index<UIndex>() < extent<UIndex>(), [&] { replay(source.body); });
  }
};

}  // namespace

ir::Function guard_count(ir::Function function) {
  return function.exact_count ? CountGuard(function).run() : std::move(function);
}

}  // namespace treadle::passes
