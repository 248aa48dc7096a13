#include <algorithm>

#include "maths/arguments.hpp"
#include "support/checks.hpp"

namespace accuracy_test {
namespace {

using namespace functions;

DEVICE_SUITE(Maths);

template <class T>
double error_of(const Function& function, T actual, T x, T y) {
  const Exact exact = function.reference(x, y);
  // lgamma has zeros between its negative poles, and there its error is measured against 1.
  if (x < 0 && std::abs(exact) < 1 && function.name == std::string_view("lgamma") && !std::isnan(actual)) {
    return static_cast<double>(std::abs(actual - exact) / ulp::unit<T>(1));
  }
  return ulp::error(actual, function.bound == 0 ? static_cast<T>(exact) : exact);
}

/// Whether the result is right once a subnormal argument or result is taken for 0.
template <class T>
bool is_flushed_result(const Function& function, T actual, T x, T y) {
  const T nearest = static_cast<T>(function.reference(x, y));
  const T beside = std::nextafter(nearest, T{0});
  return ulp::error(actual, ulp::flushed(beside)) == 0 ||
         error_of(function, actual, ulp::flushed(x), ulp::flushed(y)) <= function.bound;
}

template <class T>
void expect_within_bounds(td::Stream& stream, const Family& family, const Arguments<T>& arguments) {
  const std::vector<T> results = evaluate(stream, family, arguments);
  const bool may_flush = ulp::may_flush(stream.device());
  for (std::size_t k = 0; k < family.size(); ++k) {
    const Function& function = family[k];
    std::pair<double, std::size_t> worst;
    for (std::size_t i = 0; i < arguments.x.size(); ++i) {
      const T actual = results[i * family.size() + k];
      const double error = error_of(function, actual, arguments.x[i], arguments.y[i]);
      if (error <= worst.first) continue;
      const bool excusable = may_flush && function.bound != 0 && (error > function.bound || actual == 0);
      if (!excusable || !is_flushed_result(function, actual, arguments.x[i], arguments.y[i])) worst = {error, i};
    }
    testing::Test::RecordProperty(function.name, std::to_string(worst.first));
    EXPECT_LE(worst.first, function.bound)
        << function.name << std::hexfloat << "(" << arguments.x[worst.second] << ", " << arguments.y[worst.second]
        << ") gave " << results[worst.second * family.size() + k];
  }
}

template <class T>
void expect_all_within_bounds(td::Stream& stream) {
  const Arguments<T> singles = single_arguments<T>();
  for (const Family& family : {circular(), exponential(), special()}) expect_within_bounds(stream, family, singles);
  expect_within_bounds(stream, binary(), paired_arguments<T>());
}

TEST_P(Maths, F32IsWithinItsBoundEverywhere) { expect_all_within_bounds<float>(stream); }

TEST_P(Maths, F64IsWithinItsBoundEverywhere) {
  if (target.has_f64) return expect_all_within_bounds<double>(stream);
  EXPECT_TRUE(support::throws<td::UnsupportedError>("f64", [&] { evaluate<double>(stream, circular(), {{1}, {1}}); }));
}

TEST_P(Maths, StrictTracingKeepsItsRangeReductions) {
  const auto strict = [](const td::Value<>& x, const td::Value<>&) {
    td::Value<> result;
    td::strictly([&] { result = td::exp(x); });
    return result;
  };
  const Family family = {{"strict_exp", strict, [](Exact x, Exact) { return std::exp(x); }, 4}};
  expect_within_bounds<float>(stream, family, {{0.3F, -7.7F, 50}, {0, 0, 0}});
}

TEST_P(Maths, EveryF16IsWithinOneUlp) {
  Arguments<td::Half> arguments;
  for (unsigned bits = 0; bits < 1 << 16; ++bits) {
    arguments.x.push_back(std::bit_cast<td::Half>(static_cast<std::uint16_t>(bits)));
    arguments.y.push_back(std::bit_cast<td::Half>(static_cast<std::uint16_t>(bits * 40503)));
  }
  for (const Family& family : {circular(), exponential(), special(), binary()}) {
    const std::vector<td::Half> results = evaluate(stream, family, arguments);
    for (std::size_t k = 0; k < results.size(); ++k) {
      const Function& function = family[k % family.size()];
      const auto x = static_cast<float>(arguments.x[k / family.size()]);
      const auto y = static_cast<float>(arguments.y[k / family.size()]);
      const td::Half nearest(static_cast<double>(function.reference(x, y)));
      const bool both_nan = std::isnan(static_cast<float>(nearest)) && std::isnan(static_cast<float>(results[k]));
      ASSERT_TRUE(both_nan || std::abs(results[k].bits - nearest.bits) <= (function.bound == 0 ? 0 : 1))
          << function.name << "(" << x << ", " << y << ") gave " << static_cast<float>(results[k]);
    }
  }
}

void expect_nearest(td::Stream& stream, const Family& family, std::string_view name,
                    const Arguments<float>& arguments) {
  const std::size_t k = std::ranges::find(family, name, &Function::name) - family.begin();
  const std::vector<float> results = evaluate(stream, family, arguments);
  for (std::size_t i = 0; i < arguments.x.size(); ++i) {
    EXPECT_EQ(results[i * family.size() + k], static_cast<float>(family[k].reference(arguments.x[i], arguments.y[i])))
        << name << "(" << arguments.x[i] << ", " << arguments.y[i] << ")";
  }
}

/// What `term` gives from `first` to `last`.
Arguments<float> sequence(int first, int last, Exact (*term)(int)) {
  Arguments<float> arguments;
  for (int n = first; n <= last; ++n) arguments.add(term(n), 0);
  return arguments;
}

TEST_P(Maths, IsExactWhereTheResultIsSimple) {
  const Arguments<float> halves = sequence(-126, 127, [](int n) { return n / 2.0L; });
  expect_nearest(stream, circular(), "sinpi", halves);
  expect_nearest(stream, circular(), "cospi", halves);
  expect_nearest(stream, exponential(), "exp2", sequence(-126, 127, [](int n) -> Exact { return n; }));
  expect_nearest(stream, exponential(), "log2", sequence(-126, 127, [](int n) { return std::ldexp(1.0L, n); }));
  expect_nearest(stream, exponential(), "log10", sequence(0, 10, [](int n) { return std::pow(10.0L, n); }));
  expect_nearest(stream, exponential(), "cbrt", sequence(-255, 255, [](int n) -> Exact { return n * n * n; }));
  expect_nearest(stream, exponential(), "exp", {{0}, {0}});
  expect_nearest(stream, exponential(), "tanh", {{1000}, {0}});
  expect_nearest(stream, exponential(), "log1p", {{1e-8F}, {0}});
  expect_nearest(stream, special(), "gamma", sequence(1, 14, [](int n) -> Exact { return n; }));
  expect_nearest(stream, binary(), "hypot", {{3, 5, 20}, {4, 12, 21}});

  Arguments<float> powers;
  for (int base = -4096; base <= 4096; ++base) {
    for (int power = 0; power <= 24 && std::pow(std::abs(base), power) <= 0x1p24; ++power) powers.add(base, power);
  }
  expect_nearest(stream, binary(), "pow", powers);
}

template <class T>
void expect_neighbours(td::Stream& stream) {
  const Family next = {{"nextafter", [](const td::Value<>& x, const td::Value<>& y) { return td::nextafter(x, y); },
                        [](Exact x, Exact y) -> Exact { return std::nextafter(static_cast<T>(x), static_cast<T>(y)); },
                        0}};
  expect_within_bounds(stream, next, paired_arguments<T>());
}

TEST_P(Maths, NextafterStepsInTheOperandsOwnType) {
  expect_neighbours<float>(stream);
  if (target.has_f64) expect_neighbours<double>(stream);
  const Family up = {{"up", [](const td::Value<>& x, const td::Value<>&) { return td::nextafter(x, 2); }, nullptr, 0}};
  EXPECT_EQ(static_cast<float>(evaluate<td::Half>(stream, up, {{td::Half(1)}, {td::Half(0)}})[0]), 1 + 0x1p-10F);
}

TEST_P(Maths, FastFormsAreNearOnModerateArguments) {
#define FAST(name, exact, ...)                                                                \
  Function{#name,                                                                             \
           []([[maybe_unused]] const td::Value<>& x, [[maybe_unused]] const td::Value<>& y) { \
             return td::fast::name(__VA_ARGS__);                                              \
           },                                                                                 \
           []([[maybe_unused]] Exact x, [[maybe_unused]] Exact y) { return exact; }, 4}
  const Family fast = {FAST(sin, std::sin(x), x),
                       FAST(cos, std::cos(x), x),
                       FAST(exp, std::exp(x), x),
                       FAST(exp2, std::exp2(x), x),
                       FAST(log, std::log(x), x),
                       FAST(log2, std::log2(x), x),
                       FAST(tanh, std::tanh(30 * y * y * y), 30 * y * y * y),
                       FAST(rsqrt, 1 / std::sqrt(x), x),
                       FAST(pow, std::pow(x, y), x, y),
                       FAST(divide, y / x, y, x)};
#undef FAST
  Arguments<float> arguments;
  Draws<float> draws;
  // Sixteenths keep the argument of tanh exact.
  for (int k = 0; k < 4000; ++k) arguments.add(1.6 + 1.5 * draws.uniform(), std::round(64 * draws.uniform()) / 16);
  if (!target.instructions.approximations) expect_within_bounds(stream, fast, arguments);

  const std::vector<float> results = evaluate(stream, fast, arguments);
  for (std::size_t k = 0; k < fast.size(); ++k) {
    Exact worst = 0;
    for (std::size_t i = 0; i < arguments.x.size(); ++i) {
      const Exact exact = fast[k].reference(arguments.x[i], arguments.y[i]);
      const Exact error = std::abs(results[i * fast.size() + k] - exact) / std::max(std::abs(exact), 1.0L);
      // WGSL allows its sine this much.
      ASSERT_LE(error, 0x1p-11) << fast[k].name << "(" << arguments.x[i] << ", " << arguments.y[i] << ")";
      worst = std::max(worst, error);
    }
    RecordProperty(std::string("millionths_") + fast[k].name, std::to_string(1e6 * worst));
  }
}

TEST_P(Maths, FastFormsTakeOtherFloatsToo) {
  const Family family = {{"fast_exp", [](const td::Value<>& x, const td::Value<>&) { return td::fast::exp(x); },
                          [](Exact x, Exact) { return std::exp(x); }, 4}};
  const td::Half one(1);
  EXPECT_EQ(evaluate<td::Half>(stream, family, {{one}, {one}})[0].bits, td::Half(std::numbers::e).bits);
  if (target.has_f64) expect_within_bounds<double>(stream, family, {{1, -300}, {0, 0}});
}

TEST(MathsErrors, AnArgumentOfTheWrongTypeIsRefused) {
  const auto refuses = [](const char* message, const td::Body& body) {
    return support::throws<td::KernelError>(message, [&] { td::Kernel("mistyped", [&] { body(); }); });
  };
  EXPECT_TRUE(refuses("sin: is not defined for u32", [] { td::sin(td::local_index()); }));
  EXPECT_TRUE(refuses("pow: is not defined for u32", [] { td::pow(2, td::local_index()); }));
  EXPECT_TRUE(refuses("fast_exp: is not defined for u32", [] { td::fast::exp(td::local_index()); }));
  EXPECT_TRUE(refuses("expected f32 but got f64", [] { td::hypot(td::Value<float>(1), td::Value<double>(1)); }));
  EXPECT_TRUE(refuses("ldexp: the exponent is f64", [] { td::ldexp(td::Value<float>(1), 0.5); }));
  EXPECT_TRUE(refuses("gcd: is not defined for f32", [] { td::gcd(td::Value<float>(1), 2); }));
  EXPECT_TRUE(refuses("exp: is not defined for i32", [] { td::exp(td::Complex<int>{1, 2}); }));
}

}  // namespace
}  // namespace accuracy_test
