#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// What schedule() does for a graph that is not in its cache. The slots then hold the results. graph_key.cpp must cover
/// everything about a node that this looks at.
Schedule make_schedule(const std::vector<NodePtr>& targets, Form form, const Target& target, bool fuses, Slots& slots);

}  // namespace treadle::lazy
