#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/system/posix/posix.hpp"

namespace treadle::system {
namespace {

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

File file_of(int descriptor, const char* mode) {
  return {descriptor < 0 ? nullptr : fdopen(descriptor, mode), std::fclose};
}

File open_file(const std::filesystem::path& path) { return file_of(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

File create_file(const std::filesystem::path& path) {
  return file_of(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), "wb");
}

bool sync_file(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool is_writable(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }

bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

void remove_file_now(const char* path) { unlink(path); }

bool is_private(const std::filesystem::path& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && is_private(status);
}

bool make_private_folder(const std::filesystem::path& path) { return mkdir(path.c_str(), S_IRWXU) == 0; }

std::optional<std::string> read_private_file(const std::filesystem::path& path) {
  const File file = file_of(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status = {};
  if (!file || fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode) || !is_private(status)) {
    return std::nullopt;
  }
  return read_rest(file.get());
}

std::error_code list_folder(const std::string& path, bool follows_links,
                            const std::function<void(std::string, bool)>& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), [](DIR* open) { return closedir(open); });
  if (!folder) return {errno, std::generic_category()};
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) return {errno, std::generic_category()};
    std::string name = entry->d_name;
    mode_t mode = DTTOIF(entry->d_type);
    if (entry->d_type == DT_UNKNOWN || (entry->d_type == DT_LNK && follows_links)) {
      struct stat status = {};
      const int flags = follows_links ? 0 : AT_SYMLINK_NOFOLLOW;
      mode = fstatat(dirfd(folder.get()), name.c_str(), &status, flags) == 0 ? status.st_mode : S_IFREG;
    }
    if (name != "." && name != ".." && (S_ISREG(mode) || S_ISDIR(mode))) visit(std::move(name), S_ISDIR(mode));
  }
}

bool matches_wildcards(const std::string& pattern, const char* name) { return fnmatch(pattern.c_str(), name, 0) == 0; }

std::filesystem::path temporary_root() { return environment("TMPDIR").value_or("/tmp"); }

std::filesystem::path executable_temporary_root() {
  const std::vector<std::filesystem::path> roots = {temporary_root(), "/tmp", user_cache_folder().value_or(""),
                                                    "/var/tmp", environment("HOME").value_or("")};
  for (const std::filesystem::path& root : roots) {
    // The "." fails for a file that is not a folder.
    if (!root.empty() && access((root / ".").c_str(), W_OK | X_OK) == 0 && has_room_for_programs(root)) return root;
  }
  throw std::system_error(EACCES, std::generic_category(),
                          "TMPDIR, /tmp, /var/tmp and the home folder are each unwritable, full or mounted noexec");
}

}  // namespace treadle::system
