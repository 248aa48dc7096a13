// The sorting half of a splat renderer, for 6 million points and a moving camera. Each frame is one replay of a plan,
// and five of the thousand are checked against the standard library.
#include <iostream>

#include "splat_sort/sorter.hpp"

int main() try {
  constexpr std::size_t count = 6'000'000;
  treadle::Stream stream;
  const std::vector<float> points = splats::random_points(count);
  const splats::Sorter sorter(stream.upload(points), stream.device(), 2 * count);
  std::cout << stream.device().properties().description << ": " << sorter.plan().dispatches() << " dispatches, "
            << (sorter.plan().scratch_bytes() >> 20) << " MiB of scratch\n";

  constexpr int frames = 1000;
  constexpr int stretch = frames / 5;
  const auto camera_of = [](int frame) {
    const float way = static_cast<float>(frame) / frames;
    return splats::Camera{20 * way, 8 * way, 160 * way - 40};
  };
  for (int end = stretch; end <= frames; end += stretch) {
    const double seconds = stream.time([&] {
      for (int frame = end - stretch; frame < end; ++frame) sorter.run(stream, camera_of(frame));
    });
    const splats::TileLists lists = sorter.download(stream);
    const bool right = lists == splats::expected_lists(points, camera_of(end - 1));
    std::cout << "To frame " << end << ": " << seconds * 1e3 / stretch << " ms a frame. The last has "
              << lists.ids.size() << " pairs, " << (right ? "as" : "NOT as") << " the standard library has them\n";
    if (!right) return 1;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
