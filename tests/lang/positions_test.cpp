// Positions are signed 64-bit integers on every device, however narrowly they are computed.
#include <random>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace positions_test {
namespace {

using Position = td::Value<td::Index>;
using Numbers = std::vector<std::int64_t>;

DEVICE_SUITE(Positions);

/// What each of `count` threads computes from its number and from `argument`.
Numbers of_threads(td::Stream& stream, std::uint64_t count, std::int64_t argument,
                   const std::function<td::Value<>(const Position&, const Position&)>& compute) {
  const td::Kernel kernel("positions", [&](const td::Out<std::int64_t>& out, const Position& given) {
    out.store(td::global_index(), td::cast<std::int64_t>(compute(td::global_index(), given)));
  });
  const td::Buffer<std::int64_t> out(stream.device(), count);
  stream.launch(kernel, count, out, argument);
  return stream.download(out);
}

TEST_P(Positions, GoBelowZero) {
  const auto each = [&](const std::function<td::Value<>(const Position&)>& compute) {
    return of_threads(stream, 4, 0, [&](const Position& i, const Position&) { return compute(i); });
  };
  EXPECT_EQ(each([](const Position& i) { return td::cast<float>(i - 2); }), (Numbers{-2, -1, 0, 1}));
  EXPECT_EQ(each([](const Position& i) { return td::abs(i - 2); }), (Numbers{2, 1, 0, 1}));
  EXPECT_EQ(each([](const Position& i) { return i - 1 < 0; }), (Numbers{1, 0, 0, 0}));
  EXPECT_EQ(each([](const Position& i) { return td::local_index() - (i + i); }), (Numbers{0, -1, -2, -3}));
  EXPECT_EQ(each([](const Position& i) { return i + (td::local_index() * 2 - 3); }), (Numbers{-3, 0, 3, 6}));
  EXPECT_EQ(each([](const Position& i) { return i - td::extent(); }), (Numbers{-4, -3, -2, -1}));
}

TEST_P(Positions, CountLoopsFromBelowZeroAndDownwards) {
  const auto digits = [&](const std::function<td::Range(const Position&, const Position&)>& range, std::int64_t step) {
    return of_threads(stream, 3, step, [&](const Position& i, const Position& given) {
      td::Var<td::Index> seen(0);
      td::for_(range(i, given), [&](const Position& k) { seen = seen * 10 + k + 2; });
      return seen.get();
    });
  };
  EXPECT_EQ(digits([](const Position& i, const Position&) { return td::Range{i - 1, i + 2}; }, 0),
            (Numbers{123, 234, 345}));
  EXPECT_EQ(digits([](const Position& i, const Position&) { return td::Range{0, i - 1}; }, 0), (Numbers{0, 0, 2}));
  EXPECT_EQ(digits([](const Position& i, const Position&) { return td::Range{i, -1, -1}; }, 0), (Numbers{2, 32, 432}));
  EXPECT_EQ(digits([](const Position&, const Position&) { return td::Range{5, 0, -2}; }, 0), Numbers(3, 753));
  EXPECT_EQ(digits([](const Position&, const Position&) { return td::Range{-1, 1}; }, 0), Numbers(3, 12));
  const auto stepping = [](const Position& i, const Position& step) { return td::Range{1, i * 3 - 2, step}; };
  EXPECT_EQ(digits(stepping, -2), (Numbers{31, 0, 0}));
  EXPECT_EQ(digits(stepping, 2), (Numbers{0, 0, 35}));
}

TEST_P(Positions, HashToOneAnswer) {
  const auto hash = [](const auto& i) { return (i * 73856093 ^ (i + 100) * 83492791) % 1000; };
  Numbers expected;
  for (std::int64_t i = 0; i < 300; ++i) expected.push_back(hash(i));
  EXPECT_EQ(of_threads(stream, 300, 0, [&](const Position& i, const Position&) { return hash(i); }), expected);
}

TEST_P(Positions, NeverWrapBackIntoMemory) {
  const td::Kernel kernel("shifted", [](const td::InOut<int>& out, const td::In<int>& x, const Position& shift) {
    const td::Local<int> own(1);
    own.store(0, 100);
    const Position i = td::global_index();
    out.store(i, x[i + shift] + own[i + shift]);
  });
  const td::Buffer<int> x = stream.upload(std::vector{1, 2, 3});
  const td::Buffer<int> out(device, 3);
  for (const auto& [shift, expected] : std::vector<std::pair<std::int64_t, std::vector<int>>>{
           {-1, {0, 101, 2}}, {1LL << 32, {0, 0, 0}}, {-(1LL << 32), {0, 0, 0}}, {2, {3, 0, 0}}}) {
    stream.launch(kernel, 3, out, x, shift);
    EXPECT_EQ(stream.download(out), expected) << shift;
  }
}

TEST_P(Positions, ReachSourcesAndSinksSigned) {
  const td::Buffer<float> out(device, 3);
  td::transform(stream, td::Source::generate(3, [](const auto& i) { return td::cast<float>(i - 1); }),
                [&](const td::SinkItem& item) {
                  out.store(item.rank, td::Value<float>(item.result[0]) + 10 * td::cast<float>(item.index - 2));
                });
  EXPECT_EQ(stream.download(out), (std::vector<float>{-21, -10, 1}));
}

/// A value in a kernel, with what it is in each thread by the language's defined results.
struct Known {
  Position traced;
  Numbers expected;
};

using Word = std::uint64_t;
Word bits(std::int64_t number) { return static_cast<Word>(number); }
struct Operation {
  Position (*traced)(const Position&, const Position&);
  Word (*exact)(std::int64_t, std::int64_t);
};

Position summed_between(const Position& a, const Position& b) {
  td::Var<td::Index> last(-1);
  td::for_({a, td::minimum(b, a + 5), 2}, [&](const Position& k) { last = k; });
  return last.get();
}

// clang-format off
#define TREADLE_BOTH(kernel, host) {[](const Position& a, const Position& b) -> Position { return kernel; }, \
                                    [](std::int64_t a, std::int64_t b) { return static_cast<Word>(host); }}
