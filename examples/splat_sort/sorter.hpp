#pragma once

#include <treadle/treadle.hpp>

#include "splat_sort/scene.hpp"

namespace splats {

/// Turns points into each screen tile's list, in one plan. No count leaves the device.
class Sorter {
 public:
  /// `points` holds each one's x, y and z. A frame of more than `most_pairs` (tile, id) pairs is an ExecutionError.
  Sorter(const treadle::Buffer<float>& points, const treadle::Device& device, std::uint64_t most_pairs);

  void run(treadle::Stream& stream, const Camera& camera) const;
  /// Of the last run.
  TileLists download(treadle::Stream& stream) const;

  const treadle::Plan& plan() const { return plan_; }

 private:
  void record(treadle::Stream& stream) const;

  treadle::Buffer<float> points_;
  treadle::Buffer<std::uint32_t> offsets_;
  treadle::Buffer<std::uint32_t> ids_;
  treadle::Param camera_x_{0.0F};
  treadle::Param camera_y_{0.0F};
  treadle::Param camera_z_{0.0F};
  treadle::Plan plan_;
};

}  // namespace splats
