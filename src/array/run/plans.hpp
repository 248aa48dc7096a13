// Replays the launches of a schedule that recurs.
//
// Running a schedule costs the host several microseconds a step, to assign buffers and plan the launch. Where a loop's
// steps are shorter than that, the launches of one run are captured, and later runs replay them, on CUDA as a graph. A
// plan holds no memory between runs, and is for one list of constants.
#pragma once

#include <functional>

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Enqueues the schedule, from a plan or else by calling `launch_steps`, and commits its results. The caller holds the
/// graph's lock.
void run_or_replay(BoundSchedule& bound, Stream& stream, const std::function<void()>& launch_steps);

}  // namespace treadle::lazy
