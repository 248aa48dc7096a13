#include <algorithm>
#include <complex>

#include "maths/arguments.hpp"

namespace complex_test {
namespace {

using Z = std::complex<ulp::Exact>;
using Traced = td::Complex<>;

DEVICE_SUITE(Complexes);

struct Function {
  const char* name;
  Traced (*traced)(const Traced&, const Traced&);
  Z (*reference)(const Z&, const Z&);
};

Traced on_real_axis(const td::Value<>& x) { return {x, td::cast(0, x.type())}; }
Z on_real_axis(ulp::Exact x) { return x; }

// One expression serves both, through argument-dependent lookup.
#define ROW(name, expression)                                                           \
  Function {                                                                            \
    name, [](const Traced& a, [[maybe_unused]] const Traced& b) { return expression; }, \
        [](const Z& a, [[maybe_unused]] const Z& b) { return expression; }              \
  }
constexpr std::array table = {ROW("add", a + b),
                              ROW("subtract", -a - conj(b)),
                              ROW("multiply", a* b),
                              ROW("divide", a / b),
                              ROW("abs", on_real_axis(abs(a))),
                              ROW("arg", on_real_axis(arg(a))),
                              ROW("norm", on_real_axis(norm(a))),
                              ROW("exp", exp(a)),
                              ROW("log", log(a)),
                              ROW("sqrt", sqrt(a)),
                              ROW("sin", sin(a)),
                              ROW("cos", cos(a)),
                              ROW("tan", tan(a)),
                              ROW("sinh", sinh(a)),
                              ROW("cosh", cosh(a)),
                              ROW("tanh", tanh(a)),
                              ROW("pow", pow(a, b)),
                              ROW("cube", pow(a, 3))};
#undef ROW

/// Each function's result for each pair.
template <class T>
std::vector<Z> evaluate(td::Stream& stream, const std::vector<std::array<T, 4>>& pairs) {
  const td::Kernel kernel("complexes", [](const td::In<T>& in, const td::Out<T>& out) {
    const auto i = td::global_index();
    const td::Complex<T> a = {in[4 * i], in[4 * i + 1]};
    const td::Complex<T> b = {in[4 * i + 2], in[4 * i + 3]};
    for (unsigned k = 0; k < table.size(); ++k) {
      const td::Complex<T> result = table.at(k).traced(a, b);
      out.store((i * table.size() + k) * 2, result.real);
      out.store((i * table.size() + k) * 2 + 1, result.imag);
    }
  });
  std::vector<T> parts;
  for (const auto& pair : pairs) parts.insert(parts.end(), pair.begin(), pair.end());
  const td::Buffer<T> out(stream.device(), 2 * pairs.size() * table.size());
  stream.launch(kernel, pairs.size(), stream.upload(parts), out);
  parts = stream.download(out);
  std::vector<Z> results;
  for (std::size_t k = 0; k < parts.size(); k += 2) results.emplace_back(parts[k], parts[k + 1]);
  return results;
}

template <class T>
std::vector<std::array<T, 4>> random_pairs() {
  functions::Draws<T> draws;
  std::vector<std::array<T, 4>> pairs;
  constexpr int exponents = std::numeric_limits<T>::max_exponent;
  for (int round = 0; round < 2000; ++round) {
    const auto part = [&](ulp::Exact reach) { return static_cast<T>(reach * draws.uniform()); };
    const ulp::Exact any = std::exp2(exponents * (0.1L + 0.9L * draws.uniform()));
    for (const ulp::Exact reach : {1.5L, 8.0L, 0.72L * exponents, any}) {
      pairs.push_back({part(reach), part(reach), part(reach), part(reach)});
    }
    pairs.push_back({part(30), part(draws.small()), part(2), part(2)});
    pairs.push_back({static_cast<T>(1 + draws.small()), part(draws.small()), part(2), part(2)});
  }
  return pairs;
}

/// The size of the error, in last places of the size of the result. pow's grows with b log a, and so does its unit.
template <class T>
double error_of(const Function& function, const Z& actual, const Z& a, const Z& b) {
  const Z exact = function.reference(a, b);
  const ulp::Exact size = std::abs(exact);
  const std::string_view name = function.name;
  const ulp::Exact growth = name == "pow" ? 1 + std::abs(b) * std::abs(std::log(a)) : 1;
  using Limits = std::numeric_limits<T>;
  if (!(size < Limits::max() / 2 && size > Limits::min() / Limits::epsilon()) || growth > 1000) return 0;
  const auto error = static_cast<double>(std::abs(actual - exact) / ulp::unit<T>(size) / growth);
  return std::isnan(error) ? ulp::wrong : error;
}

template <class T>
void expect_accurate(td::Stream& stream) {
  const std::vector<std::array<T, 4>> pairs = random_pairs<T>();
  const std::vector<Z> results = evaluate(stream, pairs);
  for (std::size_t k = 0; k < table.size(); ++k) {
    std::pair<double, std::array<T, 4>> worst;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto& [ar, ai, br, bi] = pairs[i];
      worst = std::max(worst, {error_of<T>(table.at(k), results[i * table.size() + k], {ar, ai}, {br, bi}), pairs[i]});
    }
    testing::Test::RecordProperty(table.at(k).name, std::to_string(worst.first));
    EXPECT_LE(worst.first, 10) << table.at(k).name << " of " << testing::PrintToString(worst.second);
  }
}

TEST_P(Complexes, F32AgreesWithTheStandardLibrary) { expect_accurate<float>(stream); }

TEST_P(Complexes, F64AgreesWithTheStandardLibrary) {
  if (target.has_f64) return expect_accurate<double>(stream);
  EXPECT_THROW(evaluate<double>(stream, {{1, 2, 3, 4}}), td::UnsupportedError);
}

TEST_P(Complexes, SpecialValuesAndCutsFollowC) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  constexpr float pi = std::numbers::pi_v<float>;
  const auto expect = [&](std::string_view name, std::array<float, 4> pair, Z expected) {
    const auto k = std::ranges::find(table, name, &Function::name) - table.begin();
    EXPECT_EQ(evaluate<float>(stream, {pair})[k], expected) << name << " of " << testing::PrintToString(pair);
  };
  expect("divide", {0x1p127, 0x1p127, 0x1p127, -0x1p127}, {0, 1});
  expect("divide", {0x1p-140, 0, 0, 0x1p-141}, {0, -2});
  expect("divide", {1, -1, 0, 0}, {inf, -inf});
  expect("divide", {1, 1, inf, 1}, 0);
  expect("sqrt", {-4, 0}, {0, 2});
  expect("sqrt", {-4, -0.0F}, {0, -2});
  expect("sqrt", {0, 0}, 0);
  expect("sqrt", {-inf, 1}, {0, inf});
  expect("sqrt", {NAN, inf}, {inf, inf});
  expect("log", {-1, -0.0F}, {0, -pi});
  expect("log", {0, 0}, -inf);
  expect("log", {-inf, 1}, {inf, pi});
  expect("exp", {inf, 0}, inf);
  expect("exp", {-inf, inf}, 0);
  expect("cosh", {1000, 0}, inf);
  expect("sin", {0, 1000}, {0, inf});
  expect("tanh", {-1000, 1}, -1);
  expect("tan", {1, inf}, {0, 1});
  expect("pow", {0, 0, 0, 0}, 1);
  expect("pow", {0, 0, 2, 1}, 0);
  expect("cube", {1, 2}, {-11, -2});
}

