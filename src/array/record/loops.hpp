// Cuts long chains of work so that the pieces of a loop are alike.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// What the node itself adds to a kernel, in operations.
std::uint32_t own_weight(const Node& node);

/// Notes that this thread is recording the node. If the thread's pending work has grown too long and this is the point
/// to cut it, first evaluates what the thread still holds of it.
void follow_loop(const NodePtr& node);
/// The same for a stage that has been recorded with its outputs.
void follow_loop(const NodePtr& stage, std::span<const Array> outputs);

}  // namespace treadle::lazy
