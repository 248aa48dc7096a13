#include "array/fixture.hpp"

namespace {

ARRAY_SUITE(CompiledFunctions);

TEST_P(CompiledFunctions, AreTracedOnceForEachShapeAndNumber) {
  int runs = 0;
  const auto scale = td::compile([&](const td::Array& x, std::int32_t factor) {
    ++runs;
    return running(times(x, number(factor)));
  });
  EXPECT_EQ(read(scale(upload({1, 2}), 2)), (Values{2, 6}));
  EXPECT_EQ(read(scale(upload({3, 4}), 2)), (Values{6, 14}));
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(read(scale(upload({3, 4}), 3)), (Values{9, 21}));
  EXPECT_EQ(read(scale(upload({1, 1, 1}), 3)), (Values{3, 6, 9}));
  EXPECT_EQ(runs, 3);
}

TEST_P(CompiledFunctions, WriteToArgumentsAndReadCapturesAtEachCall) {
  const td::ArrayRef step(upload({1}));
  const auto advance = td::compile([&](const td::ArrayRef& x) { x[td::Slice{.start = 1}] += step.value(); });
  const td::ArrayRef x(upload({0, 0, 0}));
  const td::Array before = x;
  for (int call = 0; call < 3; ++call) {
    advance(x);
    step *= 10;
  }
  EXPECT_EQ(read(x), (Values{0, 111, 111}));
  EXPECT_EQ(read(before), (Values{0, 0, 0}));
  EXPECT_EQ(advance.statistics().replays, 2);
}

TEST_P(CompiledFunctions, FollowABranchOnTheData) {
  const auto magnitude = td::compile([&](const td::Array& x) {
    return total(x).item<std::int32_t>() < 0 ? times(x, number(-1)) : plus(x, number(0));
  });
  for (const std::int32_t item : {2, 2, -3, 4}) EXPECT_EQ(read(magnitude(upload({item}))), Values{std::abs(item)});
}

}  // namespace
