#pragma once

#include "random/values.hpp"

namespace random_kernels {

/// What a random kernel's statements work on.
struct Surroundings {
  std::vector<td::In<>> inputs;
  td::InOut<> own;       ///< Each thread may touch `own_items` of it.
  td::InOut<> counters;  ///< All threads update it, by atomics.
  td::Value<std::uint32_t> thread;
  std::uint32_t workgroup_size = 1;
  bool has_atomics64 = false;
};
constexpr unsigned own_items = 4;

/// Traces random control flow, memory accesses and subgroup calls, with operations from `values` among them.
void trace_statements(Dice& dice, Values& values, const Surroundings& surroundings);

}  // namespace random_kernels
