#include "commands/options.hpp"

#include "io/text.hpp"
#include "treadle/base/byte_count.hpp"

namespace treadle::cli {
namespace {

// CLI11's own conversions would wrap a negative number and take 0256 as octal.
CLI::Validator number_in(bool takes_units, std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    const std::optional<std::uint64_t> number = parse_byte_count(text);
    const bool has_unit = text.find_first_not_of("0123456789") != std::string::npos;
    if (!number || (has_unit && !takes_units) || *number < least || *number > most) {
      return "'" + printable(text) + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most) + (takes_units ? "; it may end in K, M, G, KiB, MiB or GiB" : "");
    }
    text = std::to_string(*number);
    return "";
  };
  return {check, ""};
}

}  // namespace

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) { return number_in(false, least, most); }

CLI::Validator byte_count(std::uint64_t least, std::uint64_t most) { return number_in(true, least, most); }

void add_format_flags(CLI::App& command, Format& format) {
  CLI::Option* json =
      command.add_flag_callback("--json", [&format] { format = Format::Json; }, "Write a JSON object a line");
  command.add_flag_callback("--csv", [&format] { format = Format::Csv; }, "Write CSV")->excludes(json);
}

}  // namespace treadle::cli
