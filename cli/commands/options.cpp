#include "commands/options.hpp"

#include <cctype>
#include <charconv>
#include <map>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

/// The power of two that each ending of a number stands for.
using Units = std::map<std::string, unsigned>;

// CLI11's own conversions would wrap a negative number and take 0256 as octal.
CLI::Validator number_in(const Units& units, std::uint64_t least, std::uint64_t most, const std::string& hint) {
  const auto check = [=](std::string& text) -> std::string {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    std::string ending = end;
    for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const auto unit = units.find(ending);
    if (error != std::errc() || unit == units.end() || number > most >> unit->second ||
        number << unit->second < least) {
      return "'" + printable(text) + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most) + hint;
    }
    text = std::to_string(number << unit->second);
    return "";
  };
  return {check, ""};
}

}  // namespace

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) { return number_in({{"", 0}}, least, most, ""); }

CLI::Validator byte_count(std::uint64_t least, std::uint64_t most) {
  const Units units = {{"", 0}, {"k", 10}, {"kib", 10}, {"m", 20}, {"mib", 20}, {"g", 30}, {"gib", 30}};
  return number_in(units, least, most, "; it may end in K, M, G, KiB, MiB or GiB");
}

void add_format_flags(CLI::App& command, Format& format) {
  CLI::Option* json =
      command.add_flag_callback("--json", [&format] { format = Format::Json; }, "Write a JSON object a line");
  command.add_flag_callback("--csv", [&format] { format = Format::Csv; }, "Write CSV")->excludes(json);
}

}  // namespace treadle::cli
