// Chooses the device of a graph whose place is "auto". The caller holds the graph's lock.
#pragma once

#include "array/placement/choice.hpp"
#include "runtime/kernel/launch_planner.hpp"

namespace treadle::lazy {

/// Where such arrays start: the CPU, or the interpreter on a machine without a compiler.
const Device& host_device();

struct Placement {
  Device device;
  Building building = Building::Together;
};

/// It may open and calibrate the GPU, and remembers the graph.
Placement place_steps(const BoundSchedule& bound, Form form);

/// For a compiled function, which runs on one device and is taken to be called often. Its largest step moves so many
/// bytes. It may open the GPU.
Device place_function(double bytes);

/// The choice as things stand, and its reasons, with no such effects.
std::string explain_placement(const BoundSchedule& bound);

}  // namespace treadle::lazy
