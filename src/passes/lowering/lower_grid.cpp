#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class GridLowering : public Rewriter {
 public:
  GridLowering(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant) {}

 private:
  static Value<UIndex> launch_fact(ir::Origin origin, std::uint32_t axis = 0) {
    return trace().parameter({.type = DType::UIndex, .origin = origin, .argument = axis});
  }
  static Value<UIndex> dispatch_fact(ir::Op op) { return trace().emit({.op = op}); }

  void rewrite_function() override {
    extent_ = launch_fact(ir::Origin::Extent);
    sides_ = make_list(3, [](unsigned axis) { return launch_fact(ir::Origin::GridSide, axis); });
    workgroup_ = launch_fact(ir::Origin::FirstWorkgroup) + dispatch_fact(ir::Op::DispatchIndex);
    const Value<UIndex> end = launch_fact(ir::Origin::EndWorkgroup);
    if (variant_.count_type) {
      take_turns(*variant_.count_type, end);
    } else if (target_.binding.folds_grid) {
      // A grid folded into two dimensions has a few workgroups too many.
      if_(workgroup_ < end, [&] { replay(source.body); });
    } else {
      replay(source.body);
    }
  }

  void take_turns(DType count_type, const Value<UIndex>& end) {
    const In<> counts(trace().add_memory({.type = count_type, .argument = variant_.count_buffer()}));
    const ir::Sides cover = source.workgroup_cover();
    Value<UIndex> workgroups = 1;
    for (unsigned axis = 0; axis < variant_.count_axes; ++axis) {
      const Value<std::uint64_t> count = cast<std::uint64_t>(counts.unchecked()[axis]);
      const Value<bool> fits = count <= cast<std::uint64_t>(sides_[axis]);
      check(fits, "a count on the device is above its capacity, and was clamped to it");
      sides_[axis] = select(fits, cast<UIndex>(count), sides_[axis]);
      extent_ = axis == 0 ? sides_[axis] : extent_ * sides_[axis];
      workgroups = workgroups * ceil_div(sides_[axis], cover.at(axis));
    }

    const bool shares = std::ranges::count(source.memories, ir::Space::Shared, &ir::Memory::space) != 0;
    const Value<UIndex> needed = minimum(end, workgroups);
    for_({workgroup_, needed, dispatch_fact(ir::Op::DispatchSize)}, [&](const Value<UIndex>& workgroup) {
      workgroup_ = workgroup;
      replay(source.body);
      if (shares) shared_barrier();
    });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    switch (node.op) {
      case ir::Op::Extent: return define(id, extent_);
      case ir::Op::GridSide: return define(id, sides_.at(node.immediate));
      case ir::Op::WorkgroupIndex: return define(id, workgroup_);
      case ir::Op::GlobalIndex: return define(id, workgroup_ * source.workgroup_size + local_index());
      default: return copy(id, node);
    }
  }

  const Target& target_;
  const Variant& variant_;
  Value<UIndex> extent_;
  std::vector<Value<UIndex>> sides_;
  Value<UIndex> workgroup_;
};

}  // namespace

ir::Function lower_grid(const ir::Function& function, const Target& target, const Variant& variant) {
  return GridLowering(function, target, variant).run();
}

}  // namespace treadle::passes
