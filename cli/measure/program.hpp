#pragma once

#include <functional>

#include "treadle/runtime/stream.hpp"

namespace treadle::measure {

/// The whole of a benchmark whose one optional argument names a device. `run` gives whether its results were right, and
/// an exception is printed. Gives the exit status.
int run_on_named_device(int argc, char** argv, const std::function<bool(Stream&)>& run);

}  // namespace treadle::measure
