#include <iostream>

#include "base/system/path.hpp"
#include "commands/commands.hpp"
#include "hash/digest_list.hpp"
#include "hash/digests.hpp"
#include "io/text.hpp"
#include "io/wide_text.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"

namespace treadle::cli {
namespace {

int print_digests(const HashOptions& options) {
  const std::string algorithm = options.algorithm.value_or("sha256");
  Records records(options.format, {"file", "size", "algorithm", "digest"});
  int status = EXIT_SUCCESS;
  for_each_digest(options.feed, algorithm, [&](const std::string& path, std::uint64_t size, const std::string& digest) {
    if (digest.empty()) {
      status = trouble_status;
    } else if (options.format == Format::Text) {
      std::cout << line_with_name(digest + "  ", path, "");
    } else {
      records.write({path, size, algorithm, digest});
    }
  });
  return status;
}

bool is_missing(const std::string& path) {
  std::error_code unknown;
  return !std::filesystem::exists(system::path_of(path), unknown) && !unknown;
}

/// A list that was pasted may have blanks after its names. They count only if a file has such a name.
std::string without_stray_blanks(const std::string& path) {
  const std::string trimmed = path.substr(0, path.find_last_not_of(" \t") + 1);
  return trimmed != path && is_missing(path) && !is_missing(trimmed) ? trimmed : path;
}

/// A malformed line counts as a failure, since the file that it was meant for goes unchecked.
std::vector<ListedDigest> read_digest_list(const std::string& path, const HashOptions& options,
                                           std::uint64_t& failures) {
  Input input(path);
  const std::string text = read_text(input, 1024);
  std::vector<ListedDigest> list;
  for (std::size_t begin = 0, number = 1; begin < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
    std::string_view line = std::string_view(text).substr(begin, end - begin);
    begin = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (line.empty() || line.starts_with('#')) continue;
    std::optional<ListedDigest> listed = parse_listed_digest(line, options.algorithm);
    if (listed) listed->path = without_stray_blanks(listed->path);
    if (!listed) {
      std::cerr << "treadle: line " << number << " of " << input.name() << " is not a digest and a name\n";
      ++failures;
    } else if (!options.ignores_missing || !is_missing(listed->path)) {
      list.push_back(*listed);
    }
  }
  if (list.empty()) throw std::runtime_error(input.name() + " lists no file to check");
  return list;
}

/// Gives how many fail.
std::uint64_t check_files(const std::vector<ListedDigest>& list, const HashOptions& options, Records& records) {
  std::uint64_t failures = 0;
  auto next = list.begin();
  const auto check = [&](const std::string& file, std::uint64_t /*size*/, const std::string& digest) {
    const ListedDigest& listed = *next++;
    const bool agrees = digest == listed.digest;
    failures += agrees ? 0 : 1;
    if (options.is_quiet && agrees) return;
    const std::string failure = digest.empty() ? "FAILED open or read" : "FAILED";
    const std::string result = agrees ? "OK" : failure;
    if (options.format != Format::Text) return records.write({file, listed.algorithm, result});
    std::cout << line_with_name("", file, ": " + result);
  };
  FeedOptions reading = options.feed;
  reading.walks_folders = false;
  while (next != list.end()) {
    reading.paths.clear();
    for (auto same = next; same != list.end() && same->algorithm == next->algorithm; ++same)
      reading.paths.push_back(same->path);
    for_each_digest(reading, next->algorithm, check);
  }
  return failures;
}

int check_digests(const HashOptions& options) {
  Records records(options.format, {"file", "algorithm", "result"});
  std::uint64_t failures = 0;
  for (const std::string& path : options.feed.paths.empty() ? std::vector<std::string>{"-"} : options.feed.paths) {
    const std::vector<ListedDigest> list = read_digest_list(path, options, failures);
    failures += check_files(list, options, records);
  }
  if (failures == 0) return EXIT_SUCCESS;
  std::cerr << "treadle: " << counted(failures, "line") << " failed the check\n";
  return EXIT_FAILURE;
}

}  // namespace

int run_hash(const HashOptions& options) {
  if (options.algorithm) bytes::require_key(*options.algorithm, 0);
  return options.checks ? check_digests(options) : print_digests(options);
}

}  // namespace treadle::cli
