// The CPU cuts loops where their positions stop being linear, and runs them in vectors. The host's own loops are the
// oracle.
#include <cmath>
#include <numeric>
#include <random>

#include "primitives/common/packing.hpp"
#include "support/devices.hpp"

namespace vector_loops_test {
namespace {

DEVICE_SUITE(VectorLoops);

TEST_P(VectorLoops, RangeTestsHoldOnEachSideOfEveryEdge) {
  const td::Kernel kernel("shifted", [](const td::Out<std::uint32_t>& out, const td::In<std::uint32_t>& in,
                                        const td::Value<std::uint32_t>& back) {
    const auto i = td::global_index();
    td::if_(i >= out.size(), [] { td::return_(); });
    // The first threads' index wraps.
    out.store(i, in[i + (0 - td::cast<td::Index>(back))]);
  });
  for (const std::uint32_t back : {0U, 3U}) {
    for (const std::uint32_t size : {255U, 256U, 509U, 511U, 512U, 513U}) {
      std::vector<std::uint32_t> expected(800);
      std::fill_n(expected.begin() + back, size, 7);
      const td::Buffer<std::uint32_t> out(device, expected.size());
      const td::Buffer<std::uint32_t> sevens = stream.upload(std::vector<std::uint32_t>(1024, 7));
      stream.launch(kernel, out.size(), out, sevens.slice(0, size), back);
      EXPECT_EQ(stream.download(out), expected) << size << " items, " << back << " back";
    }
  }
}

/// One thread's loop over `count` iterations.
void run_loop(td::Stream& stream, std::uint64_t count, const std::function<void(const td::Value<td::UIndex>&)>& body) {
  const td::Param end = td::Param::uindex(count);
  stream.launch(td::Kernel({}, "loop", {1}, [&] { td::for_(0, end.get(), body); }), 1);
}

TEST_P(VectorLoops, AVariableThatTheLoopChangesIsNoBoundOfARun) {
  std::vector<std::uint32_t> gaps(200);
  std::vector<std::uint32_t> expected(gaps.size());
  for (std::uint32_t k = 0, due = 3; k < gaps.size(); ++k) {
    gaps[k] = k * 7 % 11 + 1;
    if (due <= k) due = k + gaps[k];
    expected[k] = due;
  }
  const td::Buffer<std::uint32_t> items = stream.upload(gaps);
  const td::Kernel kernel({}, "carried", {1}, [&] {
    td::Var<std::uint32_t> due(3);
    td::for_({0U, 200U, 1U, td::Unroll::Never}, [&](const td::Value<>& k) {
      due = td::select(due <= k, k + items[k], due);
      items.store(k, due);
    });
  });
  stream.launch(kernel, 1);
  EXPECT_EQ(stream.download(items), expected);
}

TEST_P(VectorLoops, ALoadThatTheLoopOverwritesIsNoBoundOfARun) {
  std::vector<std::uint32_t> expected(100, 5);
  const td::Buffer<std::uint32_t> items = stream.upload(expected);
  for (std::uint32_t k = 0; k < expected.size(); ++k) expected[(k + 60) % 100] = std::min(k, expected[0]) + 20;
  run_loop(stream, expected.size(), [&](const td::Value<td::UIndex>& k) {
    const td::InOut<std::uint32_t> view = items.view().unchecked();
    view.store((k + 60) % 100, td::minimum(td::cast<std::uint32_t>(k), view[0]) + 20);
  });
  EXPECT_EQ(stream.download(items), expected);
}

/// Each operation at which a loop is cut, of a number that goes up or down by any step and may wrap around.
template <class T>
void expect_piecewise_linear_values(td::Stream& stream) {
  using Bits = std::make_unsigned_t<T>;
  constexpr std::uint32_t count = 300;
  constexpr std::uint32_t columns = 5;
  const td::Buffer<T> out(stream.device(), columns * count);
  const auto kernel_of = [&](std::optional<int> fixed_step) {
    return td::Kernel("pieces", {1},
                      [=](const td::Value<T>& first, const td::Value<T>& step, const td::Value<T>& divisor,
                          const td::Value<T>& bound) {
                        td::for_({0, td::cast<T>(count), 1, td::Unroll::Never}, [&](const td::Value<T>& k) {
                          const td::Value<T> x = first + k * (fixed_step ? td::cast<T>(*fixed_step) : step);
                          const td::Tuple values = {x / divisor, x % divisor, td::minimum(x, bound),
                                                    td::select(x <= bound, x >> 6, x & 63), td::cast<T>(x == bound)};
                          for (unsigned column = 0; column < columns; ++column)
                            out.view().unchecked().store(k + column * count, values[column]);
                        });
                      });
  };
  std::mt19937_64 random(5);
  const auto near = [&](Bits centre) { return static_cast<T>(centre + random() % 400 - 200); };
  const std::array<Bits, 3> centres = {0, 2000, Bits{1} << (8 * sizeof(T) - 1)};
  for (const std::optional<int> fixed_step : {std::optional(1), std::optional(-1), std::optional<int>()}) {
    const td::Kernel kernel = kernel_of(fixed_step);
    for (unsigned trial = 0; trial < 24; ++trial) {
      const T first = near(centres.at(trial % 3));
      const T bound = near(first);
      const T step = fixed_step.value_or(static_cast<int>(random() % 13) - 4);
      const T divisor = std::array<T, 6>{1, 2, 3, 37, 190, static_cast<T>(-41)}.at(random() % 6);
      std::vector<T> expected(out.size());
      for (std::uint32_t k = 0; k < count; ++k) {
        const auto x = static_cast<T>(static_cast<Bits>(first) + k * static_cast<Bits>(step));
        const std::array<T, columns> values = {x / divisor, x % divisor, std::min(x, bound),
                                               x <= bound ? x >> 6 : x & 63, x == bound};
        for (unsigned column = 0; column < columns; ++column) expected[k + column * count] = values.at(column);
      }
      stream.launch(kernel, 1, first, step, divisor, bound);
      ASSERT_EQ(stream.download(out), expected)
          << "from " << first << " by " << step << ", " << divisor << ", " << bound;
    }
  }
}

TEST_P(VectorLoops, QuotientsClampsAndTestsOfTheCounterAreRightAcrossEveryStep) {
  expect_piecewise_linear_values<std::int32_t>(stream);
  expect_piecewise_linear_values<std::uint64_t>(stream);
}

TEST_P(VectorLoops, DivisionByAnArgumentIsExactAtTheEndsOfTheRange) {
  constexpr std::uint64_t highest = ~0ULL;
  const std::vector<std::uint64_t> numbers = {
      0, 1, 2, 3, 7, 1001, 1ULL << 32, highest / 3, highest / 2, highest / 2 + 1, highest - 1, highest};
  const td::Buffer<std::uint64_t> in = stream.upload(numbers);
  const td::Buffer<std::uint64_t> out(device, 2 * numbers.size());
  const td::Kernel kernel("divide", [&](const td::Value<std::uint64_t>& divisor) {
    const auto i = td::global_index();
    out.store(2 * i, in[i] / divisor);
    out.store(2 * i + 1, in[i] % divisor);
  });
  for (const std::uint64_t divisor : numbers) {
    std::vector<std::uint64_t> expected;
    for (const std::uint64_t number : numbers) {
      expected.push_back(divisor == 0 ? 0 : number / divisor);
      expected.push_back(divisor == 0 ? 0 : number % divisor);
    }
    stream.launch(kernel, numbers.size(), divisor);
    EXPECT_EQ(stream.download(out), expected) << divisor;
  }
}

// The longer chain has two vectors run side by side. Halving is exact, so every device rounds alike.
TEST_P(VectorLoops, IterationsThatMeetInMemoryKeepTheirOrder) {
  for (const int chain : {1, 8}) {
    const auto step = [chain](auto x) {
      for (int k = 0; k < chain; ++k) x = x * (k % 2 == 0 ? 0.5F : 2.0F) + 1;
      return x;
    };
    const td::Kernel kernel(
        "shift", {1},
        [&](const td::InOut<float>& items, const td::Value<std::uint32_t>& to, const td::Value<std::uint32_t>& count) {
          td::for_(0, count,
                   [&](const td::Value<>& k) { items.unchecked().store(k + to, step(items.unchecked()[k + 40])); });
        });
    for (const std::uint32_t to : {0U, 9U, 25U, 33U, 39U, 40U, 41U, 47U, 48U, 55U, 56U, 71U, 72U}) {
      for (const std::uint32_t count : {3U, 8U, 27U, 48U, 77U}) {
        std::vector<float> expected(160);
        std::iota(expected.begin(), expected.end(), 0.0F);
        const td::Buffer<float> items = stream.upload(expected);
        for (std::uint32_t k = 0; k < count; ++k) expected[k + to] = step(expected[k + 40]);
        stream.launch(kernel, 1, items, to, count);
        ASSERT_EQ(stream.download(items), expected) << chain << " steps, " << count << " items to " << to;
      }
    }
  }
}

/// Each iteration reads `members` neighbouring items, and writes them back in reverse order `shift` items further on.
template <class T>
void expect_interleaved_items(td::Stream& stream, unsigned members, std::uint32_t stride, std::uint32_t shift) {
  constexpr std::uint32_t count = 37;
  std::vector<T> expected(count * stride + members + shift);
  std::iota(expected.begin(), expected.end(), T{1});
  const td::Buffer<T> items = stream.upload(expected);
  for (std::uint32_t k = 0; k < count; ++k) {
    const std::vector<T> own(&expected[k * stride], &expected[k * stride] + members);
    for (unsigned j = 0; j < members; ++j) expected[k * stride + shift + j] = own[members - 1 - j] + j;
  }
  run_loop(stream, count, [&](const td::Value<td::UIndex>& k) {
    const td::InOut<T> view = items.view().unchecked();
    std::vector<td::Value<T>> own;
    own.reserve(members);
    for (unsigned j = 0; j < members; ++j) own.push_back(view[k * stride + j]);
    for (unsigned j = 0; j < members; ++j) view.store(k * stride + (shift + j), own[members - 1 - j] + j);
  });
  EXPECT_EQ(stream.download(items), expected) << members << " of " << stride << ", shifted by " << shift;
}

TEST_P(VectorLoops, InterleavedItemsMoveTogetherAndKeepTheirNeighbours) {
  for (const auto& [members, stride, shift] :
       {std::array{2U, 2U, 0U}, {3, 3, 0}, {3, 3, 300}, {4, 5, 0}, {4, 4, 1}, {4, 9, 400}}) {
    expect_interleaved_items<std::uint32_t>(stream, members, stride, shift);
  }
  expect_interleaved_items<std::uint64_t>(stream, 3, 3, 0);
}

TEST_P(VectorLoops, MasksCompareAndConvertAndLongProductsKeepTheirCarries) {
  __extension__ using Product = unsigned __int128;
  constexpr std::uint64_t factor = 0xfffffffe'ffffffff;
  std::vector<std::uint64_t> expected(37);
  std::ranges::generate(expected, std::mt19937_64(1));
  expected[0] = ~0ULL;
  const td::Buffer<std::uint64_t> items = stream.upload(expected);
  for (std::uint64_t& item : expected) {
    const bool is_odd = (item & 1) != 0;
    const bool is_large = item > factor / 2;
    item = static_cast<std::uint64_t>(static_cast<Product>(item) * factor >> 64) + (is_odd == is_large ? 1 : 2);
  }
  run_loop(stream, expected.size(), [&](const td::Value<td::UIndex>& k) {
    const td::Value<std::uint64_t> item = items.view().unchecked()[k];
    const td::Value<bool> is_odd = (item & 1) != 0;
    const td::Value<bool> is_large = item > factor / 2;
    items.view().unchecked().store(k, td::multiply_high(item, td::Value<std::uint64_t>(factor)) +
                                          td::cast<std::uint64_t>(is_odd == is_large) +
                                          td::cast<std::uint64_t>(2 * td::cast<float>(is_odd != is_large)));
  });
  EXPECT_EQ(stream.download(items), expected);
}

template <class T>
void expect_packed_items(td::Stream& stream) {
  constexpr std::uint32_t count = 75;
  std::vector<T> given(count);
  std::ranges::generate(given, std::mt19937(1));
  const td::Buffer<T> items = stream.upload(given);
  const td::Kernel kernel({}, "pack", {1}, [&] {
    const std::vector<td::InOut<>> sides = {td::primitives::packed_array(items.type(), count),
                                            td::primitives::packed_array(items.type(), count)};
    const td::Tuple sizes = td::primitives::pack(count, sides, [&](const td::Value<td::UIndex>& k) {
      const td::Value<T> item = items.view().unchecked()[k];
      return td::primitives::FlaggedValue{item, {(item & 3) == 0, (item & 3) != 0}};
    });
    td::for_(0, sizes[0], [&](const td::Value<>& k) { items.store(k, sides[0][k]); });
    td::for_(0, sizes[1], [&](const td::Value<>& k) { items.store(sizes[0] + k, sides[1][k]); });
  });
  stream.launch(kernel, 1);
  std::ranges::stable_partition(given, [](T item) { return item % 4 == 0; });
  EXPECT_EQ(stream.download(items), given);
}

TEST_P(VectorLoops, PackingKeepsTheOrderOnEachSide) {
  expect_packed_items<std::uint32_t>(stream);
  expect_packed_items<std::uint64_t>(stream);
}

/// An interpreter that adds to `source` each kernel that it runs, as the CPU would print it.
td::Device printing_into(std::string& source) {
  const auto print = [&source](const td::ir::Function& kernel, const td::Target&, td::Variant variant) {
    variant.wide_index = true;
    source += td::generate_source(td::lower(kernel, td::typical_target(td::Dialect::C), variant), td::Dialect::C);
  };
  return td::Device("interpreter", {.on_compile = print});
}

TEST(VectorSource, PackingAndInterleavedItemsArePrintedInVectors) {
  std::string source;
  td::Stream stream(printing_into(source));
  expect_packed_items<std::uint32_t>(stream);
  EXPECT_NE(source.find("PACK(&local"), std::string::npos) << source;
  expect_interleaved_items<std::uint32_t>(stream, 3, 3, 300);
  EXPECT_NE(source.find("load_group(g"), std::string::npos) << source;
  EXPECT_NE(source.find("store_group(g"), std::string::npos) << source;
}

TEST(VectorSource, AKernelWithBranchesAndALoopIsPrintedInVectors) {
  std::string source;
  td::Stream stream(printing_into(source));
  const td::Buffer<std::uint32_t> items = stream.upload(std::vector<std::uint32_t>{6, 7});
  const td::Kernel collatz({}, "collatz", {64}, [&] {
    td::Var<std::uint32_t> x(items[td::global_index()]);
    td::Var<std::uint32_t> steps(0);
    td::while_([&] { return x > 1; },
               [&] {
                 td::if_((x & 1) == 0, [&] { x = x >> 1; }).else_([&] { x = x * 3 + 1; });
                 steps += 1;
               });
    items.store(td::global_index(), steps);
  });
  stream.launch(collatz, items.size());
  EXPECT_EQ(stream.download(items), (std::vector<std::uint32_t>{8, 16}));
  EXPECT_NE(source.find("if (!ANY(in_loop"), std::string::npos) << source;
}

}  // namespace
}  // namespace vector_loops_test
