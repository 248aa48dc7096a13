#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace race {

/// A workload's input, or a contender's output, as words.
using Words = std::vector<std::uint32_t>;
using Columns = std::vector<Words>;

/// What both sides of a race must agree on.
inline constexpr std::size_t top_count = 100;
inline constexpr std::size_t matrix_columns = 1024;
inline constexpr unsigned many_bins_log2 = 22;
inline constexpr std::size_t many_bins = std::size_t{1} << many_bins_log2;

/// One side of a race, with its input in place and its output allocated.
struct Contender {
  /// Does the work so many times in one submission, and gives the seconds that took.
  std::function<double(unsigned calls)> time;
  /// What the last call gave.
  std::function<Columns()> output;
  /// Uploads the input, calls once and downloads the output. Only Treadle's side has it.
  std::function<void()> round_trip{};
};

bool cub_has(const std::string& workload);

/// These throw std::out_of_range for a workload that they have no counterpart of.
Contender cub_contender(const std::string& workload, const Columns& input);
Contender standard_contender(const std::string& workload, const Columns& input);

}  // namespace race
