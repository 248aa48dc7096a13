#pragma once

#include "random/random_kernel.hpp"

namespace random_kernels {

/// All that a launch of a random kernel leaves.
struct Outcome {
  std::vector<LogEntry> log;
  std::vector<std::vector<std::uint64_t>> buffers;  ///< Whole allocations, so that a stray store shows.
};

Outcome run(const RandomKernel& drawn, const td::Device& device);

/// Describes the earliest value that differs, with the operation that made it and its operands. Empty if none does.
std::string first_difference(const RandomKernel& drawn, const Outcome& actual, const Outcome& expected);

}  // namespace random_kernels
