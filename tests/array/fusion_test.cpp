#include "array/fixture.hpp"

namespace {

ARRAY_SUITE(Fusion);

TEST_P(Fusion, ElementwiseWorkWithSeveralOutputsIsOneLaunch) {
  const td::Array x = upload({1, 2, 3});
  const td::Array shifted = plus(x, number(1));
  const td::Array a = times(shifted, x);
  const td::Array b = plus(shifted, shifted);
  EXPECT_EQ(spent([&] { td::eval(a, b); }).launches, 1U);
  EXPECT_EQ(read(a), (Values{2, 6, 12}));
  EXPECT_EQ(read(b), (Values{4, 6, 8}));
}

TEST_P(Fusion, ViewsAndGathersFuseIntoAndWorkFusesAfterAReduction) {
  const td::Array x = times(upload(ramp(6)), number(2));
  const td::Array flipped = td::strided_view(x, {3}, {-2}, 5);
  const td::Array result = plus(total(times(flipped, td::at_positions(x, upload({1, 1, 4})))), number(1));
  EXPECT_EQ(spent([&] { td::eval(result); }).launches, 1U);
  EXPECT_EQ(result.item<std::int32_t>(), 10 * 2 + 6 * 2 + 2 * 8 + 1);
}

TEST_P(Fusion, ReductionsOfOneArrayShareAPass) {
  const td::Array x = upload(ramp(10));
  const td::Array most = td::reduce_over("max", {x}, {0}, td::Monoid::maximum())[0];
  const td::Array even = total(td::where_true(x, divides(number(2), x)));
  EXPECT_EQ(spent([&] { td::eval(most, even); }).launches, 1U);
  EXPECT_EQ(read(plus(times(most, number(100)), even)), Values{920});
}

TEST_P(Fusion, AKernelRunsOnArraysWhenItsOutputIsNeeded) {
  const td::Kernel reverse("reverse", [](td::Out<int> y, td::In<int> x, td::Value<int> shift) {
    td::if_(td::global_index() < x.size(),
            [&] { y.store(td::global_index(), x[x.size() - 1 - td::global_index()] + shift); });
  });
  const td::Array y = td::run_kernel(reverse, 3, {{{3}, td::int32}}, {times(upload({1, 2, 3}), number(2))}, {10})[0];
  EXPECT_FALSE(y.location());
  EXPECT_EQ(read(y), (Values{16, 14, 12}));
}

TEST_P(Fusion, AMaskFusesIntoAScanAndItsCountStaysOnTheDevice) {
  const td::Array x = upload(ramp(10));
  td::Array result;
  const td::Counters used = spent([&] {
    const td::Array kept = td::where_true(x, divides(number(3), x));
    result = plus(running(times(kept, kept)), number(1));
  });
  EXPECT_EQ(used.launches, 0U);
  const td::Counters evaluated = spent([&] { td::eval(result); });
  EXPECT_EQ(evaluated.launches, 1U);
  EXPECT_EQ(evaluated.readbacks, 0U);
  EXPECT_TRUE(result.is_counted());
  EXPECT_EQ(spent([&] { EXPECT_EQ(read(result), (Values{1, 10, 46, 127})); }).launches, 0U);
}

TEST_P(Fusion, TwoMasksInARowFuseIntoAReduction) {
  const td::Array x = upload(ramp(40));
  const td::Array even = td::where_true(x, divides(number(2), x));
  const td::Array result = total(td::where_true(even, divides(number(3), even)));
  EXPECT_EQ(spent([&] { td::eval(result); }).launches, 1U);
  EXPECT_EQ(result.item<std::int32_t>(), 6 + 12 + 18 + 24 + 30 + 36);
}

TEST_P(Fusion, ArraysOfOneMaskShareACountAndOthersReadTheirsBack) {
  const td::Array x = upload(ramp(8));
  const td::Array mask = divides(number(2), x);
  const td::Array shared = plus(td::where_true(x, mask), td::where_true(times(x, x), mask));
  EXPECT_TRUE(shared.is_counted());
  EXPECT_EQ(steps({shared}), 1U);
  const td::Array mixed = plus(shared, td::where_true(x, divides(number(2), plus(x, number(1)))));
  EXPECT_FALSE(mixed.is_counted());
  EXPECT_EQ(read(mixed), (Values{1, 9, 25, 49}));
}

TEST_P(Fusion, ACheckSparesTheItemsThatAMaskDrops) {
  const td::Formula halve("halve", [](Number x) {
    td::check(x % 2 == 0, "odd");
    return x / 2;
  });
  const td::Array x = upload(ramp(7));
  EXPECT_EQ(read(halve(td::where_true(x, divides(number(2), x)))), (Values{0, 1, 2, 3}));
  EXPECT_THROW(read(halve(x)), td::ExecutionError);
}

TEST_P(Fusion, AScanThatIsStillHeldIsStoredByTheSamePass) {
  const td::Array sums = running(upload({1, 2, 3}));
  const td::Array doubled = times(sums, number(2));
  EXPECT_EQ(spent([&] { td::eval(doubled); }).launches, 1U);
  EXPECT_EQ(spent([&] { EXPECT_EQ(read(sums), (Values{1, 3, 6})); }).launches, 0U);
  EXPECT_EQ(read(times(doubled, td::strided_view(sums, {}, {}, 2))), (Values{12, 36, 72}));
}

TEST_P(Fusion, WorkBetweenTwoReversalsOfAScanIsStoredInItsOwnOrder) {
  const td::Array between = times(td::flip(running(upload({1, 2, 3}))), number(2));
  EXPECT_EQ(read(plus(td::flip(between), number(0))), (Values{2, 6, 12}));
  EXPECT_EQ(read(between), (Values{12, 6, 2}));
}

TEST_P(Fusion, FusedAndUnfusedWorkAgree) {
  const auto program = [&] {
    const td::Array x = upload(ramp(5000));
    const td::Array y = times(td::where_true(plus(x, total(x)), divides(number(7), x)), number(3));
    return read(plus(running(y), y));
  };
  const Values fused = program();
  td::set_fusion(false);
  const Values unfused = program();
  td::set_fusion(true);
  EXPECT_EQ(fused.size(), 715U);
  EXPECT_EQ(fused, unfused);
}

TEST_P(Fusion, NewSizesAndScalarsCompileNothing) {
  const auto turn = [&](int k) {
    const td::Array x = upload(ramp(3 * k), {3, k});
    const td::Array transposed = td::strided_view(x, {k, 3}, {1, k});
    EXPECT_EQ(read(plus(transposed, number(k)))[1], 2 * k);
  };
  turn(2);
  EXPECT_EQ(spent([&] {
              for (int k = 3; k < 20; ++k) turn(k);
            }).compiles,
            0U);
}

TEST_P(Fusion, ManyRowsAreScannedApart) {
  for (const std::int64_t length : {33, 200}) {
    const Values sums =
        read(td::scan_over("cumsum", {upload(Values(300 * length, 1), {300, length})}, 1, td::Monoid::sum())[0]);
    for (std::size_t k = 0; k < sums.size(); ++k) ASSERT_EQ(sums[k], k % length + 1) << k;
  }
}

TEST_P(Fusion, ReductionsOverAnyAxesMatchLoops) {
  for (const td::Shape& shape :
       std::vector<td::Shape>{{3, 5, 7}, {2, 700, 3}, {700, 2, 33}, {3, 2, 40000}, {4, 0, 2}}) {
    const Values items = ramp(shape[0] * shape[1] * shape[2]);
    const td::Array x = upload(items, shape);
    for (const std::vector<std::size_t>& axes : std::vector<std::vector<std::size_t>>{{0}, {1}, {2}, {0, 2}, {1, 2}}) {
      td::Shape kept = shape;
      for (const std::size_t axis : axes) kept[axis] = 1;
      std::vector<std::uint32_t> expected(kept[0] * kept[1] * kept[2]);
      for (const std::int32_t k : items) {
        expected[(k / shape[2] / shape[1] % kept[0] * kept[1] + k / shape[2] % shape[1] % kept[1]) * kept[2] +
                 k % shape[2] % kept[2]] += k;
      }
      EXPECT_EQ(read(td::reduce_over("sum", {x}, axes, td::Monoid::sum())[0]),
                Values(expected.begin(), expected.end()));
    }
  }
}

}  // namespace
