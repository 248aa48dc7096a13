#include "splat_sort/scene.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace splats {

std::vector<float> random_points(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> side(-60, 60);
  std::vector<float> points(3 * count);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = side(random) + (k % 3 == 2 ? 60.0F : 0.0F);
  return points;
}

TileLists expected_lists(const std::vector<float>& points, const Camera& camera) {
  struct Splat {
    float depth;
    std::uint32_t id;
    int x, y, radius;
  };
  const auto steps = [](float length) { return static_cast<int>(length * steps_a_unit); };
  std::vector<Splat> splats;
  for (std::uint32_t id = 0; id < points.size() / 3; ++id) {
    const float x = points[3 * id] - camera.x;
    const float y = points[3 * id + 1] - camera.y;
    const float z = points[3 * id + 2] - camera.z;
    const bool in_range = z >= near_plane && z < farthest && std::abs(x) < farthest && std::abs(y) < farthest;
    if (!in_range) continue;
    const Splat splat = {z, id, steps(x) * focal_pixels / steps(z) + screen_width / 2,
                         steps(y) * focal_pixels / steps(z) + screen_height / 2,
                         radius_at_near_plane * steps(near_plane) / steps(z)};
    if (splat.x >= 0 && splat.x < screen_width && splat.y >= 0 && splat.y < screen_height) splats.push_back(splat);
  }
  std::ranges::stable_sort(splats, {}, &Splat::depth);

  std::vector<std::vector<std::uint32_t>> tiles(tile_count);
  const auto tile_of = [](int pixel, int side) { return std::clamp(pixel, 0, side - 1) / tile_side; };
  for (const auto& [depth, id, x, y, radius] : splats) {
    for (int row = tile_of(y - radius, screen_height); row <= tile_of(y + radius, screen_height); ++row) {
      for (int column = tile_of(x - radius, screen_width); column <= tile_of(x + radius, screen_width); ++column) {
        tiles[row * tiles_across + column].push_back(id);
      }
    }
  }
  TileLists lists = {{0}, {}};
  for (const std::vector<std::uint32_t>& tile : tiles) {
    lists.ids.insert(lists.ids.end(), tile.begin(), tile.end());
    lists.offsets.push_back(lists.ids.size());
  }
  return lists;
}

}  // namespace splats
