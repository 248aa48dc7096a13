#include <crt_externs.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/system/posix/posix.hpp"

namespace treadle::system {

std::vector<std::string> loader_names(const std::string& name) {
  const std::optional<LinuxName> parts = parse_linux_name(name);
  if (!parts) return {name};
  const std::string file = "lib" + parts->stem + (parts->version.empty() ? "" : "." + parts->version) + ".dylib";
  // For a bare name the loader would also try the current folder, and neither of Homebrew's.
  return {"@rpath/" + file, "/opt/homebrew/lib/" + file, "/usr/local/lib/" + file,
          "/opt/homebrew/opt/" + parts->stem + "/lib/" + file};
}

std::vector<std::string> native_library_options() { return {native_processor_option, "-dynamiclib"}; }

std::string_view library_extension() { return ".dylib"; }

int open_unnamed_file() {
  std::string path = executable_temporary_root() / "treadle-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

bool has_room_for_programs(const std::filesystem::path& folder) {
  struct statfs volume = {};
  return statfs(folder.c_str(), &volume) == 0 && (volume.f_flags & MNT_NOEXEC) == 0 && volume.f_bavail != 0;
}

std::optional<std::filesystem::path> user_cache_folder() {
  if (const auto folder = environment("XDG_CACHE_HOME")) return *folder;
  if (const auto home = environment("HOME")) return std::filesystem::path(*home) / "Library/Caches";
  return std::nullopt;
}

// A shared library cannot link to `environ`.
char* const* all_variables() { return *_NSGetEnviron(); }

void skip_exit_handlers() {}

unsigned core_count() { return static_cast<unsigned>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L)); }

std::optional<unsigned> current_core() { return std::nullopt; }

std::string processor_description() {
  std::array<char, 256> brand{};
  std::size_t size = brand.size() - 1;
  sysctlbyname("machdep.cpu.brand_string", brand.data(), &size, nullptr, 0);
  // The same processor also runs x86 programs, through Rosetta.
  return std::string(brand.data()) + ' ' + native_processor_option;
}

void prefer_large_pages(void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace treadle::system
