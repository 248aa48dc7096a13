#include "hash/digest_list.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "io/text.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"

namespace treadle::cli {
namespace {

constexpr std::string_view escaped_bytes = "\\\n\r";
constexpr std::string_view escape_letters = "\\nr";

std::optional<std::string> unescaped(std::string_view name) {
  std::string path;
  for (std::size_t k = 0; k < name.size(); ++k) {
    const bool is_escape = name[k] == '\\';
    const std::size_t letter = is_escape && ++k < name.size() ? escape_letters.find(name[k]) : std::string::npos;
    if (is_escape && letter == std::string::npos) return std::nullopt;
    path += is_escape ? escaped_bytes[letter] : name[k];
  }
  return path;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  return lower;
}

}  // namespace

std::string line_with_name(const std::string& before, const std::string& path, const std::string& after) {
  std::string name;
  for (const char c : path) {
    const std::size_t escape = escaped_bytes.find(c);
    name += escape == std::string::npos ? std::string{c} : std::string{'\\', escape_letters[escape]};
  }
  static const bool on_terminal = system::is_terminal(stdout);
  if (on_terminal) name = printable(name);
  return (name == path ? "" : "\\") + before + name + after + '\n';
}

std::optional<ListedDigest> parse_listed_digest(std::string_view line, const std::optional<std::string>& algorithm) {
  constexpr const char* digits = "0123456789abcdef";
  const bool has_escapes = line.starts_with('\\');
  line.remove_prefix(has_escapes ? 1 : 0);
  // OpenSSL leaves out the blanks before the name and the equals sign.
  const std::size_t blank = line.find_first_of(" \t(");
  if (blank == std::string::npos) return std::nullopt;
  ListedDigest listed = {algorithm.value_or(""), lower_case(line.substr(0, blank)), ""};
  std::string_view name = line.substr(line[blank] == '(' ? blank : blank + 1);
  if (const std::size_t end = name.rfind(')'); listed.digest.find_first_not_of(digits) != std::string::npos) {
    const std::size_t first = name.find_first_not_of(" =", end + 1);
    if (!name.starts_with('(') || end == std::string::npos || first == std::string::npos) return std::nullopt;
    listed.algorithm = listed.digest.starts_with("sha2-") ? "sha" + listed.digest.substr(5) : listed.digest;
    std::ranges::replace(listed.algorithm, '-', '_');
    listed.digest = lower_case(name.substr(first, name.find_last_not_of(" \t") + 1 - first));
    name = name.substr(1, end - 1);
  } else if (name.starts_with(' ') || name.starts_with('*')) {
    name.remove_prefix(1);
  }
  const std::vector<std::string> names =
      listed.algorithm.empty() ? std::vector<std::string>{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}
                               : bytes::hash_names();
  const auto fitting = std::ranges::find_if(names, [&](const std::string& one) {
    return (listed.algorithm.empty() || one == listed.algorithm) &&
           listed.digest.size() == std::size_t{2} * bytes::digest_bytes(one);
  });
  const std::optional<std::string> path = has_escapes ? unescaped(name) : std::string(name);
  if (fitting == names.end() || listed.digest.find_first_not_of(digits) != std::string::npos) return std::nullopt;
  if (!path || path->empty() || path->find('\0') != std::string::npos) return std::nullopt;
  return ListedDigest{*fitting, listed.digest, *path};
}

}  // namespace treadle::cli
