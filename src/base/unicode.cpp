#include "base/unicode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>

#include "base/system.hpp"
#include "treadle/base/error.hpp"

namespace treadle::unicode {
namespace {

void require_tables() {
  if (!system::knows_unicode()) throw UnsupportedError("character classes and case folding need the C.UTF-8 locale");
}

}  // namespace

std::optional<Character> first_character(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<std::uint8_t>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return Character{lead, 1};
  if (length == 1 || length > std::min<std::size_t>(text.size(), 4)) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 3> least = {0x80, 0x800, 0x10000};
  if (code < least[length - 2] || code >= code_point_count || code >> 11 == 0xd800 >> 11) return std::nullopt;
  return Character{code, length};
}

std::string encoded(char32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  std::string bytes;
  for (; code >= 0x40U >> bytes.size(); code >>= 6) bytes.insert(0, 1, static_cast<char>(0x80 | (code & 0x3f)));
  return static_cast<char>((0xff80 >> bytes.size()) | code) + bytes;
}

std::vector<char32_t> class_bounds(const std::string& name, char32_t end) {
  require_tables();
  const std::function<bool(char32_t)> contains = system::character_class(name);
  std::vector<char32_t> bounds;
  for (char32_t code = 0; code < end && contains; ++code) {
    const bool is_in = contains(code);
    if (is_in != (bounds.size() % 2 == 1)) bounds.push_back(code);
    // Planes 4 to 13 have no characters, and the last two are private throughout.
    if (code == 0x40000) code = 0xdffff;
    if (code == 0xf0000 || code == 0x100000) code += 0xfffd;
  }
  if (bounds.size() % 2 == 1) bounds.push_back(end);
  return bounds;
}

const std::vector<std::u32string>& case_groups() {
  static const std::vector<std::u32string> groups = [] {
    require_tables();
    std::map<char32_t, std::u32string> by_folded;
    // Only the first two planes have case. Turkish dotted and dotless I fold to themselves.
    for (char32_t code = 0; code < 0x20000; ++code) {
      const char32_t folded = system::fold_case(code);
      if (folded != code && code != U'\u0130' && code != U'\u0131') by_folded[folded] += code;
    }
    std::vector<std::u32string> all;
    all.reserve(by_folded.size());
    for (const auto& [folded, others] : by_folded) all.push_back(folded + others);
    return all;
  }();
  return groups;
}

}  // namespace treadle::unicode
