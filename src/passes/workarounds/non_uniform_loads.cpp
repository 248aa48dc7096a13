#include <algorithm>

#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/binding/bindings.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

/// For each memory, whether it is a buffer that is only read, in a binding that is writable.
std::vector<bool> non_uniform_memories(const ir::Function& function, const Variant& variant) {
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(function);
  std::vector<std::uint16_t> writable;
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (uses[k].written || uses[k].atomic)
      writable = joined(std::move(writable), bindings_of(function.memories[k], variant));
  }
  return make_list(uses.size(), [&](std::size_t k) {
    const std::vector<std::uint16_t> own = bindings_of(function.memories[k], variant);
    return !uses[k].written && std::ranges::find_first_of(own, writable) != own.end();
  });
}

class LoadBroadcaster : public Rewriter {
 public:
  LoadBroadcaster(const ir::Function& function, std::vector<bool> non_uniform)
      : Rewriter(function), non_uniform_(std::move(non_uniform)), uniform_(uniform_nodes(function)) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    copy(id, node);
    if (node.op != ir::Op::Load || !non_uniform_[node.immediate] || !uniform_[id]) return;
    const Tuple loaded = parts(id);
    const Shared<> slots(node.type, loaded.size());
    if_(local_index() == 0, [&] {
      for (unsigned k = 0; k < loaded.size(); ++k) slots.store(k, loaded[k]);
    });
    define(id, make_list(loaded.size(), [&](unsigned k) { return slots.load_uniform(k); }));
  }

  std::vector<bool> non_uniform_;
  std::vector<bool> uniform_;
};

}  // namespace

ir::Function broadcast_non_uniform_loads(ir::Function function, const Variant& variant) {
  const auto waits = [](const ir::Node& node) { return node.op == ir::Op::Barrier || node.op == ir::Op::UniformLoad; };
  std::vector<bool> non_uniform = non_uniform_memories(function, variant);
  if (std::ranges::count(non_uniform, true) == 0 || !function.any_node(waits)) return function;
  return LoadBroadcaster(function, std::move(non_uniform)).run();
}

}  // namespace treadle::passes
