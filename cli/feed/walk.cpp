#include "feed/walk.hpp"

#include <algorithm>
#include <filesystem>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

bool walk_folder(const std::filesystem::path& folder, const std::function<bool(ChunkFile)>& visit) {
  // Names alone, since a folder may hold millions.
  std::vector<std::pair<std::string, bool>> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    // An entry whose kind is unknown is kept, so that reading it gives the reason.
    std::error_code unknown;
    if (at->is_symlink(unknown) || at->is_other(unknown)) continue;
    entries.emplace_back(at->path().filename(), at->is_directory(unknown));
  }
  if (error && !visit({folder, "cannot read " + printable(folder.string()) + ": " + error.message()})) return false;
  std::ranges::sort(entries);
  return std::ranges::all_of(entries, [&](const auto& entry) {
    return entry.second ? walk_folder(folder / entry.first, visit) : visit({folder / entry.first, ""});
  });
}

}  // namespace

void walk(const std::vector<std::string>& paths, const std::function<bool(ChunkFile)>& visit) {
  for (const std::string& path : paths.empty() ? std::vector<std::string>{"-"} : paths) {
    std::error_code unknown;
    const bool is_folder = path != "-" && std::filesystem::is_directory(path, unknown);
    if (!(is_folder ? walk_folder(path, visit) : visit({path, ""}))) return;
  }
}

}  // namespace treadle::cli
