#include <list>

#include "base/fork.hpp"
#include "base/lists.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/search.hpp"

namespace treadle::table {
namespace {

using Texts = std::vector<std::string>;

/// A caller in another language cannot hold a compiled set, so the last few are kept.
bytes::Patterns compiled_patterns(std::vector<bytes::Pattern> wanted) {
  constexpr std::size_t most_kept = 16;
  static Mutex mutex;
  // It is never destroyed, since its buffers would outlive their drivers.
  static auto& kept = *new std::list<bytes::Patterns>();
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(kept, wanted, &bytes::Patterns::list);
  if (found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
  } else {
    kept.emplace_front(std::move(wanted));
  }
  if (kept.size() > most_kept) kept.pop_back();
  return kept.front();
}

/// Each list after the texts has an entry for each of them, or one for all.
bytes::Patterns patterns_of(const Texts& texts, const Texts& syntaxes, const std::vector<bool>& ignore_case,
                            const Texts& names) {
  const auto entry = [&](const auto& list, std::size_t k) {
    if (list.size() != 1 && list.size() != texts.size()) throw ArgumentError("search: the lists differ in length");
    return list[list.size() == 1 ? 0 : k];
  };
  return compiled_patterns(make_list(texts.size(), [&](std::size_t k) {
    return bytes::Pattern{texts[k], bytes::syntax_named(entry(syntaxes, k)), entry(ignore_case, k), entry(names, k)};
  }));
}

std::vector<Array> search_bytes(const Array& data, const Texts& texts, const Texts& syntaxes,
                                const std::vector<bool>& ignore_case, const Texts& names, const bytes::Offsets& offsets,
                                std::optional<std::int64_t> max_hits) {
  const bytes::Hits<Array> hits =
      bytes::search(data, patterns_of(texts, syntaxes, ignore_case, names), offsets, max_hits);
  return {hits.pattern, hits.start, hits.end, hits.total};
}

std::vector<Array> search_one_chunk(const Array& chunk, const Texts& texts, const Texts& syntaxes,
                                    const std::vector<bool>& ignore_case, const Texts& names, std::int64_t position,
                                    const std::optional<Array>& state, bool is_last,
                                    std::optional<std::int64_t> max_hits) {
  const auto [hits, left] = bytes::search_chunk(chunk, patterns_of(texts, syntaxes, ignore_case, names),
                                                {position, state, is_last}, max_hits);
  return {hits.pattern, hits.start, hits.end, hits.total, left};
}

/// The bytes that chunks share, and the numbers in a state.
std::vector<std::int64_t> chunk_link_sizes(const Texts& texts, const Texts& syntaxes,
                                           const std::vector<bool>& ignore_case, const Texts& names) {
  const bytes::Searcher searcher(patterns_of(texts, syntaxes, ignore_case, names));
  return {static_cast<std::int64_t>(searcher.overlap()), static_cast<std::int64_t>(searcher.state_size())};
}

std::vector<std::array<std::string, 3>> pattern_pack(const std::string& name) {
  return map_list(bytes::pack(name), [](const bytes::Pattern& pattern) {
    return std::array{pattern.text, std::string(name_of(pattern.syntax)), pattern.name};
  });
}

std::vector<Array> grep_bytes(const Array& text, const Texts& patterns, const std::string& syntax, bool ignore_case,
                              bool whole_words, bool whole_lines) {
  const Texts names = {"basic", "extended", "fixed"};
  const auto named = std::ranges::find(names, syntax);
  if (named == names.end()) throw ArgumentError(R"(grep: the syntax is "basic", "extended" or "fixed")");
  const bytes::Lines lines = bytes::grep(
      text, {patterns, {static_cast<bytes::LineSyntax>(named - names.begin()), ignore_case, whole_words, whole_lines}});
  return {lines.start, lines.end};
}

const Rows search_rows = {
    {"bytes.grep", grep_bytes, "text, patterns, syntax, ignore_case, whole_words, whole_lines -> start, end"},
    {"bytes.search", search_bytes,
     "data, texts, syntaxes, ignore_case, names, offsets, max_hits -> pattern, start, end, total"},
    {"bytes.search_chunk", search_one_chunk,
     "chunk, texts, syntaxes, ignore_case, names, position, state, is_last, max_hits -> pattern, start, end, total, "
     "state"},
    {"bytes.search_link_sizes", chunk_link_sizes, "texts, syntaxes, ignore_case, names -> overlap, state_size"},
    {"bytes.pack", pattern_pack, "name -> (text, syntax, name)..."},
};

}  // namespace
}  // namespace treadle::table
