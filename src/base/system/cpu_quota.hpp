#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace treadle::system {

/// The least number of cores, rounded up, that a process's control group or any group above it is limited to.
/// `membership` is the text of /proc/PID/cgroup, and `mount` is where the groups of version 1 or 2 are mounted.
std::optional<unsigned> cpu_quota(const std::string& membership, const std::filesystem::path& mount);

}  // namespace treadle::system
