// The Python tests sweep shapes and options. These hold each kernel to a definition, under every device's limits.
#include <array>
#include <complex>
#include <numbers>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace signal_test {
namespace {

using support::near_items;
using support::random_items;
using td::signal::FftKind;

DEVICE_SUITE(Signal);

/// One frequency of `length` samples, from `first` on and `step` apart.
std::complex<double> by_definition(const std::vector<float>& samples, std::size_t first, std::size_t step,
                                   std::size_t length, std::size_t frequency) {
  std::complex<double> sum;
  for (std::size_t j = 0; j < length; ++j) {
    const double turns = static_cast<double>(j * frequency % length) / static_cast<double>(length);
    sum += std::polar(1.0, -2 * std::numbers::pi * turns) * double{samples[first + j * step]};
  }
  return sum;
}

TEST_P(Signal, TransformsFollowTheDefinitionAndComeBack) {
  const std::vector<td::signal::Fft> shapes = {{2048, 3, 1}, {74, 2, 1}, {30, 1, 5}, {16384, 1, 1}};
  for (td::signal::Fft shape : shapes) {
    const std::size_t frequencies = shape.length / 2 + 1;
    const std::vector<float> samples = random_items<float>(shape.outer * shape.length * shape.inner);
    const td::Buffer<float> spectrum(device, 2 * shape.outer * frequencies * shape.inner);
    shape.kind = FftKind::FromReal;
    td::signal::fft(stream, stream.upload(samples), td::signal::complex_sink(spectrum), shape);
    const std::vector<float> parts = stream.download(spectrum);
    for (std::size_t k = 0; 2 * k < parts.size(); k += 1 + shape.length / 50) {
      const std::size_t first = k / (frequencies * shape.inner) * shape.length * shape.inner + k % shape.inner;
      const auto exact = by_definition(samples, first, shape.inner, shape.length, k / shape.inner % frequencies);
      ASSERT_LT(std::abs(std::complex<double>(parts[2 * k], parts[2 * k + 1]) - exact), 1e-4 + 1e-6 * std::abs(exact))
          << "length " << shape.length << ", result " << k;
    }

    const td::Buffer<float> back(device, samples.size());
    shape.kind = FftKind::ToReal;
    shape.inverse = true;
    shape.scale = 1 / static_cast<double>(shape.length);
    td::signal::fft(stream, td::signal::complex_source(spectrum), back, shape);
    EXPECT_TRUE(near_items(stream.download(back), {samples.begin(), samples.end()}, 2e-6));
  }
}

TEST_P(Signal, WelchFindsAToneBetweenGaps) {
  std::vector<float> samples(40'000);
  for (std::size_t k = 0; k < samples.size(); ++k) samples[k] = std::array<float, 4>{103, 100, 97, 100}[k % 4];
  samples[20'000] = std::numeric_limits<float>::quiet_NaN();
  for (const std::int64_t length : {64, 4096}) {
    const td::Array window = td::signal::windows::boxcar(length, {.type = td::float32, .place = device});
    const td::Array power = td::signal::welch(td::asarray(samples, device), {window}, "spectrum", "mean", true).values;
    std::vector<double> expected(length / 2 + 1);
    expected[length / 4] = 4.5;
    EXPECT_TRUE(near_items(power.to_vector<float>(), expected, 1e-5));
  }
}

// This takes the most bindings that welch does.
TEST_P(Signal, WelchTakesALineOffFramesBetweenGaps) {
  std::vector<float> samples(2000);
  for (std::size_t k = 0; k < samples.size(); ++k)
    samples[k] = static_cast<float>(k) + std::array<float, 4>{1, -1, -1, 1}[k % 4];
  samples[1000] = std::numeric_limits<float>::infinity();
  const td::Array window = td::signal::windows::boxcar(16, {.type = td::float32, .place = device});
  const td::signal::Framing framing = {.window = window, .overlap = 0, .detrend = "linear"};
  const td::Array power = td::signal::welch(td::asarray(samples, device), framing, "spectrum", "mean", true).values;
  EXPECT_TRUE(near_items(power.to_vector<float>(), {0, 0, 0, 0, 1, 0, 0, 0, 0}, 1e-4));
}

TEST_P(Signal, FiltersFollowTheirRecurrences) {
  const std::vector<float> samples = random_items<float>(5003);
  const td::Array x = td::asarray(samples, device);
  std::vector<double> smoothed;
  std::vector<double> differences;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    smoothed.push_back(samples[k] + (k == 0 ? 0 : double{0.999F} * smoothed.back()));
    if (k != 0) differences.push_back(double{samples[k]} - samples[k - 1]);
  }
  const td::Array filtered = td::signal::lfilter(td::asarray({1.0F}), td::asarray({1.0F, -0.999F}), x);
  EXPECT_TRUE(near_items(filtered.to_vector<float>(), smoothed, 0, 1e-5));
  EXPECT_TRUE(near_items(td::convolve(x, td::asarray({1.0F, -1.0F}), "valid").to_vector<float>(), differences, 1e-7));
}

TEST_P(Signal, AWrongTransformIsRefused) {
  const td::Buffer<float> items(device, 16);
  const td::Buffer<float> other(device, 32);
  const auto refuses = [&](const std::string& words, const td::Sink& sink, const td::signal::Fft& shape) {
    return support::throws<td::Error>(words, [&] { td::signal::fft(stream, items, sink, shape); });
  };
  EXPECT_TRUE(refuses("do not have the shape", td::signal::complex_sink(other), {5, 3}));
  EXPECT_TRUE(refuses("2^27", td::signal::complex_sink(other), {td::signal::longest_fft + 1}));
  EXPECT_TRUE(refuses("writes what the source reads", td::signal::complex_sink(items), {16}));
}

}  // namespace
}  // namespace signal_test
