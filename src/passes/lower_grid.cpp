#include <algorithm>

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
  static Value<Index> launch_fact(ir::Origin origin) {
    return trace().parameter({.type = DType::Index, .origin = origin});
  }
  static Value<Index> dispatch_fact(ir::Op op) { return trace().emit({.op = op}); }

  void rewrite_function() override {
    extent_ = launch_fact(ir::Origin::Extent);
    workgroup_ = launch_fact(ir::Origin::FirstWorkgroup) + dispatch_fact(ir::Op::DispatchIndex);
    const Value<Index> end = launch_fact(ir::Origin::EndWorkgroup);
    if (variant_.count_type) {
      take_turns(*variant_.count_type, end);
    } else if (target_.is_wgsl()) {
      // A grid folded into two dimensions has a few workgroups too many.
      if_(workgroup_ < end, [&] { replay(source.body); });
    } else {
      replay(source.body);
    }
  }

  void take_turns(DType count_type, const Value<Index>& end) {
    const In<> counts(trace().add_memory({.type = count_type, .argument = variant_.count_buffer()}));
    const Value<std::uint64_t> count = cast<std::uint64_t>(counts.unchecked()[0]);
    const Value<bool> fits = count <= cast<std::uint64_t>(extent_);
    check(fits, "a count on the device is above its capacity, and was clamped to it");
    extent_ = select(fits, cast<Index>(count), extent_);

    const bool shares = std::ranges::count(source.memories, ir::Space::Shared, &ir::Memory::space) != 0;
    const Value<Index> needed = minimum(end, ceil_div(extent_, source.workgroup_items));
    for_({workgroup_, needed, dispatch_fact(ir::Op::DispatchSize)}, [&](const Value<Index>& workgroup) {
      workgroup_ = workgroup;
      replay(source.body);
      if (shares) shared_barrier();
    });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    switch (node.op) {
      case ir::Op::Extent: return define(id, extent_);
      case ir::Op::WorkgroupIndex: return define(id, workgroup_);
      case ir::Op::GlobalIndex: return define(id, workgroup_ * source.workgroup_size + local_index());
      default: return copy(id, node);
    }
  }

  const Target& target_;
  const Variant& variant_;
  Value<Index> extent_;
  Value<Index> workgroup_;
};

}  // namespace

ir::Function lower_grid(const ir::Function& function, const Target& target, const Variant& variant) {
  return GridLowering(function, target, variant).run();
}

}  // namespace treadle::passes
