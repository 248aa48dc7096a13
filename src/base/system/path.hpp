#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace treadle::system {

/// Use this for any text that may not be ASCII. On Windows, GCC 12 reads a plain string in the C locale's code page.
inline std::filesystem::path path_of(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

}  // namespace treadle::system
