// Cuts a loop that holds reductions, products or other stages into its iterations.
//
// Left whole, such a loop would fuse all its earlier elementwise steps into each stage, and so compile new kernels in
// every iteration. One of its stages is taken as the point where an iteration starts. Each time that it comes round,
// the values that crossed the previous start are evaluated. By then it is known which they are, and the temporaries
// are gone. Every iteration then has the same graph, whose schedule is reused, and the device works on one while the
// next is recorded.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

class StageLoops {
 public:
  /// After a stage has been admitted. `signature` stands for the last few operations before it, and `recent` holds the
  /// nodes that the thread has recorded lately. It may evaluate any of those, but not the stage.
  void follow(const NodePtr& stage, std::uint64_t signature, std::span<const std::weak_ptr<Node>> recent);

 private:
  struct Seen {
    std::uint64_t signature = 0;
    std::weak_ptr<Node> stage{};
    std::uint32_t depth = 0;
  };

  std::vector<NodePtr> crossing_values(const Node& stage, std::span<const std::weak_ptr<Node>> recent) const;

  std::array<Seen, 64> seen_;  ///< A ring of the latest stages.
  std::size_t stages_ = 0;
  std::size_t point_at_ = 0;  ///< The value of `stages_` when the point last came.
  std::uint64_t point_ = 0;
  std::uint64_t start_ = 0;  ///< The serial numbers of the stages that started the last iteration, and the one before.
  std::uint64_t earlier_start_ = 0;
};

}  // namespace treadle::lazy
