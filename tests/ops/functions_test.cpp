// The C++ interface of the array functions, on every device. The Python tests hold each function against NumPy.
#include <cmath>
#include <complex>
#include <limits>

#include "support/devices.hpp"

namespace {

using Ints = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;
using Floats = std::vector<float>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Ints ints(const td::Array& x) { return x.to_vector<std::int32_t>(); }
Longs longs(const td::Array& x) { return x.to_vector<std::int64_t>(); }
Floats floats(const td::Array& x) { return x.to_vector<float>(); }

TEST(Quantile, OfOneIsTheGreatestItemWhereF32CannotHoldItsPlace) {
  std::vector<std::uint8_t> items((1 << 24) + 2);
  items[5] = 7;
  const td::Array x = td::asarray(items, td::Device("webgpu", {.standard_limits = true}));
  EXPECT_EQ(td::quantile(x, 1.0).item<float>(), 7);
}

DEVICE_SUITE(Functions);

TEST_P(Functions, NumbersTakeTheTypeOfTheArray) {
  const td::Array bytes = td::asarray<std::uint8_t>({1, 200}, device);
  EXPECT_EQ((bytes + 100).to_vector<std::uint8_t>(), (std::vector<std::uint8_t>{101, 44}));
  EXPECT_EQ((bytes * 0.5).dtype(), target.has_f64 ? td::float64 : td::float32);
  EXPECT_EQ((td::astype(bytes, td::float32) * std::complex(0.0, 1.0)).dtype(), td::complex64);
  EXPECT_THROW(bytes + 256, td::OverflowError);
  EXPECT_THROW(bytes & 0.5, td::TypeError);
  EXPECT_TRUE(td::all(bytes > -1).item<bool>());
}

TEST_P(Functions, DivisionRoundsDown) {
  const td::Array a = td::asarray({-7, 7, -1}, device);
  EXPECT_EQ(ints(td::floor_divide(a, td::asarray({2, -2, 3}, device))), (Ints{-4, -4, -1}));
  EXPECT_EQ(ints(a % 768), (Ints{761, 7, 767}));
}

TEST_P(Functions, CompoundAssignmentKeepsTypeAndShape) {
  td::Array x = td::asarray({1, 2}, device);
  const td::Array before = x;
  x *= td::asarray<std::int64_t>({3, 4}, device);
  EXPECT_EQ(ints(x), (Ints{3, 8}));
  EXPECT_EQ(ints(before), (Ints{1, 2}));
  EXPECT_THROW(x /= 2, td::TypeError);
  EXPECT_THROW(x += td::ones({2, 2}, td::int32, device), td::ArgumentError);
}

TEST_P(Functions, SubscriptsReadAsInNumPy) {
  const td::Array x = td::reshape(td::arange(0, 12, 1, td::int32, device), {3, -1});
  EXPECT_EQ(ints(x[-1]), (Ints{8, 9, 10, 11}));
  EXPECT_EQ(ints(x.at({td::Slice{.step = -2}, td::asarray({3, 0}, device)})), (Ints{11, 8, 3, 0}));
  EXPECT_EQ(x.at({td::ellipsis, td::newaxis, 1}).shape(), (td::Shape{3, 1}));
  EXPECT_THROW(x[3], td::IndexError);
  EXPECT_THROW(x[td::asarray({3}, device)], td::IndexError);
  EXPECT_THROW(ints(x[td::asarray({2}, device) + 1]), td::ExecutionError);
}

TEST_P(Functions, AssignmentKeepsTheLastValueAndRefusesABadIndex) {
  td::Array x = td::asarray({0, 1, 2, 3, 4}, device);
  x.set({td::asarray({1, 3, 1}, device)}, td::asarray({10, 30, 11}, device));
  EXPECT_THROW(x.set({td::asarray({0, 5}, device)}, 9), td::IndexError);
  x.set({td::Slice{1}}, x[td::Slice{0, -1}]);
  x.set({x == 0}, -1);
  EXPECT_EQ(ints(x), (Ints{-1, -1, 11, 2, 30}));
}

TEST_P(Functions, JoinsAndRepeats) {
  const td::Array x = td::asarray({1, 2, 3}, device);
  EXPECT_EQ(ints(td::stack({x, td::flip(x)}, 1)), (Ints{1, 3, 2, 2, 3, 1}));
  EXPECT_EQ(ints(td::concat({x[td::Slice{2}], x, x, x[td::Slice{2}], x[td::Slice{0, 1}]})),
            (Ints{3, 1, 2, 3, 1, 2, 3, 3, 1}));
  EXPECT_EQ(ints(td::pad(x, {2, 1}, "reflect")), (Ints{3, 2, 1, 2, 3, 2}));
  EXPECT_EQ(ints(td::repeat(x, td::asarray({2, 0, 1}, device))), (Ints{1, 1, 3}));
}

TEST_P(Functions, ReductionsSkipNanOnRequest) {
  const td::Array x = td::asarray({3.F, not_a_number, 1.F, 5.F}, {2, 2}, device);
  EXPECT_EQ(td::argmin(x).item<std::int64_t>(), 1);
  EXPECT_EQ(longs(td::nanargmax(x, 0)), (Longs{0, 1}));
  EXPECT_EQ(floats(td::nansum(x, 1)), (Floats{3, 6}));
  EXPECT_FLOAT_EQ(td::nanvar(x, {}, false, 1).item<float>(), 4);
  EXPECT_EQ(floats(td::nancummin(x)), (Floats{3, 3, 1, 1}));
}

TEST_P(Functions, AMaskedArrayIsReducedWithoutReadingItsCount) {
  const td::Array x = td::asarray({4.F, -1.F, 16.F, -2.F, 1.F}, device);
  const td::Array kept = x[x > 0];
  const std::uint64_t readbacks = td::counters().readbacks;
  const td::Array totals = td::cumsum(td::sqrt(kept));
  const td::Array summary = td::mean(kept) + td::max(kept) + td::astype(td::argmin(kept), td::float32);
  td::eval(totals, summary);
  EXPECT_EQ(td::counters().readbacks, readbacks);
  EXPECT_FLOAT_EQ(summary.item<float>(), 7 + 16 + 2);
  EXPECT_EQ(floats(td::rint(totals)), (Floats{2, 6, 7}));
  EXPECT_THROW(td::max(x[x > 99]).item<float>(), td::ExecutionError);
}

}  // namespace
