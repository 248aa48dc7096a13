// The example's tiled f16 matrix product at 4096², beside cuBLAS on the first CUDA device.
#include <cmath>
#include <cstdio>
#include <random>

#include "cublas.hpp"
#include "matmul/product.hpp"
#include "measure/program.hpp"
#include "measure/timing.hpp"

namespace td = treadle;

namespace {

constexpr int side = 4096;

HalfBits random_matrix(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> item(-1, 1);
  HalfBits bits(std::size_t{side} * side);
  for (std::uint16_t& each : bits) each = td::Half(item(random)).bits;
  return bits;
}

// The sums come in another order, so a result may round the other way.
bool agree(std::uint16_t ours, std::uint16_t theirs) {
  const auto value = [](std::uint16_t bits) { return static_cast<float>(std::bit_cast<td::Half>(bits)); };
  return std::abs(value(ours) - value(theirs)) <= std::max(std::abs(value(theirs)), 1.0F) * 0x1p-9F;
}

bool report(td::Stream& stream) {
  const HalfBits a = random_matrix(1);
  const HalfBits b = random_matrix(2);
  const td::Buffer<> left = stream.upload(a).reinterpret(td::DType::F16);
  const td::Buffer<> right = stream.upload(b).reinterpret(td::DType::F16);
  const td::Buffer<> result(stream.device(), td::DType::F16, a.size());
  const matmul::Product product(td::DType::F16, matmul::Tiling::for_device(stream.device()));
  const double seconds = td::measure::median_seconds(
      stream, [&] { product.run(stream, left, right, result, side, side, side); }, {.calls = 20});
  std::printf("%s: %.3f ms, %.0f TFLOP/s\n", stream.device().name().c_str(), 1e3 * seconds,
              2e-12 * side * side * side / seconds);
  if constexpr (TREADLE_HAS_CUBLAS == 0) {
    std::puts("This was built without cuBLAS, so the result is not checked.");
    return false;
  } else {
    HalfBits expected;
    const double peer = cublas_product(a, b, expected, side);
    const bool right_result = std::ranges::equal(stream.download(result.reinterpret<std::uint16_t>()), expected, agree);
    std::printf("cuBLAS: %.3f ms; speed %.2f; %s\n", 1e3 * peer, peer / seconds, right_result ? "right" : "WRONG");
    return right_result;
  }
}

}  // namespace

int main(int argc, char** argv) { return td::measure::run_on_named_device(argc, argv, report); }
