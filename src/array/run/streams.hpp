// The devices and streams that arrays have used.
#pragma once

#include "treadle/array/place.hpp"

namespace treadle::lazy {

namespace eager {
class DeviceLoops;
}

/// Those that are still open.
std::vector<Device> used_devices();

/// Where this thread keeps the plans for its stream, which go when that does.
std::shared_ptr<void>& plans_of(const Device& device);

/// This thread's, likewise.
eager::DeviceLoops& device_loops_of(const Device& device);

/// Adds to the estimate of what this thread's stream has yet to do.
void note_work(const Device& device, double seconds);

/// Says that the stream has a user's kernel to run, whose time nothing estimates.
void note_unknown_work(const Device& device);

/// If that is long and waits may be interrupted, waits for it. Gives the stream, which is about to be waited for.
Stream& await_long_work(const Device& device);

}  // namespace treadle::lazy
