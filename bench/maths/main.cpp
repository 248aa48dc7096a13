// Elementwise f32 maths functions, beside a plain loop over the C library's on one core.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

#include "measure/report.hpp"
#include "measure/timing.hpp"
#include "treadle/treadle.hpp"

namespace td = treadle;

namespace {

using Number = td::Value<float>;

struct Contest {
  const char* name;
  Number (*traced)(const Number&, const Number&);
  float (*plain)(float, float);
};

#define UNARY(traced, plain)                                               \
  Contest {                                                                \
    #traced, [](const Number& x, const Number&) { return td::traced(x); }, \
        [](float x, float) { return std::plain(x); }                       \
  }
#define BINARY(traced, plain)                                                   \
  Contest {                                                                     \
    #traced, [](const Number& x, const Number& y) { return td::traced(x, y); }, \
        [](float x, float y) { return std::plain(x, y); }                       \
  }
constexpr std::array contests = {
    UNARY(sin, sin), UNARY(exp, exp),      UNARY(log, log),       UNARY(tanh, tanh),       BINARY(pow, pow),
    UNARY(erf, erf), BINARY(atan2, atan2), UNARY(fast::sin, sin), UNARY(fast::tanh, tanh), BINARY(fast::pow, pow),
};
#undef UNARY
#undef BINARY

std::vector<float> random_numbers(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> distribution(0.01F, 10);
  std::vector<float> numbers(count);
  for (float& number : numbers) number = distribution(generator);
  return numbers;
}

double plain_seconds(const Contest& contest, const std::vector<float>& x, const std::vector<float>& y) {
  std::vector<float> results(x.size());
  std::array<double, 5> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    std::ranges::transform(x, y, results.begin(), contest.plain);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

void report(td::Stream& stream) {
  const std::size_t count = stream.device().properties().kind == td::DeviceKind::Gpu ? 1 << 26 : 1 << 20;
  const std::vector<float> x = random_numbers(count, 1);
  const std::vector<float> y = random_numbers(count, 2);
  const td::Source pairs = td::Source::zip({stream.upload(x), stream.upload(y)});
  const td::Buffer<float> results(stream.device(), count);
  const double billions = 1e-9 * static_cast<double>(count);
  std::printf("%-10s %10s %10s  (10^9 items/s)\n", "", "Treadle", "plain loop");
  // The plain loops come last, since a GPU that waits for seconds lowers its clock.
  std::array<double, contests.size()> seconds{};
  std::ranges::transform(contests, seconds.begin(), [&](const Contest& contest) {
    const td::Source source = pairs.map([&](const Number& a, const Number& b) { return contest.traced(a, b); });
    return td::measure::median_seconds(stream, [&] { td::transform(stream, source, results); });
  });
  for (std::size_t k = 0; k < contests.size(); ++k) {
    const double plain = plain_seconds(contests.at(k), x, y);
    std::printf("%-10s %10.2f %10.2f\n", contests.at(k).name, billions / seconds.at(k), billions / plain);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  td::Stream stream(td::Device(argc > 1 ? argv[1] : "auto"));
  report(stream);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
