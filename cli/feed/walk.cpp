#include "feed/walk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>

namespace treadle::cli {
namespace {

/// Names alone, since a folder may hold millions, and whether each is a folder.
using Entries = std::vector<std::pair<std::string, bool>>;

/// The devices and inodes of the folders that are being walked.
using Ancestors = std::vector<std::pair<dev_t, ino_t>>;

/// Gives an error number, or 0.
int list_folder(const std::string& path, const WalkOptions& options, Ancestors& ancestors, Entries& entries) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), [](DIR* open) { return closedir(open); });
  struct stat status{};
  if (!folder || fstat(dirfd(folder.get()), &status) != 0) return errno;
  if (std::ranges::count(ancestors, std::pair(status.st_dev, status.st_ino)) != 0) return ELOOP;
  ancestors.emplace_back(status.st_dev, status.st_ino);
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());  // NOLINT(concurrency-mt-unsafe): no other thread has this folder.
    if (entry == nullptr) return errno;
    std::string name = entry->d_name;
    mode_t mode = DTTOIF(entry->d_type);
    if (entry->d_type == DT_UNKNOWN || (entry->d_type == DT_LNK && options.follows_links)) {
      const int flags = options.follows_links ? 0 : AT_SYMLINK_NOFOLLOW;
      // An entry whose kind is unknown is kept, so that reading it gives the reason.
      mode = fstatat(dirfd(folder.get()), name.c_str(), &status, flags) == 0 ? status.st_mode : S_IFREG;
    }
    if (name == "." || name == ".." || (!S_ISREG(mode) && !S_ISDIR(mode))) continue;
    if (!options.admits || options.admits(name, S_ISDIR(mode))) entries.emplace_back(std::move(name), S_ISDIR(mode));
  }
}

bool walk_below(const std::string& folder, const WalkOptions& options, const VisitPath& visit, Ancestors ancestors) {
  Entries entries;
  const std::string path = folder.empty() ? "." : folder;
  const int error = list_folder(path, options, ancestors, entries);
  if (error != 0 && !visit(path, {error, std::generic_category()})) return false;
  std::ranges::sort(entries);
  const std::string prefix = folder.empty() ? "" : folder.substr(0, folder.find_last_not_of('/') + 1) + '/';
  return std::ranges::all_of(entries, [&](const auto& entry) {
    if (entry.second) return walk_below(prefix + entry.first, options, visit, ancestors);
    // Alone, that name would stand for standard input.
    return visit(prefix.empty() && entry.first == "-" ? "./-" : prefix + entry.first, {});
  });
}

}  // namespace

bool walk_folder(const std::string& folder, const WalkOptions& options, const VisitPath& visit) {
  return walk_below(folder, options, visit, {});
}

void walk(const std::vector<std::string>& paths, bool walks_folders, const VisitPath& visit) {
  for (const std::string& path : paths.empty() ? std::vector<std::string>{"-"} : paths) {
    std::error_code unknown;
    const bool is_folder = walks_folders && path != "-" && std::filesystem::is_directory(path, unknown);
    if (!(is_folder ? walk_folder(path, {}, visit) : visit(path, {}))) return;
  }
}

}  // namespace treadle::cli
