#include "base/call_site.hpp"

#include <unordered_map>
#include <vector>

#include "base/fork.hpp"

namespace treadle {
namespace {

struct CallSites {
  Mutex mutex;
  std::vector<std::string> texts = {""};
  std::unordered_map<std::string, std::uint32_t> numbers = {{"", 0}};
};

CallSites& call_sites() {
  static auto& all = *new CallSites();
  return all;
}

}  // namespace

std::uint32_t call_site_number(const std::string& text) {
  CallSites& all = call_sites();
  const std::scoped_lock lock(all.mutex);
  const auto [entry, is_new] = all.numbers.try_emplace(text, all.texts.size());
  if (is_new) all.texts.push_back(text);
  return entry->second;
}

std::string call_site_text(std::uint32_t number) {
  CallSites& all = call_sites();
  const std::scoped_lock lock(all.mutex);
  return number < all.texts.size() ? all.texts[number] : "";
}

}  // namespace treadle
