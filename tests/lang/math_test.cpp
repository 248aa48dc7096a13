#include <cmath>
#include <numbers>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace math_test {
namespace {

DEVICE_SUITE(Maths);

// The remainders are exact, so the reference stays accurate next to its zeros.
long double sinpi_reference(long double x) {
  const long double rest = std::remainder(x, 1.0L);
  if (rest == 0) return std::copysign(0.0L, x);
  return std::sin(std::numbers::pi_v<long double> * rest) * (std::remainder(x, 2.0L) == rest ? 1 : -1);
}

long double cospi_reference(long double x) {
  return std::sin(std::numbers::pi_v<long double> * (0.5L - std::abs(std::remainder(x, 2.0L))));
}

struct Elementary {
  const char* name;
  td::Value<> (*traced)(const td::Value<>&);
  long double (*reference)(long double);
};

constexpr std::array<Elementary, 8> functions = {{
    {"sin", [](const td::Value<>& x) { return td::sin(x); }, [](long double x) { return std::sin(x); }},
    {"cos", [](const td::Value<>& x) { return td::cos(x); }, [](long double x) { return std::cos(x); }},
    {"sinpi", [](const td::Value<>& x) { return td::sinpi(x); }, sinpi_reference},
    {"cospi", [](const td::Value<>& x) { return td::cospi(x); }, cospi_reference},
    {"exp", [](const td::Value<>& x) { return td::exp(x); }, [](long double x) { return std::exp(x); }},
    {"exp2", [](const td::Value<>& x) { return td::exp2(x); }, [](long double x) { return std::exp2(x); }},
    {"log", [](const td::Value<>& x) { return td::log(x); }, [](long double x) { return std::log(x); }},
    {"log2", [](const td::Value<>& x) { return td::log2(x); }, [](long double x) { return std::log2(x); }},
}};

/// For each argument, the result of each function.
template <class T>
std::vector<T> evaluate(td::Stream& stream, const std::vector<T>& arguments) {
  const td::Kernel kernel("elementary", [](const td::In<T>& x, const td::Out<T>& results) {
    const auto i = td::global_index();
    for (unsigned k = 0; k < functions.size(); ++k)
      results.store(i * functions.size() + k, functions.at(k).traced(x[i]));
  });
  const td::Buffer<T> results(stream.device(), arguments.size() * functions.size());
  stream.launch(kernel, arguments.size(), stream.upload(arguments), results);
  return stream.download(results);
}

/// Special values, the places where a method changes or cancels, and random numbers of every size.
template <class T>
std::vector<T> hard_arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> arguments = {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), -Limits::quiet_NaN()};
  const auto add_around = [&](long double exact) {
    const auto x = static_cast<T>(exact);
    for (const T near : {x, std::nextafter(x, T{0}), std::nextafter(x, Limits::infinity())}) {
      arguments.insert(arguments.end(), {near, -near});
    }
  };
  // The last two are the f32 and the f64 that are nearest to a multiple of pi/2.
  for (const long double x : {0.0L, 1e5L, 6144.0L, 0x1.8p26L, 0x1.f37c8ap95L, 0x1.6ac5b262ca1ffp849L}) add_around(x);
  add_around(Limits::max());
  for (int exponent = Limits::min_exponent - Limits::digits - 2; exponent <= Limits::max_exponent; ++exponent) {
    add_around(std::ldexp(1.0L, exponent));
    add_around(exponent * std::numbers::ln2_v<long double>);
    add_around(exponent * 0.5L);
    add_around(exponent);
  }
  for (int k = 1; k < 4200; ++k) add_around(k * std::numbers::pi_v<long double> / 2);

  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  for (const Bits bits : support::random_items<Bits>(10000)) {
    const long double fraction = std::ldexp(static_cast<long double>(bits), -8 * static_cast<int>(sizeof(T)));
    arguments.insert(arguments.end(), {std::bit_cast<T>(bits), std::bit_cast<T>(bits >> (bits % Limits::digits))});
    for (const long double reach : {2.0L, 2.0L * Limits::max_exponent, 0x1p27L}) {
      arguments.push_back(static_cast<T>((2 * fraction - 1) * reach));
    }
  }
  return arguments;
}