TEST_P(Complexes, MixWithRealValuesAndLiterals) {
  using namespace std::complex_literals;
  const td::Kernel kernel("mixed", [](const td::Out<float>& out, const td::Value<float>& two) {
    const td::Complex<float> z = {two + 1, 4};
    const td::Var<float> variable(two);
    const std::vector<td::Complex<float>> results = {z + 1,
                                                     two - z,
                                                     z * two,
                                                     z / 2,
                                                     25 / z,
                                                     two * 1i,
                                                     z - std::complex(1.0, 1.0),
                                                     variable + z,
                                                     td::pow(two * 1i, -2),
                                                     td::select(z == 3.0 + 4i, z, 0),
                                                     td::select(z != td::conj(z) && !(z == 3), 1i, z)};
    for (unsigned k = 0; k < results.size(); ++k) {
      out.store(2 * k, results[k].real);
      out.store(2 * k + 1, results[k].imag);
    }
  });
  const std::vector<float> expected = {4, 4, -1, -4, 6, 8, 1.5, 2, 3, -4, 0, 2, 2, 3, 5, 4, -0.25, 0, 3, 4, 0, 1};
  const td::Buffer<float> out(device, expected.size());
  stream.launch(kernel, 1, out, 2.0F);
  const std::vector<float> actual = stream.download(out);
  for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_FLOAT_EQ(actual[k], expected[k]) << k;
}

}  // namespace
}  // namespace complex_test
