// Reductions that read the same memory share one pass.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::graph {

/// Moves each reduction that can share an earlier one's pass to just after it, and marks it.
void join_siblings(std::vector<Step>& steps, const Target& target);

struct Sibling {
  const Stage::Reduction* reduction;
  Source source;
  Sink sink;
};

void reduce_together(Stream& stream, const std::vector<Sibling>& siblings);

}  // namespace treadle::graph
