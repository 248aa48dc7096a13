#pragma once

#include <map>

#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// How a kernel uses one pipeline.
struct PipelineUse {
  std::vector<ir::Id> copies;
  /// The last statement that uses it in the block where it starts.
  ir::Id last_statement = 0;
  /// Whether Hopper's copy engine can do all its filling, given strides that suit.
  bool suits_tensor_copies = true;
};

/// By the node that starts each.
std::map<ir::Id, PipelineUse> pipeline_uses(const ir::Function& function, const Variant& variant);

/// If the kernel's one pipeline can be filled by a thread that does nothing else: the nodes that it needs for that.
std::optional<std::vector<bool>> nodes_of_producer(const ir::Function& function, ir::Id start, const Variant& variant);

}  // namespace treadle::passes
