#include "feed/walk.hpp"

#include <algorithm>
#include <filesystem>

#include "base/system.hpp"
#include "base/system/path.hpp"

namespace treadle::cli {
namespace {

/// Names alone, since a folder may hold millions, and whether each is a folder.
using Entries = std::vector<std::pair<std::string, bool>>;

/// The folders that are being walked.
using Ancestors = std::vector<system::FileId>;

std::error_code list_entries(const std::string& path, const WalkOptions& options, Ancestors& ancestors,
                             Entries& entries) {
  if (const std::optional<system::FileId> id = system::file_id(system::path_of(path))) {
    if (std::ranges::count(ancestors, *id) != 0) return std::make_error_code(std::errc::too_many_symbolic_link_levels);
    ancestors.push_back(*id);
  }
  return system::list_folder(path, options.follows_links, [&](std::string name, bool is_folder) {
    if (!options.admits || options.admits(name, is_folder)) entries.emplace_back(std::move(name), is_folder);
  });
}

bool walk_below(const std::string& folder, const WalkOptions& options, const VisitPath& visit, Ancestors ancestors) {
  Entries entries;
  const std::string path = folder.empty() ? "." : folder;
  const std::error_code error = list_entries(path, options, ancestors, entries);
  if (error && !visit(path, error)) return false;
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
    const bool is_folder =
        walks_folders && path != "-" && std::filesystem::is_directory(system::path_of(path), unknown);
    if (!(is_folder ? walk_folder(path, {}, visit) : visit(path, {}))) return;
  }
}

}  // namespace treadle::cli
