#include "runtime/device/tuned_choices.hpp"

#include <iterator>
#include <sstream>

#include "base/text.hpp"

namespace treadle {
namespace {

// An entry is this word and then the numbers. Any other stands for no choice.
constexpr std::string_view policy_heading = "policy";

TunedChoices::Choice parse_choice(const std::string& entry) {
  if (!entry.starts_with(policy_heading)) return std::nullopt;
  std::istringstream numbers(entry.substr(policy_heading.size()));
  return std::vector<std::uint32_t>(std::istream_iterator<std::uint32_t>(numbers), {});
}

}  // namespace

TunedChoices::Choice TunedChoices::find(const Digest& key) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = choices_.try_emplace(key);
  if (is_new) entry->second = parse_choice(disk_.find(key).value_or(""));
  return entry->second;
}

void TunedChoices::hold(const Digest& key, const Choice& choice) {
  const std::scoped_lock lock(mutex_);
  choices_[key] = choice;
}

void TunedChoices::keep(const Digest& key, const Choice& choice) {
  hold(key, choice);
  if (!choice) return disk_.keep(key, "");
  std::string entry(policy_heading);
  for (const std::uint32_t number : *choice) entry += concat(" ", number);
  disk_.keep(key, entry);
}

}  // namespace treadle
