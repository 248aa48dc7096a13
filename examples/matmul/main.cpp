// Multiplies two f16 matrices with cooperative matrices, and prints one item beside the host's.
#include <cstdio>

#include "matmul/product.hpp"

namespace td = treadle;

int main() try {
  constexpr std::size_t side = 256;
  std::vector<td::Half> items(side * side);
  for (std::size_t k = 0; k < items.size(); ++k) items[k] = td::Half(static_cast<double>(k % 7) - 3);

  td::Stream stream;
  const td::Buffer<td::Half> a = stream.upload(items);
  const td::Buffer<td::Half> square(stream.device(), a.size());
  matmul::Product(td::DType::F16, matmul::Tiling::for_device(stream.device()))
      .run(stream, a, a, square, side, side, side);

  float expected = 0;
  for (std::size_t k = 0; k < side; ++k) expected += static_cast<float>(items[k]) * static_cast<float>(items[k * side]);
  std::printf("%s: the first item is %g, and on the host %g\n", stream.device().name().c_str(),
              static_cast<float>(stream.download(square)[0]), expected);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
