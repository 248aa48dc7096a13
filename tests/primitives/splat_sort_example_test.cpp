#include <algorithm>
#include <cmath>

#include "splat_sort/sorter.hpp"
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace splat_sort_example_test {
namespace {

DEVICE_SUITE(SplatSort);

TEST_P(SplatSort, ReplaysFramesOfManyPointsNoneOneEqualDepthsAndNan) {
  std::vector<float> points = splats::random_points(9001);
  const td::Buffer<float> on_device = stream.upload(points);
  const splats::Sorter sorter(on_device, device, splats::most_tiles_a_splat * points.size() / 3);
  const td::Counters recorded = device.counters();
  const auto pairs_seen_from = [&](const splats::Camera& camera) {
    stream.write(on_device, points);
    sorter.run(stream, camera);
    const splats::TileLists lists = sorter.download(stream);
    const splats::TileLists expected = splats::expected_lists(points, camera);
    EXPECT_TRUE(support::same_items(lists.offsets, expected.offsets));
    EXPECT_TRUE(support::same_items(lists.ids, expected.ids));
    return lists.ids.size();
  };
  EXPECT_GT(pairs_seen_from({0, 0, -40}), 5000U);
  EXPECT_EQ(pairs_seen_from({0, 0, 120}), 0U);

  for (std::size_t k = 2; k < points.size(); k += 3) points[k] = 50;
  EXPECT_GT(pairs_seen_from({3, 4, -5}), 1000U);
  for (std::size_t k = 0; k < points.size(); k += 7) points[k] = NAN;
  EXPECT_GT(pairs_seen_from({3, 4, -5}), 1000U);

  std::ranges::fill(points, NAN);
  points[300] = points[301] = points[302] = 0;
  EXPECT_EQ(pairs_seen_from({0, 0, -1}), splats::most_tiles_a_splat);
  EXPECT_EQ(device.counters().compiles, recorded.compiles);
}

}  // namespace
}  // namespace splat_sort_example_test
