#include "backends/host/thread_pool.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "base/system.hpp"
#include "base/system/cpu_quota.hpp"
#include "base/system/waiting.hpp"
#include "support/devices.hpp"

namespace {

bool covers_each_once(std::uint32_t count) {
  std::vector<std::atomic<unsigned>> visits(count);
  td::host::run_on_all_cores(count, [&](std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t k = first; k < end; ++k) ++visits.at(k);
  });
  return std::ranges::all_of(visits, [](const auto& times) { return times == 1; });
}

TEST(ThreadPool, ManyCallersEachHaveEveryNumberRunOnce) {
  const auto call = [] {
    bool is_right = true;
    for (std::uint32_t count = 0; count < 400; ++count) is_right &= covers_each_once(count);
    return is_right;
  };
  std::vector<std::future<bool>> callers(12);
  for (auto& caller : callers) caller = std::async(std::launch::async, call);
  for (auto& caller : callers) EXPECT_TRUE(caller.get());
}

TEST(ThreadPool, RangesCoverTheLargestCount) {
  std::atomic<std::uint64_t> total = 0;
  td::host::run_on_all_cores(~0U, [&](std::uint32_t first, std::uint32_t end) { total += end - first; });
  EXPECT_EQ(total, ~0U);
}

TEST(ThreadPool, AJobDoesNotWaitForThatOfAnotherCaller) {
  std::atomic<unsigned> has_started = 0;
  std::atomic<unsigned> may_end = 0;
  const auto stuck = [&](std::uint32_t, std::uint32_t) {
    has_started = 1;
    td::system::wake_all(has_started);
    td::system::sleep_while(may_end, 0);
  };
  auto other = std::async(std::launch::async, [&] { td::host::run_on_all_cores(1000, stuck); });
  td::system::sleep_while(has_started, 0);
  EXPECT_TRUE(covers_each_once(1000));
  may_end = 1;
  td::system::wake_all(may_end);
  other.get();
}

TEST(ThreadPool, AFailureReachesTheCallerAndSpoilsNoLaterJob) {
  const auto fail_at_the_end = [](std::uint32_t, std::uint32_t end) {
    if (end == 100) throw std::range_error("last");
  };
  EXPECT_THROW(td::host::run_on_all_cores(100, fail_at_the_end), std::range_error);
  EXPECT_TRUE(covers_each_once(100));
}

TEST(ThreadPool, AJobThatIsStoppedSkipsWhatItHasNotBegun) {
  std::atomic<bool> stop = false;
  td::host::stop_jobs_when(&stop);
  EXPECT_TRUE(covers_each_once(100000));
  std::atomic<std::uint64_t> total = 0;
  td::host::run_on_all_cores(~0U, [&](std::uint32_t first, std::uint32_t end) {
    total += end - first;
    stop = true;
  });
  td::host::stop_jobs_when(nullptr);
  EXPECT_LE(total, td::system::core_count());
}

class CpuQuota : public testing::Test {
 protected:
  void write(const std::filesystem::path& file, std::string_view text) const {
    std::filesystem::create_directories((mount_.path() / file).parent_path());
    td::system::write_file(mount_.path() / file, text);
  }
  std::optional<unsigned> quota(const std::string& groups) const {
    return td::system::cpu_quota(groups, mount_.path());
  }

 private:
  td::system::TemporaryFolder mount_;
};

TEST_F(CpuQuota, IsTheLeastOfAGroupAndThoseAboveItRoundedUp) {
  write("a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(quota("0::/a/b\n"), std::nullopt);
  write("a/cpu.max", "250000 100000\n");
  EXPECT_EQ(quota("0::/a/b\n"), 3U);
  write("a/b/cpu.max", "50000 100000\n");
  EXPECT_EQ(quota("0::/a/b\n"), 1U);
}

TEST_F(CpuQuota, IsFoundInAContainerOfVersionOne) {
  const std::string groups = "3:cpuset:/other\n2:cpu,cpuacct:/docker/1f\n0::/\n";
  write("cpu/cpu.cfs_period_us", "100000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/other/cpu.max", "1 1\n");
  EXPECT_EQ(quota(groups), std::nullopt);
  write("cpu/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(quota(groups), 4U);
}

}  // namespace
