#pragma once

#include <functional>
#include <string>
#include <system_error>
#include <vector>

namespace treadle::cli {

struct WalkOptions {
  /// Of those that are found in a folder. One that leads to a folder above it is visited with ELOOP.
  bool follows_links = false;
  /// Is asked about the name of each file and folder that is found in a folder.
  std::function<bool(const std::string& name, bool is_folder)> admits{};
};

/// Takes a path, and why it cannot be listed if it is a folder. Gives whether to go on.
using VisitPath = std::function<bool(std::string path, std::error_code failure)>;

/// Visits each regular file below a folder, in order of name. An empty path is the current folder, which the paths then
/// leave out. Gives whether it came to the end.
bool walk_folder(const std::string& folder, const WalkOptions& options, const VisitPath& visit);

/// Visits each path, or walks it if it is a folder and those are walked. No paths at all mean standard input.
void walk(const std::vector<std::string>& paths, bool walks_folders, const VisitPath& visit);

}  // namespace treadle::cli
