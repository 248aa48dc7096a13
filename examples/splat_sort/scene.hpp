// What the device's frame and the host's check have in common.
#pragma once

#include <cstdint>
#include <vector>

namespace splats {

/// It looks along z.
struct Camera {
  float x = 0;
  float y = 0;
  float z = 0;
};

inline constexpr int screen_width = 1920;
inline constexpr int screen_height = 1080;
inline constexpr int tile_side = 16;
inline constexpr int tiles_across = screen_width / tile_side;
inline constexpr int tile_count = tiles_across * ((screen_height + tile_side - 1) / tile_side);
inline constexpr unsigned tile_bits = 13;
static_assert(tile_count <= 1 << tile_bits);

inline constexpr float near_plane = 1;
/// Along each axis.
inline constexpr float farthest = 256;
/// Projection is in fixed point, so that every device gives the very same frame.
inline constexpr float steps_a_unit = 256;
inline constexpr int focal_pixels = 1024;
inline constexpr int radius_at_near_plane = 16;
/// A splat is at most 33 pixels wide.
inline constexpr unsigned most_tiles_a_splat = 9;

/// What a rasteriser needs: tile t shows the points ids[offsets[t]] to below ids[offsets[t + 1]], nearest first.
struct TileLists {
  std::vector<std::uint32_t> offsets;
  std::vector<std::uint32_t> ids;

  bool operator==(const TileLists&) const = default;
};

/// The x, y and z of each of `count` points in a box in front of the origin.
std::vector<float> random_points(std::size_t count);

/// The frame, worked out with the standard library.
TileLists expected_lists(const std::vector<float>& points, const Camera& camera);

}  // namespace splats
