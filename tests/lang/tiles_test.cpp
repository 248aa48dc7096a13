// python/tests/test_tiles.py covers each way of sharing a tile, and the errors. These cover C++'s own interface.
#include <cmath>

#include "runtime/device/probes.hpp"
#include "support/checks.hpp"
#include "support/devices.hpp"
#include "treadle/algorithms/linalg/product.hpp"

namespace tiles_test {
namespace {

namespace tiles = td::tiles;
using tiles::Tile;
using Position = td::Value<td::Index>;

DEVICE_SUITE(Tiles);

TEST_P(Tiles, BroadcastReduceAndSelectInACausalSoftmax) {
  constexpr std::uint64_t side = 21;
  const td::Kernel softmax("softmax", {.threads = 64}, [](const td::TensorInOut<float, 2>& x) {
    const tiles::Window all(x, {0, 0}, {32, 32});
    const Tile scores =
        select(tiles::column_indices({32, 32}) <= tiles::row_indices({32, 32}), load(all) * 2, -INFINITY);
    const Tile powers = (scores - max(scores, 1)).map([](const auto& item) { return td::exp(item); });
    store(all, powers / sum(powers, 1));
  });
  const std::vector<float> items = support::random_items<float>(side * side);
  const td::Buffer<float> buffer = stream.upload(items);
  stream.launch(softmax, softmax.workgroups(1), td::Tensor(buffer, {side, side}));

  std::vector<double> expected(items.size());
  for (std::uint64_t row = 0; row < side; ++row) {
    double total = 0;
    for (std::uint64_t k = row * side; k <= row * side + row; ++k) total += std::exp(2.0 * items[k]);
    for (std::uint64_t k = row * side; k <= row * side + row; ++k) expected[k] = std::exp(2.0 * items[k]) / total;
  }
  EXPECT_TRUE(support::near_items(stream.download(buffer), expected, 1e-6));
}

TEST_P(Tiles, PassTheTrialOfCooperativeMatrices) { EXPECT_TRUE(td::multiplies_tiles_rightly(device)); }

TEST_P(Tiles, GiveTheLibrarysProductOfEachTypeThatTensorCoresTake) {
  using enum td::DType;
  constexpr std::uint64_t rows = 130;
  constexpr std::uint64_t depth = 40;
  constexpr std::uint64_t columns = 18;
  const auto item = [](std::uint64_t k) { return static_cast<int>(k * k % 7) - 3; };
  std::vector<float> expected(rows * columns);
  for (std::uint64_t k = 0; k < expected.size() * depth; ++k) {
    const std::uint64_t at = k / depth;
    expected[at] +=
        static_cast<float>(item(at / columns * depth + k % depth) * item(k % depth * columns + at % columns));
  }
  for (const td::DType type : {F16, BF16, F8E4M3, I8, F32}) {
    if (type != F16 && !td::has_matrix_units(device.properties().target, type)) continue;
    const auto matrix = [&](std::uint64_t height, std::uint64_t width) {
      std::vector<std::uint8_t> bytes(height * width * size_of(type));
      for (std::uint64_t k = 0; k < bytes.size(); ++k)
        bytes[k] = td::Scalar(item(k / size_of(type))).adapted(type)->bits >> (k % size_of(type) * 8);
      return td::linalg::Matrices::row_major(stream.upload(bytes).reinterpret(type), height, width);
    };
    const td::Buffer<float> out(device, rows * columns);
    const td::Sink sink([&](const td::SinkItem& sum) { out.view().store(sum.rank, td::cast<float>(sum.result[0])); });
    td::linalg::matrix_product(stream, matrix(rows, depth), matrix(depth, columns), sink,
                               {.keeps_sums = true, .allows_tf32 = true});
    EXPECT_TRUE(support::same_items(stream.download(out), expected)) << name_of(type);
  }
}

TEST_P(Tiles, MultiplyStridedTensorsThroughAPipeline) {
  constexpr std::uint64_t rows = 19;
  constexpr std::uint64_t depth = 88;
  using Factor = td::TensorIn<td::Half, 2>;
  const td::Kernel product(
      "product", {.threads = 64}, [](const td::TensorOut<float, 2>& out, const Factor& a, const Factor& b) {
        const Position steps = td::ceil_div(a.shape(1), 16);
        const auto windows = [&](const Position& k) {
          return std::vector{tiles::Window(a, {0, k * 16}, {32, 16}), tiles::Window(b, {k * 16, 0}, {16, 32})};
        };
        const tiles::Pipeline slices(steps, windows, 3);
        tiles::TileVar total(tiles::full({32, 32}, td::DType::F32, 0));
        td::for_(0, steps, [&](const Position& k) {
          const std::vector<Tile> factors = slices.take(k);
          total.set(dot(factors[0], factors[1], total.get()));
        });
        store(tiles::Window(out, {0, 0}, {32, 32}), total.get());
      });
  std::vector<td::Half> items;
  items.reserve(rows * depth);
  for (std::uint64_t k = 0; k < rows * depth; ++k) items.emplace_back(static_cast<double>(k * k % 13) - 6);
  const td::Tensor a(stream.upload(items), {rows, depth});
  const td::Buffer<float> out(device, rows * rows);
  stream.launch(product, product.workgroups(1), td::Tensor(out, {rows, rows}), a, a.transposed(0, 1));

  std::vector<float> expected(rows * rows);
  for (std::uint64_t k = 0; k < expected.size(); ++k) {
    for (std::uint64_t inner = 0; inner < depth; ++inner) {
      expected[k] +=
          static_cast<float>(items[k / rows * depth + inner]) * static_cast<float>(items[k % rows * depth + inner]);
    }
  }
  EXPECT_TRUE(support::same_items(stream.download(out), expected));
}

// Only the test that names a driver with cooperative matrices runs it, lest the others pass there without any.
TEST(DISABLED_CooperativeMatrices, AreOffered) {
  EXPECT_NE(td::Device("vulkan").properties().target.matrices.cooperative_side, 0);
}

}  // namespace
}  // namespace tiles_test
