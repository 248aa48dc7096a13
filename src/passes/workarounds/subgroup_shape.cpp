#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class ShapeCheck : public Rewriter {
 public:
  ShapeCheck(const ir::Function& function, std::uint32_t size) : Rewriter(function), size_(size) {}

 private:
  void rewrite_function() override {
    check(subgroup_size() == size_ && subgroup_lane() == local_index() % size_,
          "the driver ran it with subgroups of another shape than the device reported; open the device with "
          "DeviceOptions::subgroup_size = 1");
    replay(source.body);
  }

  std::uint32_t size_;
};

}  // namespace

ir::Function check_subgroup_shape(ir::Function function, const Target& target) {
  const bool used =
      function.any_node([](const ir::Node& node) { return node.op == ir::Op::Shuffle || node.op == ir::Op::Ballot; });
  return used ? ShapeCheck(function, target.subgroup_size).run() : std::move(function);
}

}  // namespace treadle::passes
