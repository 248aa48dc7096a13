// Chooses the device of a graph whose place is "auto". The caller holds the graph's lock.
#pragma once

#include "array/placement/choice.hpp"

namespace treadle::lazy {

/// Where such arrays start: the CPU, or the interpreter on a machine without a compiler.
const Device& host_device();

/// It may open and calibrate the GPU, and remembers the graph.
Device place_steps(const BoundSchedule& bound, Form form);

/// The choice as things stand, and its reasons, with no such effects.
std::string explain_placement(const BoundSchedule& bound);

}  // namespace treadle::lazy
