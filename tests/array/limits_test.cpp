#include "array/fixture.hpp"

namespace {

ARRAY_SUITE(GraphLimits);

TEST_P(GraphLimits, FortyArraysAddUpWhateverTheBindings) {
  std::vector<td::Array> ones(40);
  for (td::Array& array : ones) array = upload({1, 1, 1});
  td::Array sum = ones[0];
  for (int k = 1; k < 40; ++k) sum = plus(sum, ones[k]);
  EXPECT_EQ(total(sum).item<std::int32_t>(), 120);
}

TEST_P(GraphLimits, ALongLoopCompilesAtMostFourKernels) {
  td::Array x = upload({0, 1});
  const td::Counters used = spent([&] {
    for (int k = 0; k < 100000; ++k) x = plus(x, number(1));
    EXPECT_EQ(read(x), (Values{100000, 100001}));
  });
  EXPECT_LE(used.compiles, 4U);
  EXPECT_LT(used.launches, 2000U);
}

TEST_P(GraphLimits, ALoopOfTwoStatesAndUnevenStepsCompilesAtMostFourKernels) {
  td::Array x = upload({1, 2});
  td::Array v = upload({3, 4});
  std::uint32_t host_x = 1;
  std::uint32_t host_v = 3;
  const td::Counters used = spent([&] {
    for (int k = 0; k < 2000; ++k) {
      x = plus(times(x, number(3)), times(v, number(k)));
      v = plus(plus(v, times(x, x)), number(7));
      host_x = host_x * 3 + host_v * k;
      host_v += host_x * host_x + 7;
    }
    td::eval(x, v);
  });
  EXPECT_EQ(read(v)[0], static_cast<std::int32_t>(host_v));
  EXPECT_LE(used.compiles, 4U);
}

TEST_P(GraphLimits, ALongChainOfScansDoesNotOverflowTheStack) {
  td::Array x = upload({1, 0});
  for (int k = 0; k < 300; ++k) x = running(x);
  EXPECT_EQ(read(x), (Values{1, 300}));
}

TEST_P(GraphLimits, ARunningTotalOfFreshArraysHoldsThreeOfThem) {
  device = support::open_device(GetParam(), {});
  const Values ones(1 << 18, 1);
  td::Array sum = upload(ones);
  for (int k = 1; k < 20; ++k) sum = plus(sum, upload(ones));
  EXPECT_EQ(read(sum).back(), 20);
  EXPECT_LT(device.counters().peak_bytes, 3.2 * (1 << 20));
}

TEST_P(GraphLimits, MemoryThatIsStillHeldIsNotWrittenOver) {
  const td::Array x = upload(ramp(1 << 15));
  td::Array y = plus(x, number(1));
  td::eval(y);
  const td::Array tail = td::strided_view(y, {2}, {1}, 5);
  y = plus(y, number(1));
  EXPECT_EQ(read(y)[5], 7);
  EXPECT_EQ(read(tail), (Values{6, 7}));
  EXPECT_EQ(read(x)[5], 5);
}

TEST_P(GraphLimits, AnUpdateIsInPlaceOnceSmallReadersHaveRun) {
  device = support::open_device(GetParam(), {});
  td::Array x = upload(ramp(1 << 18));
  const td::Array second = td::strided_view(x, {}, {}, 1);
  td::update(x, {.name = "clear", .work = [](td::Stream& on, const td::StageData& data) {
                   td::fill(on, data.outputs[0].slice(0, 2), 9);
                 }});
  EXPECT_EQ(second.item<std::int32_t>(), 1);
  EXPECT_EQ(read(td::strided_view(x, {3}, {1})), (Values{9, 9, 2}));
  EXPECT_LT(device.counters().peak_bytes, 1.2 * (1 << 20));
}

TEST_P(GraphLimits, AFailedUpdateLeavesTheArrayAsItWas) {
  td::Array x = upload({1, 2});
  const auto refuse = [](td::Stream&, const td::StageData&) { throw td::ArgumentError("no"); };
  EXPECT_THROW(td::update(x, {.name = "refuse", .work = refuse}), td::ArgumentError);
  EXPECT_EQ(read(x), (Values{1, 2}));
}

TEST_P(GraphLimits, ArraysLargerThanABindingStream) {
  device = support::open_device(
      GetParam(), {.segment_bytes = GetParam().starts_with("webgpu") ? std::optional(1U << 16) : std::nullopt});
  const int count = 1 << 20;
  const td::Array x = plus(upload(Values(count, 1)), number(1));
  EXPECT_EQ(total(x).item<std::int32_t>(), 2 * count);
  EXPECT_EQ(read(times(running(x), number(2))).back(), 4 * count);
  EXPECT_EQ(read(plus(td::strided_view(x, {count - 3}, {1}, 3), td::strided_view(x, {count - 3}, {1}))),
            Values(count - 3, 4));
}

}  // namespace
