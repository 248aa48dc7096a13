#pragma once

#include "contender.hpp"
#include "treadle/treadle.hpp"

namespace race {

namespace td = treadle;

/// Treadle's buffers for one workload.
struct Resident {
  std::vector<td::Buffer<std::uint32_t>> in;
  std::vector<td::Buffer<std::uint32_t>> out;
  td::Buffer<std::uint32_t> count;  ///< Starts as the outputs' length.
};

struct Workload {
  std::string name;
  std::string peer;  ///< The peers' name for it, which variations of the input share.
  std::function<Columns(std::size_t items)> input;
  /// The length of each output, given the input's in words.
  std::function<std::vector<std::size_t>(std::size_t words)> output_lengths;
  std::function<void(td::Stream&, const Resident&)> call;
  /// If not 0, the outputs are floats, which may differ from the peer's by this part of the larger of it and 1.
  double tolerance = 0;
};

const std::vector<Workload>& workloads();

}  // namespace race
