#include <algorithm>
#include <thread>

#include "capi/values.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/ops/table.hpp"

namespace c_api {
namespace {

TEST(CCalls, AChainIsRecordedAndThenRunsAsOneKernel) {
  const treadle_value x = value(upload({1, 2, 3}, {3}));
  const std::uint64_t before = treadle::counters().launches;
  const treadle_value y = call("add", {call("multiply", {x, x}), integer(10)});
  expect_ok(treadle_release(x.as.array));
  EXPECT_EQ(treadle::counters().launches, before);
  expect_ok(treadle_evaluate(&y.as.array, 1));
  expect_ok(treadle_synchronize());
  EXPECT_EQ(treadle::counters().launches, before + 1);
  treadle_dtype dtype = -1;
  expect_ok(treadle_describe(y.as.array, &dtype, nullptr));
  EXPECT_EQ(dtype, TREADLE_INT32);
  EXPECT_EQ(download(y.as.array), (Integers{11, 14, 19}));
}

TEST(CCalls, SubscriptsAreNumPys) {
  const treadle_value x = value(upload({1, 2, 3, 4, 5, 6}, {2, 3}));
  const treadle_value reversed = {TREADLE_SLICE, {.slice = {TREADLE_OPEN, TREADLE_OPEN, -1}}};
  EXPECT_EQ(download(call("getitem", {x, list({integer(-1), reversed})}).as.array), (Integers{6, 5, 4}));
  EXPECT_EQ(download(call("getitem", {x, list({{TREADLE_ELLIPSIS, {}}, integer(0)})}).as.array), (Integers{1, 4}));
  EXPECT_EQ(download(call("getitem", {x, call("greater", {x, integer(4)})}).as.array), (Integers{5, 6}));
  EXPECT_EQ(download(call("sum", {x, integer(0), truth(false)}).as.array), (Integers{5, 7, 9}));
}

TEST(CCalls, SeveralResultsAreAListThatOneCallReleases) {
  treadle_value both = call("primitives.run_length_encode", {value(upload({7, 7, 9}, {3}))});
  ASSERT_EQ(both.kind, TREADLE_LIST);
  ASSERT_EQ(both.as.list.count, 2U);
  const treadle_array values = both.as.list.items[0].as.array;
  EXPECT_EQ(download(values), (Integers{7, 9}));
  treadle_array lengths{};
  expect_ok(treadle_copy(both.as.list.items[1].as.array, &lengths));

  treadle_value stale = both;
  expect_ok(treadle_release_result(&both));
  EXPECT_EQ(both.kind, TREADLE_NONE);
  // One of these is likely to get its memory.
  std::array later = {call("devices", {}), call("broadcast_arrays", {list({integer(7), integer(2)})})};
  expect_error(treadle_release_result(&stale), TREADLE_ERROR_HANDLE, "released");
  for (treadle_value& result : later) expect_ok(treadle_release_result(&result));
  expect_error(treadle_release(values), TREADLE_ERROR_HANDLE, "released");
  EXPECT_EQ(download(lengths), (Integers{2, 1}));
}

TEST(CCalls, ResultsMayBeTextTypesAndNumbers) {
  EXPECT_STREQ(call("place", {text("interpreter")}).as.text.bytes, "interpreter:0");
  EXPECT_EQ(call("result_type", {list({{TREADLE_COMPLEX, {.parts = {1, 2}}}})}).as.dtype, TREADLE_COMPLEX128);
  EXPECT_EQ(call("fft.next_fast_len", {integer(127), truth(false)}).as.integer, 128);
  const treadle_value devices = call("devices", {});
  const auto is_cpu = [](const treadle_value& name) { return std::string_view(name.as.text.bytes).starts_with("cpu"); };
  EXPECT_TRUE(std::ranges::any_of(std::span(devices.as.list.items, devices.as.list.count), is_cpu));
}

TEST(CCalls, ATargetChangesInPlaceAndItsCopiesDoNot) {
  const treadle_array x = upload(Integers(1 << 16, 1), {1 << 16});
  treadle::reset_peak_bytes();
  const std::uint64_t before = treadle::counters().bytes_in_use;
  call("setitem", {value(x), integer(0), integer(5)});
  expect_ok(treadle_evaluate(&x, 1));
  EXPECT_LT(treadle::counters().peak_bytes, before + (1 << 16));

  treadle_array copy{};
  expect_ok(treadle_copy(x, &copy));
  call("setitem", {value(x), integer(0), integer(6)});
  expect_error(try_call("setitem", {value(x), integer(1 << 16), integer(7)}), TREADLE_ERROR_INDEX, "65536");
  call("setitem", {value(x), {TREADLE_ELLIPSIS, {}}, value(x)});
  EXPECT_EQ(download(x)[0], 6);
  EXPECT_EQ(download(copy)[0], 5);
}

TEST(CCalls, EachFailureHasItsStatusAndMessage) {
  const treadle_value x = value(upload({1, 2, 2, 4}, {2, 2}));
  expect_error(try_call("summ", {x}), TREADLE_ERROR_UNSUPPORTED, "summ");
  expect_error(try_call("sum", {x}), TREADLE_ERROR_TYPE, "lacks its argument keepdims");
  expect_error(try_call("sin", {x, x}), TREADLE_ERROR_TYPE, "sin(x: array) takes 1 arguments, not 2");
  expect_error(try_call("sin", {text("x")}), TREADLE_ERROR_TYPE, "expected an array");
  expect_error(try_call("sin", {{99, {}}}), TREADLE_ERROR_TYPE, "99 is not a treadle_kind");
  expect_error(try_call("setitem", {integer(1), integer(0), x}), TREADLE_ERROR_TYPE, "only change an array");
  expect_error(try_call("cumsum", {x, integer(2)}), TREADLE_ERROR_INDEX, "axis");
  expect_error(try_call("add", {x, integer(1LL << 40)}), TREADLE_ERROR_OVERFLOW, "int32");
  expect_error(try_call("linalg.inv", {x}), TREADLE_ERROR_LINALG, "ingular");
  expect_error(try_call("add", {x, value(upload({1, 2, 3}, {3}))}), TREADLE_ERROR_ARGUMENT, "(3,)");
  expect_error(try_call("to_device", {x, text("cpu:9")}), TREADLE_ERROR_DEVICE, "cpu");
  expect_error(try_call("load", {text("/no/such/file.npy")}), TREADLE_ERROR_OTHER, "file.npy");

  const treadle_value huge = call("arange", {integer(0), integer(1LL << 44), integer(1), {}, text("interpreter")});
  EXPECT_EQ(treadle_evaluate(&huge.as.array, 1), TREADLE_ERROR_MEMORY);
  expect_error(try_call("getitem", {x, value(upload({5}, {}))}), TREADLE_ERROR_INDEX, "index 5");
  const treadle_value outside =
      call("getitem", {value(upload({1}, {1})), call("add", {value(upload({5}, {})), integer(1)})});
  const treadle_layout number = {TREADLE_INT32, 0, nullptr, nullptr};
  std::int32_t item = 0;
  expect_error(treadle_download(outside.as.array, &item, &number), TREADLE_ERROR_EXECUTION, "index");

  treadle_value endless = {TREADLE_LIST, {}};
  endless.as.list = {&endless, 1};
  expect_error(try_call("hstack", {endless}), TREADLE_ERROR_ARGUMENT, "nested");
}

TEST(CCalls, NullPointersAndStaleHandlesAreRefused) {
  const treadle_array x = upload({1}, {1});
  const treadle_layout shapeless = {TREADLE_INT32, 1, nullptr, nullptr};
  const treadle_layout number = {TREADLE_INT32, 0, nullptr, nullptr};
  treadle_array made{};
  std::int64_t size = 0;
  for (const treadle_status status :
       {treadle_upload(&size, nullptr, nullptr, &made), treadle_upload(&size, &shapeless, nullptr, &made),
        treadle_upload(nullptr, &number, nullptr, &made), treadle_upload(&size, &number, nullptr, nullptr),
        treadle_download(x, &size, nullptr), treadle_download(upload({1}, {}), nullptr, &number),
        treadle_shape(x, nullptr, 1), treadle_shape(x, &size, 0), treadle_copy(x, nullptr),
        treadle_evaluate(nullptr, 1), treadle_call(nullptr, nullptr, 0, nullptr),
        treadle_call("sin", nullptr, 1, nullptr), try_call("load", {{TREADLE_TEXT, {.text = {nullptr, 1}}}}),
        try_call("hstack", {{TREADLE_LIST, {.list = {nullptr, 1}}}}), treadle_release_result(nullptr),
        treadle_operations(nullptr, nullptr), treadle_find_operation("sin", nullptr)}) {
    EXPECT_EQ(status, TREADLE_ERROR_ARGUMENT);
  }

  expect_ok(treadle_release(x));
  expect_ok(treadle_release({0}));
  upload({2}, {1});
  for (const treadle_status status :
       {treadle_release(x), treadle_describe(x, nullptr, nullptr), treadle_shape(x, &size, 1), treadle_copy(x, &made),
        treadle_download(x, &size, &number), treadle_evaluate(&x, 1), try_call("sin", {value(x)}),
        try_call("sin", {value({0})}), try_call("setitem", {value(x), integer(0), integer(0)})}) {
    EXPECT_EQ(status, TREADLE_ERROR_HANDLE);
  }
}

TEST(CCalls, ThreadsShareHandlesAndKeepTheirOwnMessages) {
  const treadle_array x = upload(Integers(4), {4});
  try_call("first", {});
  {
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int k = 0; k < 4; ++k) {
      threads.emplace_back([=] {
        try_call("other", {});
        for (int step = 0; step <= 20; ++step) call("setitem", {value(x), integer(k), integer(step + k)});
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
  EXPECT_STREQ(treadle_error_message(), "Treadle has no operation named first");
  EXPECT_EQ(download(x), (Integers{20, 21, 22, 23}));
}

TEST(CCalls, EveryOperationIsListedWithItsParameters) {
  const treadle_operation* operations = nullptr;
  std::size_t count = 0;
  expect_ok(treadle_operations(&operations, &count));
  ASSERT_EQ(count, treadle::table::operation_names().size());
  for (const treadle_operation& operation : std::span(operations, count)) {
    const treadle_operation* found = nullptr;
    expect_ok(treadle_find_operation(operation.name, &found));
    EXPECT_EQ(found, &operation);
  }
  const auto find = [](const char* name) {
    const treadle_operation* found = nullptr;
    expect_ok(treadle_find_operation(name, &found));
    return *found;
  };
  EXPECT_STREQ(find("sum").signature, "sum(x: array, axes: [integer]?, keepdims: truth, type: dtype?)");
  EXPECT_STREQ(find("linalg.qr").signature, "linalg.qr(x: array, mode: text) -> q, r");
  EXPECT_STREQ(find("devices").signature, "devices() -> name...");
  const treadle_parameter axes = find("sum").parameters[1];
  EXPECT_EQ(std::tuple(std::string(axes.name), axes.takes, axes.list_depth, axes.is_optional),
            std::tuple("axes", TREADLE_TAKES_INTEGER, 1, 1));
  EXPECT_EQ(find("put").parameters[0].takes, TREADLE_TAKES_TARGET);
}

}  // namespace
}  // namespace c_api
