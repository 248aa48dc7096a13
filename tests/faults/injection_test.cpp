#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/system.hpp"
#include "faults/failing_device.hpp"
#include "runtime/sample_kernels.hpp"

namespace faults {
namespace {

using Numbers = std::vector<double>;
/// Does some work and reads its result. If it throws, it is called again.
using Attempt = std::function<Numbers()>;

Numbers numbers_of(const td::Array& array) { return td::astype(array, td::float64).to_vector<double>(); }

td::Array noise(const td::Device& device, std::size_t count = 20'000) {
  std::vector<std::int32_t> items = support::random_items<std::int32_t>(count);
  for (std::int32_t& item : items) item &= 255;
  return td::asarray(items, device);
}

Attempt reading(const td::Array& lazy) {
  return [lazy] { return numbers_of(lazy); };
}

/// An assignment that throws must have changed nothing, or else leave an array that cannot be read.
Attempt assigning(td::Array target, const std::function<void(td::Array&)>& assign) {
  return [=, is_done = false]() mutable {
    if (!is_done) assign(target);
    is_done = true;
    return numbers_of(target);
  };
}

Attempt planned(const td::Device& device) {
  const td::Buffer<std::int32_t> items(noise(device).buffer());
  return [=] {
    const td::Buffer<std::int32_t> sums(device, items.size());
    const td::Plan plan(device, [&](td::Stream& recorder) {
      td::sort(recorder, items, sums, {.end_bit = 8});
      td::inclusive_scan(recorder, sums, sums);
    });
    td::Stream stream(device);
    plan.replay(stream);
    const std::vector<std::int32_t> found = stream.download(sums);
    return Numbers(found.begin(), found.end());
  };
}

Attempt searching(const td::Device& device) {
  const td::Array text = td::astype(noise(device, 2000) % 4 + 97, td::uint8);
  const td::bytes::Patterns patterns({{"abc"}, {"a[bc]+d", td::bytes::Syntax::Regex}});
  return [=] { return numbers_of(td::bytes::search(text, patterns).start); };
}

const std::map<std::string, Attempt (*)(const td::Device&)> jobs = {
    {"reusing_memory", [](const td::Device& device) { return reading(td::cumsum(noise(device) * 3 + 1) + 1); }},
    {"masking",
     [](const td::Device& device) {
       const td::Array x = noise(device);
       return reading(td::sort(td::astype(x[x > 99], td::uint8)) - td::max(x));
     }},
    {"transforming",
     [](const td::Device& device) {
       const td::Array x = td::astype(td::reshape(noise(device, 320), {8, 40}), td::float32);
       return reading(td::abs(td::fft::rfft(td::matmul(td::transpose(x), x))));
     }},
    {"scattering",
     [](const td::Device& device) {
       const td::Array places = noise(device, 500);
       return assigning(noise(device), [=](td::Array& x) { x.set({places}, x[places] + 1); });
     }},
    {"updating_twice",
     [](const td::Device& device) {
       const auto work = [](td::Stream& stream, const td::StageData& data) {
         td::inclusive_scan(stream, data.outputs[0], data.outputs[0]);
         td::sort(stream, data.outputs[0], {.descending = true, .end_bit = 8});
       };
       return assigning(noise(device), [=](td::Array& x) { td::update(x, {.name = "twice", .work = work}); });
     }},
    {"planning", planned},
    {"searching", searching}};

/// Gives whether the fault struck. A thread's end closes the stream that its arrays used.
bool survives(const std::string& job, Fault fault, long calls, const Numbers& expected) {
  const auto injector = std::make_shared<Injector>(fault);
  std::thread([&] {
    const td::Device device = failing_device(injector);
    const Attempt attempt = jobs.at(job)(device);
    device.trim();
    injector->countdown = calls;
    try {
      EXPECT_TRUE(support::same_items(attempt(), expected));
      return;
    } catch (const td::DeviceError&) {
      EXPECT_TRUE(injector->has_struck);
    }
    if (fault == Fault::Loss) {
      EXPECT_THROW(attempt(), td::DeviceError);
      return;
    }
    injector->countdown = -1;
    try {
      EXPECT_TRUE(support::same_items(attempt(), expected));
    } catch (const td::ExecutionError& error) {
      EXPECT_EQ(job, "updating_twice") << error.what();
    }
  }).join();
  EXPECT_EQ(injector->live_storages, 0);
  return injector->has_struck;
}

class InjectedFault : public testing::TestWithParam<Fault> {};
constexpr std::array fault_names = {"allocation", "compile", "loss"};
INSTANTIATE_TEST_SUITE_P(, InjectedFault, testing::Values(Fault::Allocation, Fault::Compile, Fault::Loss),
                         [](const auto& each) { return fault_names.at(each.index); });

TEST_P(InjectedFault, AtEachPointIsAnErrorThatLeaksNothingAndSpoilsNoResult) {
  for (const auto& [job, prepare] : jobs) {
    const Numbers expected = prepare(td::Device("interpreter"))();
    long calls = 0;
    for (bool has_struck = true; has_struck; ++calls) {
      SCOPED_TRACE(job + " after " + std::to_string(calls) + " calls");
      has_struck = survives(job, GetParam(), calls, expected);
      ASSERT_FALSE(HasFailure());
    }
    EXPECT_GT(calls, 1) << job;
  }
}

TEST(FullDisk, UnderTheCacheStopsNothingAndLeavesNoEntry) {
  const td::system::TemporaryFolder folder;
  const auto injector = std::make_shared<Injector>(Injector{.fault = Fault::Loss, .cached_bytes = 1 << 20});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full = {4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const testing::AssertionResult on_full_disk = sample_kernels::adds_correctly(failing_device(injector, folder.path()));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(on_full_disk);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));

  for (const unsigned hits : {0, 1}) {
    const td::Device device = failing_device(injector, folder.path());
    EXPECT_TRUE(sample_kernels::adds_correctly(device));
    EXPECT_EQ(device.counters().disk_hits, hits);
  }
}

}  // namespace
}  // namespace faults
