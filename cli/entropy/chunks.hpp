#pragma once

#include <functional>

#include "entropy/windows.hpp"
#include "io/input.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::cli {

/// Reads the input to its end, a chunk at a time, and gives `receive` the entropy of every window, in order. Memory
/// depends on the window and not on the input.
void stream_entropies(Input& input, const Windows& windows, const Device& device,
                      const std::function<void(std::span<const float>)>& receive);

}  // namespace treadle::cli
