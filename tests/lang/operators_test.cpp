#include "lang/numbers.hpp"
#include "support/checks.hpp"

namespace operators_test {
namespace {

using enum td::DType;
using numbers::Exact;
using numbers::Wide;
using V = const td::Value<>&;

DEVICE_SUITE(Operators);

template <class Host>
struct Operator {
  const char* name;
  td::Value<> (*traced)(V, V);
  Host (*expected)(Host, Host, unsigned width);
};

#define ROW(traced, expected)                                                \
  {#traced, [](V a, [[maybe_unused]] V b) -> td::Value<> { return traced; }, \
   [](Host a, [[maybe_unused]] Host b, [[maybe_unused]] unsigned width) { return static_cast<Host>(expected); }}
#define AS_IN_CPP(expression) ROW(expression, expression)
#define COMPARISONS \
  AS_IN_CPP(a == b), AS_IN_CPP(a != b), AS_IN_CPP(a < b), AS_IN_CPP(a <= b), AS_IN_CPP(a > b), AS_IN_CPP(a >= b)

std::uint64_t own_bits(Wide a, unsigned width) { return static_cast<std::uint64_t>(a) & (~0ULL >> (64 - width)); }

Wide product(Wide a, Wide b) {
  Wide low_128 = 0;
  __builtin_mul_overflow(a, b, &low_128);
  return low_128;
}

// The expected value is exact, and is wrapped afterwards.
std::vector<Operator<Wide>> integer_operators() {
  using Host = Wide;
  return {AS_IN_CPP(a + b),
          AS_IN_CPP(a - b),
          AS_IN_CPP(a & b),
          AS_IN_CPP(a | b),
          AS_IN_CPP(a ^ b),
          AS_IN_CPP(-a),
          AS_IN_CPP(~a),
          COMPARISONS,
          ROW(a * b, product(a, b)),
          ROW(a / b, b == 0 ? 0 : a / b),
          ROW(a % b, b == 0 ? 0 : a % b),
          ROW(a << b, a << (b & (width - 1))),
          ROW(a >> b, a >> (b & (width - 1))),
          ROW(td::multiply_high(a, b), product(a, b) >> width),
          ROW(td::minimum(a, b), std::min(a, b)),
          ROW(td::maximum(a, b), std::max(a, b)),
          ROW(td::abs(a), a < 0 ? -a : a),
          ROW(td::opaque(a), a),
          ROW(td::popcount(a), std::popcount(own_bits(a, width))),
          ROW(td::leading_zeros(a), width - std::bit_width(own_bits(a, width))),
          ROW(td::trailing_zeros(a), a == 0 ? width : std::countr_zero(own_bits(a, width))),
          ROW(td::select(!(a < b), a, ~b), a < b ? ~b : a)};
}

double least(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

// A double has over twice the bits of the narrower floats, so rounding its result to them is as good as rounding once.
std::vector<Operator<double>> float_operators() {
  using Host = double;
  using std::abs, std::ceil, std::floor, std::isfinite, std::isinf, std::isnan, std::rint, std::sqrt, std::trunc;
  return {AS_IN_CPP(a + b),
          AS_IN_CPP(a - b),
          AS_IN_CPP(a * b),
          AS_IN_CPP(a / b),
          AS_IN_CPP(-a),
          COMPARISONS,
          AS_IN_CPP(!(a < b)),
          AS_IN_CPP(abs(a)),
          AS_IN_CPP(sqrt(a)),
          AS_IN_CPP(floor(a)),
          AS_IN_CPP(ceil(a)),
          AS_IN_CPP(trunc(a)),
          AS_IN_CPP(rint(a)),
          AS_IN_CPP(isnan(a)),
          AS_IN_CPP(isinf(a)),
          AS_IN_CPP(isfinite(a)),
          ROW(td::minimum(a, b), least(a, b)),
          ROW(td::maximum(a, b), -least(-a, -b)),
          ROW(td::opaque(a), a),
          ROW(td::multiply_add(td::opaque(a), -1, b), b - a),
          ROW(td::select(a > 0, a, b), a > 0 ? a : b)};
}

#undef COMPARISONS
#undef AS_IN_CPP
#undef ROW

using Agree = std::function<bool(std::string_view name, Exact a, Exact b, Exact actual, Exact expected)>;

/// Applies each operator to every pair of edge values. Given `constants`, the right operand is instead the left one and
/// then each of those, which is what the compiler and the drivers look for when they simplify.
template <class Host>
void expect_operators(td::Stream& stream, td::DType type, const std::vector<Operator<Host>>& operators,
                      const std::vector<Exact>& constants, const Agree& agree) {
  const auto columns = numbers::all_pairs(numbers::edge_values(type));
  std::vector<td::DType> types;
  const auto results = numbers::evaluate(stream, type, columns, [&](V a, V b) {
    td::Tuple rights = {constants.empty() ? b : a};
    for (const Exact constant : constants) rights.emplace_back(numbers::scalar_of(constant, type));
    td::Tuple values;
    for (const auto& op : operators) {
      for (V right : rights) values.push_back(op.traced(a, right));
    }
    types = td::types_of(values);
    return values;
  });
  for (std::size_t k = 0; k < types.size(); ++k) {
    const auto& op = operators[k / (constants.size() + 1)];
    const std::size_t right = k % (constants.size() + 1);
    for (std::size_t row = 0; row < results.size(); ++row) {
      const Exact a = columns[0][row];
      const Exact b = right == 0 ? columns[constants.empty() ? 1 : 0][row] : constants[right - 1];
      const Host exact = op.expected(static_cast<Host>(a), static_cast<Host>(b), td::bits_of(type));
      const Exact expected = td::is_float(types[k]) ? numbers::rounded(static_cast<Exact>(exact), types[k])
                                                    : numbers::wrapped(static_cast<Wide>(exact), types[k]);
      if (agree(op.name, a, b, results[row][k], expected)) continue;
      ADD_FAILURE() << td::name_of(type) << " " << op.name << " of " << a << " and " << b << " is " << results[row][k]
                    << ", not " << expected << (constants.empty() ? "" : ", with b known while tracing");
      break;
    }
  }
}

void expect_integers(td::Stream& stream, td::DType type, const std::vector<Exact>& constants = {}) {
  expect_operators(stream, type, integer_operators(), constants,
                   [](std::string_view, Exact, Exact, Exact actual, Exact expected) { return actual == expected; });
}

void expect_floats(td::Stream& stream, td::DType type, const std::vector<Exact>& constants = {}) {
  const bool is_inexact = stream.device().properties().target.quirks.approximates_division;
  const auto agree = [&](std::string_view name, Exact a, Exact b, Exact actual, Exact expected) {
    if (numbers::identical(actual, expected)) return true;
    if (!is_inexact) return false;
    for (const Exact value : {a, b, expected}) {
      if (numbers::may_flush(stream.device(), value, type)) return true;
    }
    if (name == "-a" || name == "abs(a)" || name == "td::minimum(a, b)" || name == "td::maximum(a, b)") return false;
    // WebGPU leaves the sign of a computed zero open, and allows a few ULP in these two.
    if (name != "a / b" && name != "sqrt(a)") return actual == expected;
    const Exact size = std::abs(expected);
    const Exact slack = type == F16 ? std::max(size, 0x1p-14L) * 0x1p-10
                                    : std::ldexp(size, std::map{std::pair(BF16, -7), {F32, -21}, {F64, -50}}.at(type));
    return std::isfinite(expected) && std::abs(actual - expected) <= slack;
  };
  expect_operators(stream, type, float_operators(), constants, agree);
}

TEST_P(Operators, GiveTheDefinedResultsOnIntegers) {
  for (const td::DType type : {I8, U8, I16, U16, I32, U32, I64, U64}) expect_integers(stream, type);
}

TEST_P(Operators, GiveTheSameOnIntegerConstants) {
  expect_integers(stream, U8, {0, 8, 255});
  expect_integers(stream, I32, {0, 1, -1, 768});
  expect_integers(stream, U32, {0, 1, 32, 0xffffffff});
  expect_integers(stream, I64, {-0x1p63L});
}

TEST_P(Operators, FollowIeeeOnFloats) {
  expect_floats(stream, F16);
  expect_floats(stream, BF16);
  expect_floats(stream, F32);
  if (target.has_f64) return expect_floats(stream, F64);
  EXPECT_TRUE(support::throws<td::UnsupportedError>("f64 (at ", [&] { expect_floats(stream, F64); }));
}

TEST_P(Operators, FollowIeeeOnFloatConstants) {
  expect_floats(stream, F32, {0, -0.0, 1, INFINITY, NAN});
  if (target.has_f64) expect_floats(stream, F64, {0, -INFINITY, NAN});
}

TEST_P(Operators, KeepTheSignOfAbsoluteMinAndDivideByTheLargestFloat) {
  const td::Kernel kernel("edges", {1},
                          [](const td::Out<std::int32_t>& out, const td::Value<std::int32_t>& x,
                             const td::Value<float>& y, const td::Value<float>& z) {
                            out.store(0, td::abs(x) % 5);
                            out.store(1, td::select(x < 0, 0 - x, x) % 7);
                            out.store(2, td::cast<std::int32_t>(td::rint(y / z * 100)));
                          });
  const td::Buffer<std::int32_t> out(device, 3);
  stream.launch(kernel, 1, out, INT32_MIN, 1.5e38F, 3e38F);
  EXPECT_EQ(stream.download(out), (std::vector{INT32_MIN % 5, INT32_MIN % 7, 50}));
}

TEST_P(Operators, ANegativeIndexIsOutOfRangeAfterASignedTest) {
  const td::Kernel kernel("signed", {1}, [](const td::InOut<std::int32_t>& items, const td::Value<std::int32_t>& at) {
    const td::Value<std::int32_t> size = td::cast<std::int32_t>(items.size());
    td::if_(at < size, [&] { items.store(0, items.clipped()[at]); });
    td::Var<std::int32_t> sum(0);
    td::for_(at, size, [&](const td::Value<>& k) { sum += items.clipped()[k]; });
    items.store(1, sum);
  });
  const td::Buffer<std::int32_t> items = stream.upload(std::vector{100, 1, 2, 3}).slice(1);
  stream.launch(kernel, 1, items, -1);
  EXPECT_EQ(stream.download(items), (std::vector{0, 5, 3}));
}

TEST_P(Operators, WorkOnBools) {
  const auto results = numbers::evaluate(stream, Bool, numbers::all_pairs({0, 1}), [](V a, V b) {
    return td::Tuple{a && b, a || b, a ^ b, !a, a == b, a != b, td::select(a, b, true)};
  });
  const std::vector<std::vector<Exact>> table = {
      {0, 0, 0, 1, 1, 0, 1}, {0, 1, 1, 1, 0, 1, 1}, {0, 1, 1, 0, 0, 1, 0}, {1, 1, 0, 0, 1, 0, 1}};
  EXPECT_EQ(results, table);
}

TEST_P(Operators, ANaNOfAllOnesMayBeAConstant) {
  const auto results = numbers::evaluate(stream, F32, {{1, -1}}, [](V x) {
    return td::Tuple{td::isnan(td::select(x < 0, td::bitcast<float>(td::Value<std::uint32_t>(~0U)), x))};
  });
  EXPECT_EQ(results, (std::vector<std::vector<Exact>>{{0}, {1}}));
}

TEST_P(Operators, DivideByAZeroThatOnlyTheDriverCanSee) {
  for (const td::DType type : {F32, target.has_f64 ? F64 : F32}) {
    const auto results = numbers::evaluate(stream, I32, {{-7, 0, 7}}, [&](V a) {
      const td::Value<> x = td::cast(a, type);
      const td::Value<> zero = td::cast(a - a, type);
      return td::Tuple{td::isinf(x / zero), td::isnan(zero / x)};
    });
    EXPECT_EQ(results, (std::vector<std::vector<Exact>>{{1, 0}, {0, 1}, {1, 0}}));
  }
}

TEST_P(Operators, AnExtendedIntegerKeepsItsSignAgainstAConstant) {
  const auto results = numbers::evaluate(stream, I32, {{-7, 7}}, [](V a) {
    const td::Value<> wide = td::cast(a, I64);
    return td::Tuple{wide <= 1, wide % 2};
  });
  EXPECT_EQ(results, (std::vector<std::vector<Exact>>{{1, -1}, {0, 1}}));
}

TEST_P(Operators, AShiftedLongIntegerIsReversedWhole) {
  const auto results = numbers::evaluate(
      stream, U64, {{1, 0x1p30}}, [](V a) { return td::Tuple{td::reverse_bits(a + a), td::reverse_bits(a << 3)}; });
  EXPECT_EQ(results, (std::vector<std::vector<Exact>>{{0x1p62, 0x1p60}, {0x1p32, 0x1p30}}));
}

Exact converted(Exact value, td::DType from, td::DType to) {
  if (to == Bool) return value != 0 ? 1 : 0;
  if (td::is_float(to)) return numbers::rounded(value, to);
  if (!td::is_float(from)) return numbers::wrapped(static_cast<Wide>(value), to);
  const Exact range = std::ldexp(1.0L, static_cast<int>(td::bits_of(to)));
  const Exact lowest = td::is_signed(to) ? -range / 2 : 0;
  return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowest, lowest + range - 1) + 0;
}

TEST_P(Operators, CastsWrapRoundAndSaturateBetweenAllTypes) {
  std::vector<td::DType> types = {Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32};
  if (target.has_f64) types.push_back(F64);
  for (const td::DType from : types) {
    const std::vector<Exact> values = numbers::edge_values(from);
    const auto results = numbers::evaluate(stream, from, {values}, [&](V value) {
      td::Tuple casts;
      for (const td::DType to : types) casts.push_back(td::cast(value, to));
      return casts;
    });
    for (std::size_t k = 0; k < values.size() * types.size(); ++k) {
      const Exact value = values[k / types.size()];
      const td::DType to = types[k % types.size()];
      const Exact actual = results[k / types.size()][k % types.size()];
      const Exact expected = converted(value, from, to);
      EXPECT_TRUE(numbers::identical(actual, expected) || numbers::may_flush(device, value, from) ||
                  numbers::may_flush(device, expected, to))
          << td::name_of(from) << " " << value << " as " << td::name_of(to) << " is " << actual << ", not " << expected;
    }
  }
}

TEST_P(Operators, BitcastsAndPackingKeepTheBits) {
  const auto results = numbers::evaluate(stream, U32, {{0xc0003c80}, {0x7fffffff}}, [](V low, V high) {
    const td::Tuple bytes = td::unpack_words({low}, I8, 4);
    return td::Tuple{td::bitcast<std::int32_t>(low),
                     td::isnan(td::bitcast<float>(high)),
                     bytes[0],
                     td::unpack_words({low}, F16, 2)[1],
                     td::unpack_words({low, high}, I64, 1)[0],
                     td::pack_words({bytes[3], bytes[2], bytes[1], bytes[0]})[0],
                     td::ceil_div(low, 0x40000000)};
  });
  EXPECT_EQ(results[0], (std::vector<Exact>{-0x3fffc380, 1, -128, -2, 0x7fffffffc0003c80, 0x803c00c0, 4}));
}

TEST(Half, HasTheBitsOfBinary16) {
  for (const auto& [value, bits] :
       {std::pair(1.0, 0x3c00), {-2, 0xc000}, {65504, 0x7bff}, {0x1p-24, 1}, {INFINITY, 0x7c00}}) {
    EXPECT_EQ(td::Half(value).bits, bits);
    EXPECT_EQ(static_cast<float>(td::Half(value)), value);
  }
}

}  // namespace
}  // namespace operators_test
