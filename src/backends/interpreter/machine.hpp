#pragma once

#include "backends/interpreter/checker.hpp"

namespace treadle::interpreter {

/// Runs workgroups of a lowered function in lock-step: one node at a time, across all the threads that reach it.
/// Throws ExecutionError for an unchecked access out of range, once the workgroup has ended.
void run_workgroups(const ir::Function& function, std::uint32_t subgroup_size, const host::HostDispatch& dispatch,
                    std::uint32_t first, std::uint32_t end, Checker* checker = nullptr);

}  // namespace treadle::interpreter
