#include <algorithm>
#include <complex>
#include <random>

#include "capi/values.hpp"

namespace c_api {
namespace {

/// A layout of int32 whose axes are in any order and direction, with gaps or without.
struct Scattered {
  Scattered(const Sizes& shape, std::mt19937& random) : strides(shape.size()) {
    std::vector<std::size_t> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    const bool has_gaps = random() % 2 == 0;
    for (const std::size_t axis : order) {
      if (has_gaps) extent += random() % 3;
      const bool is_reversed = random() % 3 == 0;
      strides[axis] = 4 * (is_reversed ? -extent : extent);
      if (is_reversed) first += extent * (shape[axis] - 1);
      extent *= shape[axis];
    }
    places = {first};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      for (const std::int64_t place : std::exchange(places, {})) {
        for (std::int64_t k = 0; k < shape[axis]; ++k) places.push_back(place + k * strides[axis] / 4);
      }
    }
  }

  Sizes strides;
  std::int64_t extent = 1;
  std::int64_t first = 0;
  Sizes places;  ///< Of the items, in row-major order.
};

void check_round_trip(const char* device, unsigned seed) {
  SCOPED_TRACE(testing::Message() << device << ", seed " << seed);
  std::mt19937 random(seed);
  Sizes shape(random() % 5);
  for (std::int64_t& size : shape) size = 1 + random() % 4;
  const Scattered from(shape, random);
  const Scattered to(shape, random);
  Integers source(from.extent);
  std::iota(source.begin(), source.end(), 0);

  const treadle_layout from_layout = {TREADLE_INT32, shape.size(), shape.data(), from.strides.data()};
  treadle_array array{};
  expect_ok(treadle_upload(&source[from.first], &from_layout, device, &array));
  std::ranges::fill(source, -2);
  EXPECT_EQ(download(array), Integers(from.places.begin(), from.places.end()));

  Integers target(to.extent, -1);
  Integers expected = target;
  for (std::size_t k = 0; k < to.places.size(); ++k) expected[to.places[k]] = from.places[k];
  const treadle_layout to_layout = {TREADLE_INT32, shape.size(), shape.data(), to.strides.data()};
  expect_ok(treadle_download(array, &target[to.first], &to_layout));
  EXPECT_EQ(target, expected);
  expect_ok(treadle_release(array));
}

TEST(CTransfers, AnyStridesGoUpAndComeDown) {
  for (unsigned seed = 0; seed < 300; ++seed) check_round_trip("interpreter", seed);
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const char* device : {"cpu", "webgpu"}) check_round_trip(device, seed);
  }
}

TEST(CTransfers, AnUploadMayRepeatItemsAndADownloadMayNot) {
  Integers items = {1, 2, 3, 4};
  const Sizes shape = {2, 3};
  for (const auto& [strides, expected] :
       {std::pair(Sizes{0, 4}, Integers{1, 2, 3, 1, 2, 3}), std::pair(Sizes{0, 0}, Integers(6, 1)),
        std::pair(Sizes{4, 4}, Integers{1, 2, 3, 2, 3, 4})}) {
    const treadle_layout layout = {TREADLE_INT32, 2, shape.data(), strides.data()};
    treadle_array array{};
    expect_ok(treadle_upload(items.data(), &layout, "interpreter", &array));
    EXPECT_EQ(download(array), expected);
    expect_error(treadle_download(array, items.data(), &layout), TREADLE_ERROR_ARGUMENT, "overlap");
  }
}

TEST(CTransfers, ComplexItemsAndUnalignedFieldsKeepTheirBytes) {
  const std::vector<std::complex<float>> columns = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  const Sizes shape = {2, 2};
  const Sizes by_columns = {8, 16};
  const Sizes in_records = {18, 9};
  const treadle_layout from = {TREADLE_COMPLEX64, 2, shape.data(), by_columns.data()};
  const treadle_layout to = {TREADLE_COMPLEX64, 2, shape.data(), in_records.data()};
  treadle_array array{};
  expect_ok(treadle_upload(columns.data(), &from, "interpreter", &array));
  std::vector<char> records(36);
  expect_ok(treadle_download(array, &records[1], &to));
  std::complex<float> second;
  std::copy_n(&records[10], 8, reinterpret_cast<char*>(&second));
  EXPECT_EQ(second, columns[2]);
}

TEST(CTransfers, AnEmptyArrayNeedsNoMemory) {
  const Sizes shape = {3, 0};
  const Sizes strides = {-4, 12};
  const treadle_layout layout = {TREADLE_INT32, 2, shape.data(), strides.data()};
  treadle_array array{};
  expect_ok(treadle_upload(nullptr, &layout, "interpreter", &array));
  expect_ok(treadle_download(array, nullptr, &layout));
  Sizes found(2);
  expect_ok(treadle_shape(array, found.data(), 2));
  EXPECT_EQ(found, shape);
}

TEST(CTransfers, BadLayoutsAreRefusedBeforeAnyByteIsTouched) {
  Integers items = {7};
  treadle_array array{};
  const auto try_upload = [&](treadle_dtype dtype, const Sizes& shape, const Sizes& strides = {}) {
    const treadle_layout layout = {dtype, shape.size(), shape.data(), strides.data()};
    return treadle_upload(items.data(), &layout, "interpreter", &array);
  };
  expect_error(try_upload(17, {1}), TREADLE_ERROR_TYPE, "17 is not a treadle_dtype");
  expect_error(try_upload(TREADLE_INT32, {-1}), TREADLE_ERROR_ARGUMENT, "(-1,)");
  expect_error(try_upload(TREADLE_INT32, {1LL << 40, 1LL << 40}), TREADLE_ERROR_ARGUMENT, "2^48");
  expect_error(try_upload(TREADLE_INT32, Sizes(33, 1)), TREADLE_ERROR_ARGUMENT, "32 axes");
  expect_error(try_upload(TREADLE_INT32, {2}, {INT64_MIN}), TREADLE_ERROR_ARGUMENT, "stride");
  EXPECT_EQ(array.id, 0U);

  const Sizes one = {1};
  const treadle_layout layout = {TREADLE_INT32, 1, one.data(), nullptr};
  expect_error(treadle_upload(items.data(), &layout, "abacus", &array), TREADLE_ERROR_ARGUMENT, "abacus");
  expect_error(treadle_download(upload({1, 2}, {2}), items.data(), &layout), TREADLE_ERROR_ARGUMENT,
               "the array is int32 (2,) and the layout is int32 (1,)");
  EXPECT_EQ(items, Integers{7});
}

}  // namespace
}  // namespace c_api