const std::vector<Operation> operations = {
    TREADLE_BOTH(a + b, bits(a) + b), TREADLE_BOTH(a - b, bits(a) - b), TREADLE_BOTH(a * b, bits(a) * b),
    TREADLE_BOTH(a / b, b == 0 ? 0 : (b == -1 ? 0 - bits(a) : a / b)), TREADLE_BOTH(a % b, b == 0 || b == -1 ? 0 : a % b),
    TREADLE_BOTH(a & b, a & b), TREADLE_BOTH(a | b, a | b), TREADLE_BOTH(a ^ ~b, a ^ ~b),
    TREADLE_BOTH(a << (b & 7), bits(a) << (b & 7)), TREADLE_BOTH(a >> (b & 15), a >> (b & 15)),
    TREADLE_BOTH(a >> b, a >> (b & 63)), TREADLE_BOTH(td::minimum(a, b), std::min(a, b)),
    TREADLE_BOTH(td::maximum(a, -b), std::max<std::int64_t>(a, 0 - bits(b))),
    TREADLE_BOTH(td::select(a < b, a, td::abs(b)), a < b ? a : (b < 0 ? 0 - bits(b) : b)),
    TREADLE_BOTH(td::cast<td::Index>(a <= b) - td::cast<td::Index>(a == b), a < b),
    TREADLE_BOTH(td::cast<td::Index>(td::cast<std::int16_t>(a)) + td::cast<std::uint32_t>(b),
                 std::int64_t{static_cast<std::int16_t>(a)} + static_cast<std::uint32_t>(b)),
    {summed_between, [](std::int64_t a, std::int64_t b) {
       const auto end = std::min<std::int64_t>(b, bits(a) + 5);
       return a >= end ? ~Word{0} : a + (bits(end) - a - 1) / 2 * 2;
     }}};
#undef TREADLE_BOTH
// clang-format on

// The constants lie on both sides of each limit that the range analysis has.
TEST_P(Positions, GiveWhatSixtyFourBitsGiveInRandomExpressions) {
  constexpr std::int64_t threads = 8;
  constexpr std::int64_t steps = 40;
  const Numbers edges = {
      0,         1,         -1,        3,          -7,       1000, 1 << 29, -(1 << 29), (1 << 29) + 1,
      INT32_MAX, INT32_MIN, 1LL << 31, UINT32_MAX, INT64_MIN};
  for (int seed = 0; seed < (GetParam() == "interpreter" ? 400 : 6); ++seed) {
    std::mt19937 random(seed);
    const auto any_of = [&](const auto& list) { return list[random() % list.size()]; };
    const std::int64_t argument = any_of(edges);
    Numbers expected;
    const td::Kernel kernel("expressions", [&](const td::Out<std::int64_t>& out, const Position& given) {
      std::vector<Known> known = {{td::global_index(), {0, 1, 2, 3, 4, 5, 6, 7}},
                                  {given, Numbers(threads, argument)},
                                  {td::extent(), Numbers(threads, threads)},
                                  {td::local_index(), {0, 1, 2, 3, 4, 5, 6, 7}}};
      for (std::int64_t step = 0; step < steps; ++step) {
        const std::int64_t constant = any_of(edges);
        const Known a = any_of(known);
        const Known b = random() % 3 == 0 ? Known{constant, Numbers(threads, constant)} : any_of(known);
        const Operation operation = any_of(operations);
        Known& result = known.emplace_back(Known{operation.traced(a.traced, b.traced), {}});
        for (int k = 0; k < threads; ++k)
          result.expected.push_back(static_cast<std::int64_t>(operation.exact(a.expected[k], b.expected[k])));
        out.store(step * threads + td::global_index(), result.traced);
        expected.insert(expected.end(), result.expected.begin(), result.expected.end());
      }
    });
    const td::Buffer<std::int64_t> out(device, steps * threads);
    stream.launch(kernel, threads, out, argument);
    ASSERT_TRUE(support::same_items(stream.download(out), expected)) << "seed " << seed;
  }
}

