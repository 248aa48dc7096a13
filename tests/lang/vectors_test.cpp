#include <algorithm>

#include "lang/per_thread.hpp"

namespace vectors_test {
namespace {

using namespace per_thread;
using Lanes = td::Vector<std::uint32_t>;

DEVICE_SUITE(VectorLanes);

TEST_P(VectorLanes, SwizzleCompareAndSelectLaneByLane) {
  const auto rows = run(stream, 8, 8, [](const Word& i, const Emit& emit) {
    const Lanes v = {i, 2, 5, i * i};
    const td::Vector<float> w = v.swizzle("xyz").map([](const Word& lane) { return td::cast<float>(lane); });
    for (const Lanes& result : {v.swizzle("abgr"), v.swizzle({1, 1, i}), td::select(v > 3, 100 - v, 0), (v << 1) | 1U,
                                td::minimum(v, Lanes{3, 3, 3, 3}), ~v & 7}) {
      for (const td::Value<>& lane : result.lanes()) emit(lane);
    }
    emit(td::any(v == 4));
    emit(td::all(1 <= v));
    emit(td::horizontal_max(v) - td::horizontal_min(v));
    emit(-td::cross(w, td::Vector<float>{0, 1, 1})[0]);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) {
    const Words v = {i, 2, 5, i * i};
    Words all = {v[3], 5, 2, i, 2, 2, i < 4 ? v[i] : 0};
    for (const std::uint32_t lane : v) all.push_back(lane > 3 ? 100 - lane : 0);
    for (const std::uint32_t lane : v) all.push_back(2 * lane + 1);
    for (const std::uint32_t lane : v) all.push_back(std::min(lane, 3U));
    for (const std::uint32_t lane : v) all.push_back(7 - lane % 8);
    all.insert(all.end(), {i == 2 || i == 4 ? 1U : 0U, i != 0 ? 1U : 0U, std::ranges::max(v) - std::ranges::min(v), 3});
    return all;
  }));
}

TEST_P(VectorLanes, TakeTheirWidthAtLaunch) {
  std::vector<unsigned> traced;
  const td::KernelFamily<unsigned> twice([&](unsigned width) {
    traced.push_back(width);
    return td::Kernel("twice", [=](const td::InOut<std::uint8_t>& items) {
      const auto first = td::global_index() * width;
      td::if_(td::global_index() < td::extent(), [&] { items.store_run(first, 2 * items.load_run(first, width)); });
    });
  });
  for (const std::size_t size : {4096, 1002, 48, 7}) {
    std::vector<std::uint8_t> items = support::random_items<std::uint8_t>(size);
    const td::Buffer<std::uint8_t> buffer = stream.upload(items);
    const unsigned width = td::vector_width({buffer});
    stream.launch(twice(width), size / width, buffer);
    for (std::uint8_t& item : items) item *= 2;
    EXPECT_TRUE(support::same_items(stream.download(buffer), items));
  }
  EXPECT_EQ(traced, (std::vector{16U, 2U, 1U}));
}

}  // namespace
}  // namespace vectors_test
