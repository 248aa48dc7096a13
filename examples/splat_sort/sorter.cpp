#include "splat_sort/sorter.hpp"

namespace td = treadle;

namespace splats {
namespace {

using Int = td::Value<std::int32_t>;
using Word = td::Value<std::uint32_t>;
using Float = td::Value<float>;

/// The tiles that a splat covers: a rectangle, in one word.
struct Cover {
  Word bits;

  static Cover of(const Int& first_tile, const Int& width, const Int& height) {
    return {td::cast<std::uint32_t>(first_tile | width << 16 | height << 24)};
  }
  Word width() const { return bits >> 16 & 0xff; }
  Word size() const { return width() * (bits >> 24); }
  Word tile(const Word& k) const { return (bits & 0xffff) + k / width() * tiles_across + k % width(); }
};

/// For a point relative to the camera. One that is out of sight, as NaN always is, covers nothing.
Cover project(const Float& x, const Float& y, const Float& z) {
  const auto steps = [](const Float& length) { return td::cast<std::int32_t>(length * steps_a_unit); };
  const Int column = steps(x) * focal_pixels / steps(z) + screen_width / 2;
  const Int row = steps(y) * focal_pixels / steps(z) + screen_height / 2;
  const Int radius = radius_at_near_plane * static_cast<int>(near_plane * steps_a_unit) / steps(z);
  const auto in_range = z >= near_plane && z < farthest && td::abs(x) < farthest && td::abs(y) < farthest;
  const auto on_screen = column >= 0 && column < screen_width && row >= 0 && row < screen_height;

  const auto tile_of = [](const Int& pixel, int side) {
    return td::minimum(td::maximum(pixel, 0), side - 1) / tile_side;
  };
  const Int left = tile_of(column - radius, screen_width);
  const Int top = tile_of(row - radius, screen_height);
  const Cover cover = Cover::of(top * tiles_across + left, tile_of(column + radius, screen_width) - left + 1,
                                tile_of(row + radius, screen_height) - top + 1);
  return {td::select(in_range && on_screen, cover.bits, 0)};
}

}  // namespace

Sorter::Sorter(const td::Buffer<float>& points, const td::Device& device, std::uint64_t most_pairs)
    : points_(points),
      offsets_(device, tile_count + 1),
      ids_(device, most_pairs),
      plan_(device, [this](td::Stream& stream) { record(stream); }) {}

void Sorter::record(td::Stream& stream) const {
  const td::Device& device = stream.device();
  const std::uint64_t count = points_.size() / 3;
  const auto depth_of = [&](const td::Value<>& id) { return points_[3 * id + 2] - camera_z_.get(); };
  const auto cover_of = [&](const td::Value<>& id) {
    return project(points_[3 * id] - camera_x_.get(), points_[3 * id + 1] - camera_y_.get(), depth_of(id)).bits;
  };

  // Cull, compact and sort by depth.
  const td::Source visible =
      td::Source::generate(count, depth_of).with_index(td::DType::U32).filter([&](const Float&, const Word& id) {
        return cover_of(id) != 0;
      });
  const td::Buffer<float> depths(device, count);
  const td::Buffer<std::uint32_t> nearest_first(device, count);
  const td::Buffer<std::uint32_t> kept(device, 1);
  const td::Count splat_count(kept, count);
  const td::Sink by_depth = td::Sink::zip({depths, nearest_first});
  td::select(stream, visible, by_depth.counting(kept));
  td::sort(stream, td::Source::zip({depths, nearest_first}).first(splat_count), by_depth);

  // Scan the tile counts, and expand each splat to a (tile, id) pair for each of its tiles.
  const td::Buffer<std::uint32_t> covers(device, count);
  td::transform(stream, td::Source(nearest_first).first(splat_count).map(cover_of), covers);
  const td::Source splats = td::Source::zip({covers, nearest_first}).first(splat_count);
  const td::Buffer<std::uint32_t> tiles(device, ids_.size());
  const td::Buffer<std::uint32_t> pairs(device, 1);
  const td::Sink as_pair = [&](const td::SinkItem& item) {
    tiles.store(item.rank, Cover{item.input[0]}.tile(td::cast<std::uint32_t>(item.input[2])));
    ids_.store(item.rank, item.input[1]);
  };
  const td::Source tile_counts = splats.map([](const Word& cover, const Word&) { return Cover{cover}.size(); });
  td::run_length_decode(stream, splats, tile_counts, ids_.size(), as_pair.counting(pairs));

  // The sort is stable, so each tile's splats stay nearest first.
  const td::Count pair_count(pairs, ids_.size());
  td::sort(stream, td::Source::zip({tiles, ids_}).first(pair_count), td::Sink::zip({tiles, ids_}),
           {.end_bit = tile_bits});
  const td::Source each_tile =
      td::Source::generate(offsets_.size(), [](const td::Value<>& tile) { return td::cast<std::uint32_t>(tile); });
  td::lower_bound(stream, td::Source(tiles).first(pair_count), each_tile, offsets_);
}

void Sorter::run(td::Stream& stream, const Camera& camera) const {
  plan_.replay(stream, {{camera_x_, camera.x}, {camera_y_, camera.y}, {camera_z_, camera.z}});
}

TileLists Sorter::download(td::Stream& stream) const {
  const std::vector<std::uint32_t> offsets = stream.download(offsets_);
  return {offsets, stream.download(ids_.slice(0, offsets.back()))};
}

}  // namespace splats
