// Reductions that read the same memory share one pass.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Moves each reduction that can share an earlier one's pass to just after it, and marks it.
void fuse_horizontally(Schedule& steps, const Slots& slots, const Target& target);

struct FusedReduction {
  const Reduction* reduction;
  Source source;
  Sink sink;
};

void reduce_together(Stream& stream, const std::vector<FusedReduction>& reductions);

}  // namespace treadle::lazy
