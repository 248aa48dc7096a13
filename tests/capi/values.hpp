// Short ways to call the C interface.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <numeric>

#include "treadle/treadle.h"

namespace c_api {

using Integers = std::vector<std::int32_t>;
using Sizes = std::vector<std::int64_t>;

inline treadle_value value(treadle_array array) { return {TREADLE_ARRAY, {.array = array}}; }
inline treadle_value integer(std::int64_t number) { return {TREADLE_INTEGER, {.integer = number}}; }
inline treadle_value truth(bool flag) { return {TREADLE_TRUTH, {.integer = flag ? 1 : 0}}; }
inline treadle_value text(const char* bytes) { return {TREADLE_TEXT, {.text = {bytes, std::strlen(bytes)}}}; }
inline treadle_value list(const std::vector<treadle_value>& items) {
  return {TREADLE_LIST, {.list = {items.data(), items.size()}}};
}

inline void expect_ok(treadle_status status) { EXPECT_EQ(status, TREADLE_OK) << treadle_error_message(); }

inline void expect_error(treadle_status status, treadle_status expected, std::string_view part) {
  EXPECT_EQ(status, expected) << treadle_error_message();
  EXPECT_NE(std::string_view(treadle_error_message()).find(part), std::string_view::npos) << treadle_error_message();
}

inline treadle_status try_call(const char* name, const std::vector<treadle_value>& arguments) {
  return treadle_call(name, arguments.data(), arguments.size(), nullptr);
}

inline treadle_value call(const char* name, const std::vector<treadle_value>& arguments) {
  treadle_value result{};
  expect_ok(treadle_call(name, arguments.data(), arguments.size(), &result));
  return result;
}

inline treadle_array upload(const Integers& items, const Sizes& shape, const char* device = "interpreter") {
  const treadle_layout layout = {TREADLE_INT32, shape.size(), shape.data(), nullptr};
  treadle_array array{};
  expect_ok(treadle_upload(items.data(), &layout, device, &array));
  return array;
}

/// The items as int32, in row-major order.
inline Integers download(treadle_array array) {
  treadle_value narrow = call("astype", {value(array), {TREADLE_DTYPE, {.dtype = TREADLE_INT32}}});
  std::size_t ndim = 0;
  expect_ok(treadle_describe(narrow.as.array, nullptr, &ndim));
  Sizes shape(ndim);
  expect_ok(treadle_shape(narrow.as.array, shape.data(), ndim));
  Integers items(std::accumulate(shape.begin(), shape.end(), 1LL, std::multiplies()));
  const treadle_layout layout = {TREADLE_INT32, ndim, shape.data(), nullptr};
  expect_ok(treadle_download(narrow.as.array, items.data(), &layout));
  expect_ok(treadle_release_result(&narrow));
  return items;
}

}  // namespace c_api
