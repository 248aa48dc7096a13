#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class CopyLowering : public Rewriter {
 public:
  CopyLowering(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant) {}

 private:
  bool is_native(const ir::Node& address) const {
    return target_.has_tensor_cores && variant_.buffers[source.memory_of(address).argument].aligned;
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    if (node.op == Address && !is_native(node)) return;
    if (node.op == AsyncCopy && !is_native(source[node.operands[1]])) return copy_now(node, source[node.operands[1]]);
    const bool orders_copies = node.op == CommitCopies || node.op == WaitForCopies;
    if (!orders_copies || target_.has_tensor_cores || target_.is_interpreted()) copy(id, node);
  }

  void copy_now(const ir::Node& node, const ir::Node& address) const {
    // A tile's memory may hold the buffer's items as words.
    const DType type = ir::stored_type(source.memory_of(node).type);
    const unsigned run = source.items_of(node);
    const Tuple items =
        trace().emit_lanes({.op = ir::Op::Load,
                            .type = type,
                            .lanes = static_cast<std::uint8_t>(run),
                            .bounds = source.constant(node.operands[2]) ? Bounds::Unchecked : Bounds::Clipped,
                            .immediate = address.immediate},
                           {operand(address, 0)});
    const bool interpreted = target_.is_interpreted();
    ir::Node store = {.op = ir::Op::AsyncStore, .type = type, .bounds = Bounds::Unchecked, .immediate = node.immediate};
    if (interpreted) {
      check(operand(node, 0) % run == 0, "an unchecked run starts at an index that is not aligned");
      for (unsigned k = 0; k < run; ++k) trace().emit(store, {operand(node, 0) + k, items[k]});
    } else {
      store.op = ir::Op::Store;
      store.lanes = run;
      trace().emit(store, joined({operand(node, 0)}, items));
      if (feeds_warpgroups_) trace().emit({.op = ir::Op::AsyncFence});
    }
  }

  const Target& target_;
  const Variant& variant_;
  const bool feeds_warpgroups_ =
      source.any_node([](const ir::Node& node) { return node.op == ir::Op::WarpgroupProduct; });
};

}  // namespace

ir::Function lower_async_copies(ir::Function function, const Target& target, const Variant& variant) {
  const bool used = function.any_node([](const ir::Node& node) {
    return node.op == ir::Op::Address || node.op == ir::Op::CommitCopies || node.op == ir::Op::WaitForCopies;
  });
  return used ? CopyLowering(function, target, variant).run() : std::move(function);
}

}  // namespace treadle::passes
