#include "treadle/algorithms/bytes/packs.hpp"

#include <sstream>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

/// The name and the text of each file in ../packs/. A line there is a name, a syntax and a pattern, or a comment.
const std::vector<std::pair<std::string, std::string>>& pack_files() {
  static const std::vector<std::pair<std::string, std::string>> files = {
#include "packs.inc"
  };
  return files;
}

}  // namespace

std::vector<std::string> pack_names() {
  return map_list(pack_files(), [](const auto& file) { return file.first; });
}

std::vector<Pattern> pack(std::string_view name) {
  const auto file = std::ranges::find(pack_files(), name, [](const auto& one) { return one.first; });
  if (file == pack_files().end()) {
    throw ArgumentError(concat("there is no pack \"", name, "\"; the packs are ", join(pack_names())));
  }
  std::vector<Pattern> patterns;
  std::istringstream lines(file->second);
  for (std::string first, syntax, text; lines >> first >> syntax >> std::ws && std::getline(lines, text);) {
    if (first != "#") patterns.push_back({.text = text, .syntax = syntax_named(syntax), .name = first});
  }
  return patterns;
}

}  // namespace treadle::bytes
