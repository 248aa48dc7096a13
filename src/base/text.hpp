#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "treadle/base/where.hpp"

namespace treadle {

inline void append_text(std::string& text, std::string_view piece) { text += piece; }
void append_text(std::string& text, std::integral auto number) { text += std::to_string(number); }
/// Appends "file.cpp:41".
void append_text(std::string& text, const Where& where);

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  (append_text(text, pieces), ...);
  return text;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// `number` in base 16, with zeros in front up to `digits`.
std::string hexadecimal(std::uint64_t number, std::size_t digits = 1);

/// UTF-8 as a JSON string.
std::string json_string(std::string_view text);

/// "128 MiB", "1.5 GiB" or "40 bytes".
std::string byte_size(std::uint64_t bytes);

}  // namespace treadle
