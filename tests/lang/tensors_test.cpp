#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace tensors_test {
namespace {

using support::same_items;
using support::throws;
using Numbers = std::vector<std::int32_t>;

DEVICE_SUITE(Tensors);

td::Buffer<std::int32_t> counting(td::Stream& stream, std::size_t count) {
  Numbers items(count);
  std::iota(items.begin(), items.end(), 0);
  return stream.upload(items);
}

Numbers flattened(td::Stream& stream, const td::Tensor& tensor) {
  static const td::Kernel flatten("flatten",
                                  [](const td::Out<std::int32_t>& out, const td::TensorIn<std::int32_t, 3>& in) {
                                    out.store(td::global_index(), in[in.coordinates(td::global_index())]);
                                  });
  const td::Buffer<std::int32_t> out(stream.device(), tensor.size());
  stream.launch(flatten, tensor.size(), out, tensor);
  return stream.download(out);
}

TEST_P(Tensors, AreTransposedSlicedFlippedAndBroadcastWithOneCompile) {
  const td::Tensor block(counting(stream, 24), {2, 3, 4});
  EXPECT_EQ(flattened(stream, block.sliced(0, 1, 2).sliced(2, 1, 4, 2)), (Numbers{13, 15, 17, 19, 21, 23}));
  const std::uint64_t compiles = device.counters().compiles;
  EXPECT_EQ(flattened(stream, block.transposed(0, 2).sliced(0, 3, 4)), (Numbers{3, 15, 7, 19, 11, 23}));
  EXPECT_EQ(flattened(stream, block.flipped(1).flipped(2).sliced(0, 0, 1).sliced(2, 0, 2)),
            (Numbers{11, 10, 7, 6, 3, 2}));
  EXPECT_EQ(flattened(stream, td::Tensor(counting(stream, 2), {2, 1}).broadcast_to({2, 2, 2})),
            (Numbers{0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_EQ(flattened(stream, block.sliced(1, 3, 3)), Numbers());
  EXPECT_EQ(device.counters().compiles, compiles);
}

TEST_P(Tensors, CheckEachAxisOnItsOwn) {
  const td::Tensor in(counting(stream, 6), {2, 3});
  const td::Buffer<std::int32_t> items = stream.upload(Numbers(9, -1));
  const td::Tensor out = td::Tensor(items, {3, 3}).sliced(0, 0, 2).transposed();
  td::KernelCall("neighbours").with(in, out).launch(stream, td::Grid{3, 2}, td::Workgroup::of_shape(4, 4), [&] {
    const auto [x, y, z] = td::global_coordinates();
    out.view().store({x, y}, 10 * in.view()[{y, x + 1}] + in.view()[{y, td::cast<std::int32_t>(x) - 1}]);
  });
  EXPECT_EQ(stream.download(items), (Numbers{10, 20, 1, 40, 53, 4, -1, -1, -1}));
}

TEST_P(Tensors, AreWrittenThroughAKernelsParameter) {
  static const td::Kernel number("number", [](const td::TensorOut<std::int32_t, 2>& out) {
    const auto i = td::global_index();
    out.store({i / 3, i % 3}, td::cast<std::int32_t>(i));
  });
  const td::Buffer<std::int32_t> items = stream.upload(Numbers(6, -1));
  stream.launch(number, 6, td::Tensor(items, {3, 2}).transposed());
  EXPECT_EQ(stream.download(items), (Numbers{0, 3, 1, 4, 2, 5}));
}

TEST_P(Tensors, RefuseALayoutThatLeavesTheBuffer) {
  const td::Buffer<std::int32_t> items(device, 6);
  const td::Tensor matrix(items, {2, 3});
  const std::vector<std::pair<std::string, std::function<void()>>> mistakes = {
      {"(2, 4) does not have", [&] { td::Tensor(items, {2, 4}); }},
      {"does not fit", [&] { td::Tensor(items, {2, 3}, {4, 1}); }},
      {"does not fit", [&] { td::Tensor(items, {2}, {-1}); }},
      {"does not fit", [&] { td::Tensor(items, {5}, {1LL << 62}); }},
      {"has no axis 2", [&] { matrix.flipped(2); }},
      {"from an axis of 3", [&] { matrix.sliced(1, 0, 4); }},
      {"cannot broadcast (2, 3) to (3, 3)", [&] { matrix.broadcast_to({3, 3}); }},
      {"with 3 axes, not a tensor of i32 with 2", [&] { flattened(stream, matrix); }}};
  for (const auto& [words, mistake] : mistakes) EXPECT_TRUE(throws<td::ArgumentError>(words, mistake));
}

Numbers places_of(td::Stream& stream, const td::Count& count) {
  static const td::Kernel mark("mark", td::Workgroup::of_shape(8, 2, 3), [](const td::InOut<std::int32_t>& out) {
    const auto [x, y, z] = td::global_coordinates();
    td::if_(td::within_extents(), [&] { out.atomic_add((z * 7 + y) * 20 + x, td::cast<std::int32_t>(td::extent())); });
  });
  const td::Buffer<std::int32_t> out = stream.upload(Numbers(std::size_t{20} * 7 * 5));
  stream.launch(mark, count, out);
  return stream.download(out);
}

TEST_P(Tensors, AGridOnTheHostOrTheDeviceRunsEachPlaceOnce) {
  for (const auto& [x, y, z] : {std::array{20U, 7U, 5U}, {9, 3, 4}, {1, 1, 1}, {5, 0, 2}, {17, 1, 1}}) {
    Numbers expected(std::size_t{20} * 7 * 5);
    for (unsigned k = 0; k < expected.size(); ++k) {
      if (k % 20 < x && k / 20 % 7 < y && k / 140 < z) expected[k] = static_cast<std::int32_t>(x * y * z);
    }
    EXPECT_TRUE(same_items(places_of(stream, td::Grid{x, y, z}), expected));
    EXPECT_TRUE(same_items(places_of(stream, {stream.upload(std::vector{x, y, z}), td::Grid{20, 7, 5}}), expected));
  }
  EXPECT_TRUE(throws<td::ExecutionError>(
      "clamped", [&] { places_of(stream, {stream.upload(std::vector{1U, 8U, 1U}), td::Grid{20, 7, 5}}); }));
  EXPECT_TRUE(throws<td::ArgumentError>("at most 2^48", [&] { places_of(stream, td::Grid{1ULL << 40, 1ULL << 40}); }));
  EXPECT_TRUE(throws<td::ArgumentError>("launch it with a Grid", [&] { places_of(stream, 20 * 7 * 5); }));
}

}  // namespace
}  // namespace tensors_test
