#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/system.hpp"

namespace toolchain {

/// Contents by path.
using Files = std::map<std::string, std::string>;

/// The files under `folder` whose names end in `ending`, by their paths from there.
inline Files files_under(const std::filesystem::path& folder, std::string_view ending) {
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string path = entry.path().lexically_relative(folder);
    if (entry.is_regular_file() && path.ends_with(ending)) files[path] = treadle::system::read_file(entry).value();
  }
  return files;
}

/// The kernel's symbol, from the name of a file that the suite recorded.
inline std::string entry_point_of(const std::string& name) { return name.substr(0, name.find('-')); }

}  // namespace toolchain
