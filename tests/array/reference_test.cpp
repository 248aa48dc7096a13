#include "array/fixture.hpp"

namespace {

ARRAY_SUITE(References);

TEST_P(References, AWriteReachesTheBaseAndEveryViewButNoValue) {
  const td::Array first = upload(ramp(6), {2, 3});
  const td::ArrayRef grid(first);
  const td::ArrayRef column = td::transpose(grid)[1];
  const td::Array snapshot = grid;
  grid[0] += 10;
  column.set({-1}, 50);
  EXPECT_EQ(read(grid), (Values{10, 11, 12, 3, 50, 5}));
  EXPECT_EQ(read(column), (Values{11, 50}));
  EXPECT_EQ(read(snapshot), ramp(6));
  EXPECT_EQ(read(first), ramp(6));
}

TEST_P(References, TheRightSideIsReadAsItWasBeforeTheWrite) {
  for (const int size : {8, 20'000}) {
    const td::ArrayRef x(upload(ramp(size)));
    x.set({td::Slice{.start = 1}}, x[td::Slice{.stop = -1}]);
    x += td::flip(x);
    Values expected(size, size - 3);
    expected.front() = expected.back() = size - 2;
    EXPECT_EQ(read(x), expected);
  }
}

TEST_P(References, AReshapeIsAViewOnlyIfStridesCanExpressIt) {
  const td::ArrayRef grid(upload(ramp(12), {3, 4}));
  EXPECT_TRUE(td::reshape(grid[td::Slice{.step = 2}], {2, 2, 2}).shares_base_with(grid));
  EXPECT_FALSE(td::reshape(td::transpose(grid), {12}).shares_base_with(grid));
  EXPECT_FALSE(grid[upload({0})].shares_base_with(grid));
}

TEST_P(References, AWriteThatThrowsChangesNothing) {
  const td::ArrayRef x(upload(ramp(4)));
  EXPECT_THROW(td::broadcast_to(x, {2, 4}) += 1, td::ArgumentError);
  EXPECT_THROW(x.set({plus(upload({0, 3}), number(1))}, 9), td::IndexError);
  EXPECT_THROW(x.set({td::Slice{.stop = 2}}, x[plus(upload({0, 3}), number(1))]), td::ExecutionError);
  EXPECT_EQ(read(x), ramp(4));
}

TEST_P(References, CombiningCountsEachRepeatOfAnIndex) {
  const td::ArrayRef x(upload(ramp(6)));
  td::combine_at(td::flip(x), {upload({0, 0, 2})}, 10, "sum");
  EXPECT_EQ(read(x), (Values{0, 1, 2, 13, 4, 25}));
}

TEST_P(References, AKernelWritesThroughAStridedView) {
  const td::Kernel negate("negate", [](td::InOut<int> y) {
    td::if_(td::global_index() < y.size(), [&] { y.store(td::global_index(), -y[td::global_index()]); });
  });
  const td::ArrayRef x(upload(ramp(5)));
  td::launch(negate, 2, {x[td::Slice{.start = 1, .step = 2}]});
  EXPECT_EQ(read(x), (Values{0, -1, 2, -3, 4}));
}

}  // namespace
