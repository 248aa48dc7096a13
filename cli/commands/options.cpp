#include "commands/options.hpp"

#include <charconv>

#include "io/text.hpp"

namespace treadle::cli {

// CLI11's own conversion would wrap a negative number and take 0256 as octal.
CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < least || number > most) {
      return "'" + printable(text) + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most);
    }
    text = std::to_string(number);
    return "";
  };
  return {check, ""};
}

}  // namespace treadle::cli
