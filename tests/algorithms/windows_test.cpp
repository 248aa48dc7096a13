#include <cmath>
#include <numbers>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace windows_test {
namespace {

using support::near_items;
using td::signal::Symmetry;

DEVICE_SUITE(Windows);

struct Window {
  td::Source (*make)(std::uint64_t, td::DType, Symmetry);
  std::array<long double, 3> weights;

  double at(std::uint64_t index, std::uint64_t length, Symmetry symmetry) const {
    if (length == 1) return 1;
    const std::uint64_t period = length - (symmetry == Symmetry::Symmetric ? 1 : 0);
    const long double angle = 2 * std::numbers::pi_v<long double> * index / period;
    return static_cast<double>(weights[0] - weights[1] * std::cos(angle) + weights[2] * std::cos(2 * angle));
  }
};

constexpr Window hann = {td::signal::hann, {0.5L, 0.5L}};
constexpr Window hamming = {td::signal::hamming, {0.54L, 0.46L}};
constexpr Window blackman = {td::signal::blackman, {0.42L, 0.5L, 0.08L}};

template <class T>
std::vector<T> items_of(td::Stream& stream, const td::Source& source) {
  const td::Buffer<T> buffer(stream.device(), source.count().capacity());
  td::transform(stream, source, buffer);
  return stream.download(buffer);
}

template <class T>
void expect_closed_form(td::Stream& stream, double tolerance) {
  for (const Window& window : {hann, hamming, blackman}) {
    for (const Symmetry symmetry : {Symmetry::Symmetric, Symmetry::Periodic}) {
      for (const std::uint64_t length : {0, 1, 2, 3, 8, 51, 1024, 3001}) {
        const std::vector<T> values = items_of<T>(stream, window.make(length, td::dtype_of<T>, symmetry));
        std::vector<double> expected(length);
        for (std::uint64_t k = 0; k < length; ++k) expected[k] = window.at(k, length, symmetry);
        EXPECT_TRUE(near_items(values, expected, tolerance));
        if (symmetry == Symmetry::Periodic) continue;
        EXPECT_TRUE(support::same_items(values, {values.rbegin(), values.rend()}));
      }
    }
  }
}

TEST_P(Windows, F32MatchesTheClosedFormAndIsSymmetric) { expect_closed_form<float>(stream, 6e-7); }

TEST_P(Windows, F64MatchesTheClosedFormAndIsSymmetric) {
  if (target.has_f64) return expect_closed_form<double>(stream, 1e-15);
  EXPECT_TRUE(support::throws<td::UnsupportedError>(
      "f64", [&] { items_of<double>(stream, td::signal::hann(8, td::DType::F64)); }));
}

TEST_P(Windows, TheShortestAreExact) {
  EXPECT_EQ(items_of<float>(stream, td::signal::blackman(1, td::DType::F32)), std::vector<float>{1});
  EXPECT_EQ(items_of<float>(stream, td::signal::hann(2, td::DType::F32)), (std::vector<float>{0, 0}));
  const td::Source halves = td::signal::hann(4, td::DType::F16, Symmetry::Periodic);
  EXPECT_EQ(items_of<float>(stream, halves.map([](const td::Value<td::Half>& v) { return td::cast<float>(v); })),
            (std::vector<float>{0, 0.5, 1, 0.5}));
}

TEST_P(Windows, F32StaysAccurateWhereItCannotCountTheItems) {
  for (const std::uint64_t length : {(1ULL << 24) + 3, (1ULL << 30) + 7, (1ULL << 40) + 1}) {
    const td::Source window = td::signal::blackman(length, td::DType::F32);
    const td::Param stride = td::Param::index(length / 1000);
    const td::Source samples =
        td::Source::generate(1000, [&](const td::Value<td::Index>& k) { return window.reader()({k * stride.get()}); });
    std::vector<double> expected(1000);
    for (std::uint64_t k = 0; k < 1000; ++k)
      expected[k] = blackman.at(k * (length / 1000), length, Symmetry::Symmetric);
    EXPECT_TRUE(near_items(items_of<float>(stream, samples), expected, 8e-7)) << length;
  }
}

TEST_P(Windows, ANewLengthOrSymmetryCompilesNothing) {
  items_of<float>(stream, td::signal::hann(100, td::DType::F32));
  const std::uint64_t compiles = device.counters().compiles;
  items_of<float>(stream, td::signal::hann(1, td::DType::F32));
  items_of<float>(stream, td::signal::hann(7777, td::DType::F32, Symmetry::Periodic));
  EXPECT_EQ(device.counters().compiles, compiles);
}

TEST(WindowErrors, AnIntegerTypeIsRefused) {
  EXPECT_TRUE(support::throws<td::ArgumentError>("hamming: a window holds floats, not i32",
                                                 [] { td::signal::hamming(8, td::DType::I32); }));
}

}  // namespace
}  // namespace windows_test
