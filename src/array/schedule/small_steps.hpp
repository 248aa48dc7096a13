// Consecutive small steps share a launch, in which one workgroup runs them in order. That is safe however they depend
// on each other, and costs one barrier a step in place of a launch.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Whether a write of so many items to an array of `size` is small enough for that.
bool is_small_write(std::int64_t items, std::int64_t size);

/// Marks each run of small elementwise steps that holds a write as one batch.
void batch_small_steps(Schedule& steps, const Slots& slots);

/// Whether it is a UIndex that may not fit 32 bits. A batch cannot take such a number from its table.
inline bool is_wide_index(Scalar number) { return number.type == DType::UIndex && number.bits >> 31 != 0; }

}  // namespace treadle::lazy
