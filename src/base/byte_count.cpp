#include "treadle/base/byte_count.hpp"

#include <cctype>
#include <charconv>
#include <map>
#include <string>

namespace treadle {

std::optional<std::uint64_t> parse_byte_count(std::string_view text) {
  const std::map<std::string, unsigned> shifts = {{"", 0},     {"k", 10}, {"kib", 10}, {"m", 20},
                                                  {"mib", 20}, {"g", 30}, {"gib", 30}};
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  std::string unit(end, text.end());
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto shift = shifts.find(unit);
  if (error != std::errc() || shift == shifts.end() || number > ~0ULL >> shift->second) return std::nullopt;
  return number << shift->second;
}

}  // namespace treadle
