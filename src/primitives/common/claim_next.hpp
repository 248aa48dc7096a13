#pragma once

#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// The workgroup's number, in the order in which workgroups started, from one of the counters.
inline Value<UIndex> claim_next(const Buffer<>& counters, const Operand& which) {
  Var<std::uint32_t> claimed(0);
  if_(local_index() == 0, [&] { claimed = counters.view().unchecked().atomic_add(which, 1); });
  return cast<UIndex>(workgroup_broadcast(claimed.get()));
}

}  // namespace treadle::primitives