TEST(Narrowing, LeavesNoWideArithmeticInAStencilOrItsLoop) {
  const td::Kernel kernel("blur", [](const td::Out<float>& out, const td::In<float>& x, const Position& radius) {
    const Position i = td::global_index();
    td::Var<float> sum(0);
    td::for_(i - radius, i + radius + 1, [&](const Position& k) {
      sum += x[td::minimum(td::maximum(k, 0), x.size() - 1)] * td::cast<float>(td::abs(k - i) % 3);
    });
    out.store(i, sum);
  });
  std::size_t wide = 1;
  const auto count_wide = [&](const td::ir::Function& traced, const td::Target& target, const td::Variant& variant) {
    const td::ir::Function lowered = td::lower(traced, target, variant);
    wide = std::ranges::count_if(lowered.nodes, [](const td::ir::Node& node) {
      return td::size_of(node.type) == 8 && node.op != td::ir::Op::Parameter && node.op != td::ir::Op::Bitcast;
    });
  };
  td::Stream stream(td::Device("interpreter", {.on_compile = count_wide}));
  const td::Buffer<float> x = stream.upload(std::vector<float>{1, 2, 4});
  const td::Buffer<float> out(stream.device(), 3);
  stream.launch(kernel, 3, out, x, 1);
  EXPECT_EQ(stream.download(out), (std::vector<float>{3, 5, 6}));
  EXPECT_EQ(wide, 0);
}

std::uint32_t threads_that_count(td::Stream& stream, const td::Kernel& kernel, const td::Count& count) {
  const td::Buffer<std::uint32_t> total = stream.upload(std::vector<std::uint32_t>{0});
  stream.launch(kernel, count, total);
  return stream.download(total)[0];
}

TEST_P(Positions, PastTheCountHaveNoEffectUnlessTheThreadsCooperate) {
  using Total = td::InOut<std::uint32_t>;
  const td::Kernel alone("alone", [](const Total& total) { total.atomic_add(0, 1); });
  EXPECT_EQ(threads_that_count(stream, alone, 4), 4);
  EXPECT_EQ(threads_that_count(stream, alone, td::Grid{3, 5}), 15);
  EXPECT_EQ(threads_that_count(stream, alone, alone.workgroups(2)), 512);
  EXPECT_EQ(threads_that_count(stream, alone, {stream.upload(std::vector<std::uint32_t>{300}), 1000}), 300);
  EXPECT_EQ(threads_that_count(stream, td::Kernel::parse(alone.text()), 4), 4);

  const td::Kernel placed("placed", td::Workgroup::of_shape(4, 4), [](const Total& total) {
    const auto [x, y, z] = td::global_coordinates();
    total.atomic_add(0, td::cast<std::uint32_t>(x + 100 * y));
  });
  EXPECT_EQ(threads_that_count(stream, placed, td::Grid{5, 2}), 2 * 10 + 5 * 100);

  const td::Kernel together("together", [](const Total& total) {
    td::barrier();
    total.atomic_add(0, 1);
  });
  EXPECT_EQ(threads_that_count(stream, together, 4), 256);
}

TEST(VersionOneKernels, KeepTheirUnsignedIndicesAndWholeWorkgroups) {
  const td::Kernel kernel = td::Kernel::parse(R"(tir 1
kernel "wraps"
workgroup threads 8
argument buffer u32
argument scalar index
memory total = buffer u32 argument 0
parameter limit = index argument 0
body {
  %i: index = global_index
  %one: index = constant 1
  %before: index = subtract %i, %one
  %limit: index = parameter limit
  %inside: bool = less %before, %limit
  %counts: u32 = cast %inside
  %zero: index = constant 0
  %old: u32 = atomic_add total, %zero, %counts
}
)");
  td::Stream stream(td::Device("interpreter"));
  for (const td::Kernel& each : {kernel, td::Kernel::parse(kernel.text())}) {
    const td::Buffer<std::uint32_t> total = stream.upload(std::vector<std::uint32_t>{0});
    stream.launch(each, 2, total, td::Param::index(100));
    EXPECT_EQ(stream.download(total)[0], 7);
  }
}

TEST(ArgumentNames, ReachEachDialectAndSurviveSaving) {
  const td::Kernel plain("scale", [](const td::InOut<float>& y, const td::In<float>& x, const td::Value<float>& a) {
    y.store(td::global_index(), a * x[td::global_index()]);
  });
  const td::Kernel kernel = td::Kernel::parse(plain.with_names({"result", "x */ y", "factor"}).text());
  for (const td::Dialect dialect : {td::Dialect::C, td::Dialect::Cuda, td::Dialect::Wgsl}) {
    const std::string source = td::source_of(kernel, dialect);
    for (const char* name : {"arg_result[", "size_result", "arg_factor"})
      EXPECT_NE(source.find(name), std::string::npos) << source;
    EXPECT_EQ(source.find("*/ y"), std::string::npos);
  }
  EXPECT_TRUE(support::throws<td::ArgumentError>("takes 3 arguments", [&] { plain.with_names({"y"}); }));
}

}  // namespace
}  // namespace positions_test
