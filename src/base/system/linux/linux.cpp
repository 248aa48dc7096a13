#include <sched.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/system/cpu_quota.hpp"
#include "base/system/posix/posix.hpp"

namespace treadle::system {

std::vector<std::string> loader_names(const std::string& name) { return {name}; }

std::vector<std::string> native_library_options() { return {native_processor_option, "-fPIC", "-shared"}; }

std::string_view library_extension() { return ".so"; }

int open_unnamed_file() { return memfd_create("output", MFD_CLOEXEC); }

bool has_room_for_programs(const std::filesystem::path& folder) {
  struct statvfs volume = {};
  if (statvfs(folder.c_str(), &volume) != 0) return false;
  const bool is_full = volume.f_blocks != 0 && volume.f_bavail == 0;
  return (volume.f_flag & ST_NOEXEC) == 0 && !is_full;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / ".cache";
  return std::nullopt;
}

char* const* all_variables() { return environ; }

void skip_exit_handlers() {
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

unsigned core_count() {
  // Not a guarded static, which a child that was forked during its initialisation would wait on for ever.
  static std::atomic<unsigned> quota = 0;
  if (quota == 0) {
    std::ostringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    quota = cpu_quota(membership.str(), "/sys/fs/cgroup").value_or(~0U);
  }
  // One set holds 1,024 cores, and the call fails on a system that could have more.
  std::array<cpu_set_t, 8> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 1;
  return std::min<unsigned>(CPU_COUNT_S(sizeof sets, sets.data()), quota);
}

std::optional<unsigned> current_core() {
  const int core = sched_getcpu();
  return core < 0 ? std::nullopt : std::optional<unsigned>(core);
}

std::string processor_description() {
  std::ifstream facts("/proc/cpuinfo");
  std::string description;
  for (std::string line; std::getline(facts, line) && !line.empty();) {
    for (const char* key : {"model", "flags", "Features", "CPU part", "isa"}) {
      if (line.starts_with(key)) description += line;
    }
  }
  return description;
}

void prefer_large_pages(void* memory, std::size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

}  // namespace treadle::system
