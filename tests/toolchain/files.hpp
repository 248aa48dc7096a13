#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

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

/// The shortest kernels that between them have each call, launch bound and inline instruction that any has. With
/// `by_name`, there is also one of each name.
inline Files covering(const Files& kernels, bool by_name = false) {
  std::vector<std::pair<std::string, std::string>> by_size(kernels.begin(), kernels.end());
  std::ranges::stable_sort(by_size, {}, [](const auto& kernel) { return kernel.second.size(); });
  std::set<std::string> seen;
  Files chosen;
  for (const auto& [name, source] : by_size) {
    const std::size_t known = seen.size();
    for (std::size_t end = source.find('('); end != std::string::npos; end = source.find('(', end + 1)) {
      const std::size_t start = source.find_last_of(" (*&!~-[{\n", end - 1) + 1;
      const std::string word = source.substr(start, end - start);
      if (word.starts_with("treadle_")) continue;
      const bool with_arguments = word == "volatile" || word == "__launch_bounds__";
      seen.insert(with_arguments ? source.substr(start, source.find_first_of(")%", end) - start) : word);
    }
    if (by_name) seen.insert(entry_point_of(name));
    if (seen.size() > known) chosen[name] = source;
  }
  return chosen;
}

}  // namespace toolchain
