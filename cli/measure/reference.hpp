// Inputs and expected results, made on the host with nothing from the library.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace treadle::measure {

/// The same bytes for one seed on every machine.
std::vector<std::uint8_t> random_bytes(std::size_t count, std::uint64_t seed = 1);

/// The entropy of the first windows, one for each of `entropies`, by a running histogram in f64 on one thread.
void running_entropy(std::span<const std::uint8_t> data, std::span<float> entropies, std::size_t window,
                     std::size_t stride = 1);

}  // namespace treadle::measure
