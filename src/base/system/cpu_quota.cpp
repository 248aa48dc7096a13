#include "base/system/cpu_quota.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "treadle/base/arithmetic.hpp"

namespace treadle::system {
namespace {

/// Version 2 has "QUOTA PERIOD" in one file, with "max" for no limit. Version 1 has a file for each, and -1.
std::optional<unsigned> quota_of_group(const std::filesystem::path& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min<std::uint64_t>(ceil_div(quota, period), ~0U));
}

}  // namespace

std::optional<unsigned> cpu_quota(const std::string& membership, const std::filesystem::path& mount) {
  std::optional<unsigned> least;
  const auto obey = [&](const std::filesystem::path& folder) {
    if (const auto quota = quota_of_group(folder)) least = std::min(*quota, least.value_or(*quota));
  };
  std::istringstream lines(membership);
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // A container may see its own group at the top, and none of the folders that its path names.
    std::filesystem::path folder = controllers.empty() ? mount : mount / "cpu";
    obey(folder);
    for (const std::filesystem::path& name : std::filesystem::path(group).relative_path()) obey(folder /= name);
  }
  return least;
}

}  // namespace treadle::system
