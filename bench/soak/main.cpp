// A million mixed operations from four threads, each checked. It prints the memory in use after each tenth of them, and
// fails if the last half has added more than a tenth.
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include "measure/program.hpp"
#include "treadle/treadle.hpp"

namespace {

namespace td = treadle;

constexpr unsigned threads = 4;
constexpr unsigned rounds = 10;
constexpr unsigned operations = 1'000'000;

std::int64_t total_of(const td::Array& x) { return td::sum(x, {}, false, td::int64).item<std::int64_t>(); }

/// Each does something to 0, 1, ... below n, and gives whether the result is right.
const std::array<bool (*)(const td::Array& ramp, std::int64_t n), 8> mix = {
    [](const td::Array& x, std::int64_t n) { return total_of(x * 2 + 1) == n * n; },
    [](const td::Array& x, std::int64_t n) { return td::cumsum(x)[-1].item<std::int64_t>() == n * (n - 1) / 2; },
    [](const td::Array& x, std::int64_t n) { return x[x % 2 == 0].size() == (n + 1) / 2; },
    [](const td::Array& x, std::int64_t n) { return td::sort(n - x)[0].item<std::int32_t>() == 1; },
    [](const td::Array& x, std::int64_t n) {
      td::Array changed = x + 0;
      changed.set({n / 2}, n);
      return td::max(changed).item<std::int32_t>() == n;
    },
    [](const td::Array& x, std::int64_t n) {
      const td::bytes::Patterns zero({{std::string(1, '\0')}});
      return td::bytes::search(td::astype(x, td::uint8), zero).total.item<std::int64_t>() == (n + 255) / 256;
    },
    [](const td::Array& x, std::int64_t n) {
      try {
        return total_of(td::take(x, x + 1)) + n < 0;
      } catch (const td::ExecutionError&) {
        return true;
      }
    },
    [](const td::Array& x, std::int64_t n) {
      const td::Buffer<> items = x.buffer();
      td::Stream stream(*x.location());
      const td::Buffer<std::int32_t> most(stream.device(), 1);
      td::Plan(stream.device(), [&](td::Stream& recorder) {
        td::reduce(recorder, items, most, td::Monoid::maximum());
      }).replay(stream);
      return stream.download(most)[0] == n - 1;
    }};

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

bool soak(td::Stream& stream) {
  const td::Device& device = stream.device();
  std::vector<std::uint64_t> totals;
  std::atomic<unsigned> wrong = 0;
  std::barrier round_ends(threads, [&]() noexcept {
    const td::Counters counters = device.counters();
    const std::uint64_t on_device = counters.bytes_in_use + counters.pooled_bytes;
    totals.push_back(resident_bytes() + on_device);
    std::cout << totals.size() * operations / rounds << " operations: " << (resident_bytes() >> 10) << " KiB resident, "
              << (on_device >> 10) << " KiB in buffers, " << counters.compiles << " compiles" << std::endl;  // NOLINT
  });
  const auto work = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (unsigned k = 1; k <= operations / threads; ++k) {
      const auto n = static_cast<std::int64_t>(2 + random() % (1U << (1 + random() % 13)));
      if (!mix.at(random() % mix.size())(td::arange(0, n, 1, td::int32, device), n)) ++wrong;
      if (k % (operations / threads / rounds) == 0) round_ends.arrive_and_wait();
    }
  };
  {
    std::vector<std::jthread> workers(threads);
    for (unsigned seed = 0; seed < threads; ++seed) workers[seed] = std::jthread(work, seed);
  }
  std::cout << wrong << " were wrong\n";
  return wrong == 0 && totals.back() <= totals[rounds / 2 - 1] / 10 * 11;
}

}  // namespace

int main(int argc, char** argv) { return td::measure::run_on_named_device(argc, argv, soak); }
