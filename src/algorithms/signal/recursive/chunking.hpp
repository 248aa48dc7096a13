#pragma once

#include "algorithms/signal/recursive/transitions.hpp"

namespace treadle::signal {

/// The most samples that a GPU's thread takes in one launch. It keeps the thread under lavapipe's limit on loop
/// iterations, and the launch far below a watchdog's time.
inline constexpr std::uint64_t longest_chunk = 1 << 15;

/// That, or no limit on a device that needs none.
std::uint64_t most_samples_a_launch(const DeviceProperties& device);

/// The arithmetic of a filter's step.
enum class Rounding : std::uint8_t {
  Fused,        ///< By multiply_add(), in any order. Only for filters that hardly amplify rounding errors.
  Serial,       ///< Each product and sum is rounded, in the cascade's order. Every device gives the same bits.
  Compensated,  ///< The states are double words.
};

/// How a cascade is run along its rows.
struct Chunking {
  /// Of the pass that gives the results.
  Rounding results = Rounding::Serial;
  /// Of the pass from rest, which finds the states that chunks end in.
  Rounding ends = Rounding::Serial;
  /// In a chunk: a power of two below the rows' length. With 0 the rows stay whole, and there is no pass from rest.
  std::uint64_t samples = 0;
  std::optional<Transitions> transitions{};
};

/// The fastest way that is about as accurate as a serial filter.
Chunking choose_chunking(const DeviceProperties& device, const Cascade& cascade, const Numbers& numbers,
                         std::uint64_t rows, std::uint64_t length, const FilterOptions& options);

}  // namespace treadle::signal