/// In units of the last place of `exact`. A wrong NaN, infinity or sign is infinitely far.
template <class T>
double error_in_ulp(T actual, long double exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) == std::isnan(actual) ? 0 : wrong;
  if (std::signbit(exact) != std::signbit(actual)) return wrong;
  if (std::isinf(static_cast<T>(exact)) || exact == 0) return actual == static_cast<T>(exact) ? 0 : wrong;
  const int last_place = std::max(std::ilogb(exact) + 1, Limits::min_exponent) - Limits::digits;
  return static_cast<double>(std::ldexp(std::abs(actual - exact), -last_place));
}

template <class T>
T flushed(T x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(T{0}, x) : x;
}

template <class T>
void expect_four_ulp(td::Stream& stream) {
  const td::DeviceProperties& device = stream.device().properties();
  const bool may_flush = device.target.is_wgsl() && device.kind == td::DeviceKind::Gpu;
  const std::vector<T> arguments = hard_arguments<T>();
  const std::vector<T> results = evaluate(stream, arguments);
  for (std::size_t k = 0; k < functions.size(); ++k) {
    const Elementary& function = functions.at(k);
    std::pair<double, std::size_t> worst;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const T actual = results[i * functions.size() + k];
      const double error = error_in_ulp(actual, function.reference(arguments[i]));
      if (may_flush && error > 4 && actual == flushed(static_cast<T>(function.reference(flushed(arguments[i])))))
        continue;
      worst = std::max(worst, {error, i});
    }
    testing::Test::RecordProperty(function.name, std::to_string(worst.first));
    EXPECT_LE(worst.first, 4) << function.name << std::hexfloat << "(" << arguments[worst.second] << ") gave "
                              << results[worst.second * functions.size() + k];
  }
}

TEST_P(Maths, F32IsWithinFourUlpEverywhere) { expect_four_ulp<float>(stream); }

TEST_P(Maths, F64IsWithinFourUlpEverywhere) {
  if (target.has_f64) return expect_four_ulp<double>(stream);
  EXPECT_TRUE(support::throws<td::UnsupportedError>("f64", [&] { evaluate<double>(stream, {1}); }));
}

TEST_P(Maths, EveryF16IsWithinOneUlp) {
  std::vector<td::Half> arguments(1 << 16);
  for (std::size_t bits = 0; bits < arguments.size(); ++bits) arguments[bits].bits = bits;
  const std::vector<td::Half> results = evaluate(stream, arguments);
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Elementary& function = functions.at(k % functions.size());
    const auto x = static_cast<float>(arguments[k / functions.size()]);
    const td::Half nearest(static_cast<double>(function.reference(x)));
    const bool both_nan = std::isnan(static_cast<float>(nearest)) && std::isnan(static_cast<float>(results[k]));
    ASSERT_TRUE(both_nan || std::abs(results[k].bits - nearest.bits) <= 1) << function.name << "(" << x << ")";
  }
}

TEST_P(Maths, IsExactWhereTheResultIsSimple) {
  std::vector<float> halves;
  std::vector<float> powers;
  for (int n = -126; n < 128; ++n) {
    halves.push_back(static_cast<float>(n) / 2);
    powers.push_back(std::ldexp(1.0F, n));
  }
  const auto expect_exact = [&](std::string_view name, const std::vector<float>& arguments) {
    const std::size_t k = std::ranges::find(functions, name, &Elementary::name) - functions.begin();
    const std::vector<float> results = evaluate(stream, arguments);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      EXPECT_EQ(results[i * functions.size() + k], static_cast<float>(functions.at(k).reference(arguments[i]))) << name;
    }
  };
  expect_exact("sinpi", halves);
  expect_exact("cospi", halves);
  expect_exact("log2", powers);
  expect_exact("exp2", {-126, -1, 0, 1, 10, 127});
  expect_exact("exp", {0});
  expect_exact("log", {1});
}

TEST(MathsErrors, AnIntegerArgumentIsRefused) {
  EXPECT_TRUE(support::throws<td::KernelError>("sin: is not defined for u32",
                                               [] { td::Kernel("integer_sine", [] { td::sin(td::local_index()); }); }));
}

}  // namespace
}  // namespace math_test
