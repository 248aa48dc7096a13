// The running sum of sqrt(x) over the x above 0.5. The filter, the root, the scan and the compaction are one pass.
#include <iostream>
#include <treadle/treadle.hpp>

namespace td = treadle;

int main() try {
  td::Stream stream;
  const auto x = stream.upload(std::vector<float>{4, 0.25, 9, 0.5, 16});
  const td::Source roots = td::Source(x).filter([](auto v) { return v > 0.5; }).map([](auto v) { return td::sqrt(v); });

  const td::Buffer<float> sums(stream.device(), x.size());
  const td::Buffer<std::uint32_t> kept(stream.device(), 1);
  td::inclusive_scan(stream, roots, td::Sink(sums).counting(kept));
  for (const float sum : stream.download(sums.slice(0, stream.download(kept)[0]))) std::cout << sum << '\n';  // 2 5 9
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
