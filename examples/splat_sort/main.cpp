// The sorting half of a splat renderer, for 6 million points and a moving camera. Each frame is one replay of a plan,
// and is checked against the standard library.
#include <iostream>

#include "splat_sort/sorter.hpp"

int main() try {
  constexpr std::size_t count = 6'000'000;
  treadle::Stream stream;
  const std::vector<float> points = splats::random_points(count);
  const splats::Sorter sorter(stream.upload(points), stream.device(), 2 * count);
  std::cout << stream.device().properties().description << ": " << sorter.plan().dispatches() << " dispatches, "
            << (sorter.plan().scratch_bytes() >> 20) << " MiB of scratch\n";

  for (const splats::Camera& camera : {splats::Camera{0, 0, -40}, {5, 2, 0}, {10, 4, 40}, {15, 6, 80}, {20, 8, 120}}) {
    const double seconds = stream.time([&] { sorter.run(stream, camera); });
    const splats::TileLists lists = sorter.download(stream);
    const bool right = lists == splats::expected_lists(points, camera);
    std::cout << "camera at z = " << camera.z << ": " << lists.ids.size() << " pairs in " << seconds * 1e3 << " ms, "
              << (right ? "as" : "NOT as") << " the standard library has them\n";
    if (!right) return 1;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
