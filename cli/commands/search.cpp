#include <algorithm>
#include <iostream>

#include "commands/commands.hpp"
#include "io/text.hpp"
#include "search/matches.hpp"
#include "search/pattern_file.hpp"
#include "treadle/algorithms/bytes/packs.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

struct ChosenPatterns {
  bytes::Patterns compiled;
  /// Those from here on are printed by their names. The others' say where they came from, for an error.
  std::size_t first_of_packs;

  /// Whether the user wrote one in any of these.
  bool has_own(std::initializer_list<bytes::Syntax> syntaxes) const {
    return std::ranges::any_of(std::span(compiled.list()).first(first_of_packs), [&](const bytes::Pattern& pattern) {
      return std::ranges::count(syntaxes, pattern.syntax) != 0;
    });
  }
};

/// Takes the first path as the pattern if the options give none.
ChosenPatterns chosen_patterns(const SearchOptions& options, std::vector<std::string>& paths) {
  std::vector<bytes::Pattern> patterns;
  const auto add = [&](const std::string& text, bytes::Syntax syntax, const std::string& origin = "") {
    const bool ignores_case = options.ignores_case && syntax != bytes::Syntax::Hex;
    patterns.push_back({.text = text,
                        .syntax = syntax,
                        .ignore_case = ignores_case,
                        .name = origin,
                        .multiline = true,
                        .is_interactive = true});
  };
  const bytes::Syntax syntax = bytes::syntax_named(options.syntax);
  for (const std::string& text : options.texts) add(text, syntax);
  for (const std::string& path : options.pattern_files) {
    for (const auto& [number, text] : read_pattern_file(path)) {
      add(text, syntax, "line " + std::to_string(number) + " of " + path.substr(path.rfind('/') + 1, 48));
    }
  }
  for (const std::string& text : options.hex) add(text, bytes::Syntax::Hex);
  for (const std::string& text : options.globs) add(text, bytes::Syntax::Glob);
  for (const std::string& text : options.expressions) add(text, bytes::Syntax::Regex);
  if (patterns.empty() && options.packs.empty()) {
    if (!options.pattern_files.empty()) throw ArgumentError(printable(options.pattern_files[0]) + " has no patterns");
    if (paths.empty()) throw ArgumentError("give a pattern, or -e, -f, --hex, --glob, --regex or --pack");
    add(paths[0], syntax);
    paths.erase(paths.begin());
  }
  const std::size_t first_of_packs = patterns.size();
  for (const std::string& name : options.packs) std::ranges::move(bytes::pack(name), std::back_inserter(patterns));
  return {bytes::Patterns(std::move(patterns)), first_of_packs};
}

std::vector<bool> which_may_grow(const bytes::Patterns& patterns) {
  std::vector<bool> flags;
  for (const bytes::Pattern& pattern : patterns.list()) flags.push_back(pattern.syntax == bytes::Syntax::Regex);
  return flags;
}

std::vector<std::string_view> search_keys(const SearchOptions& options) {
  if (options.lists_files) return {"file"};
  if (options.counts) return {"file", "count"};
  std::vector<std::string_view> keys = {"file", "start", "end", "pattern", "match"};
  if (options.format == Format::Text) std::erase(keys, "end");
  if (options.numbers_lines) keys.insert(keys.begin() + 1, "line");
  return keys;
}

class FileSearch {
 public:
  FileSearch(const SearchOptions& options, const ChosenPatterns& patterns, Stream& stream)
      : options_(options),
        patterns_(patterns),
        scanner_(stream, patterns.compiled),
        matches_(which_may_grow(patterns.compiled)),
        records_(options.is_quiet ? Format::Text : options.format, search_keys(options)),
        limit_(std::min(options.max_count, options.is_quiet || options.lists_files ? 1 : ~std::uint64_t{0})),
        prints_matches_(!options.is_quiet && !options.lists_files && !options.counts),
        needs_hits_(prints_matches_ ||
                    (limit_ > 1 && std::ranges::count(which_may_grow(patterns.compiled), true) != 0)) {}

  std::uint64_t overlap() const { return scanner_.overlap(); }
  bool has_matched() const { return has_matched_; }
  /// That were searched as they are, and did not match.
  std::uint64_t compressed_files() const { return compressed_files_; }

  /// Gives whether more of the chunk's last file is wanted.
  bool take(const Chunk& chunk, const Chunk* following) {
    std::optional<std::vector<Hit>> batch;
    if (chunk.files.size() > 1) batch = scanner_.scan_batch(chunk);
    std::span<Hit> left = batch ? *batch : std::span<Hit>();
    for (std::size_t k = 0; k < chunk.files.size(); ++k) {
      const std::uint64_t begin = chunk.offsets[k];
      const std::uint64_t size = chunk.offsets[k + 1] - begin;
      file_ = &chunk.files[k];
      const std::string_view text = chunk.text().substr(begin, size);
      if (chunk.position == 0) {
        found_ = 0;
        is_wide_text_ = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
      }
      excerpts_.show(text, chunk.position);
      if (batch) {
        const std::span own(left.begin(), std::ranges::upper_bound(left, begin + size, {}, &Hit::end));
        left = left.subspan(own.size());
        for (Hit& hit : own) hit = {hit.end - begin, hit.start - begin, hit.pattern};
        matches_.add(own, 0, reporter());
      } else if (file_->failure.empty()) {
        scan(chunk.on_device.slice(begin, size), chunk.position, chunk.is_last, following);
      }
      if (!chunk.is_last && found_ < limit_) {
        excerpts_.keep(options_.numbers_lines);
        return true;
      }
      end_file();
    }
    return false;
  }

 private:
  void scan(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last, const Chunk* following) {
    if (!needs_hits_) {
      found_ = std::min(found_ + scanner_.count(data, position, is_last), limit_);
      return;
    }
    const auto receive = [&](std::span<const Hit> hits, std::uint64_t reached) {
      if (prints_matches_) excerpts_.prefetch(hits);
      matches_.add(hits, reached, reporter());
      flush_output();
      return found_ < limit_;
    };
    scanner_.scan(data, position, is_last, receive, following);
  }

  void report(const Hit& hit) {
    if (found_ == limit_) return;
    ++found_;
    if (!prints_matches_) return;
    const bytes::Pattern& pattern = patterns_.compiled.list()[hit.pattern];
    const std::string& label = hit.pattern < patterns_.first_of_packs ? pattern.text : pattern.name;
    const auto write = [&](auto... place) { records_.write({file_->path, place..., label, excerpts_.text_of(hit)}); };
    const auto write_from = [&](auto... line) {
      const std::uint64_t start = file_->offset_of(hit.start);
      options_.format == Format::Text ? write(line..., start) : write(line..., start, file_->offset_of(hit.end));
    };
    options_.numbers_lines ? write_from(excerpts_.line_of(hit)) : write_from();
  }

  std::function<void(const Hit&)> reporter() {
    return [this](const Hit& hit) { report(hit); };
  }

  void end_file() {
    matches_.finish(reporter());
    has_matched_ |= found_ != 0;
    if (options_.is_quiet) return;
    compressed_files_ += found_ == 0 && file_->decoding.stays_compressed ? 1 : 0;
    using enum bytes::Syntax;
    if (found_ == 0 && is_wide_text_ && patterns_.has_own({Literal, Glob, Regex})) {
      std::cerr << "treadle: " << printable(file_->path)
                << " starts as UTF-16 or UTF-32 does, but was searched as bytes, since it is malformed or a pattern is "
                   "binary\n";
    }
    if (options_.lists_files) {
      if (found_ != 0) records_.write({file_->path});
    } else if (options_.counts && file_->failure.empty()) {
      records_.write({file_->path, found_});
    }
  }

  const SearchOptions& options_;
  const ChosenPatterns& patterns_;
  Scanner scanner_;
  LongestMatches matches_;
  Excerpts excerpts_;
  Records records_;
  std::uint64_t limit_;
  bool prints_matches_;
  bool needs_hits_;  ///< If not, their number is enough.

  const ChunkFile* file_ = nullptr;
  std::uint64_t found_ = 0;  ///< In that file.
  bool is_wide_text_ = false;
  bool has_matched_ = false;
  std::uint64_t compressed_files_ = 0;
};

/// Whether a pattern is about bytes, and so must see a file's own and not those of its text in UTF-8.
bool is_binary(const bytes::Pattern& pattern) {
  if (pattern.syntax == bytes::Syntax::Hex || !is_utf8(pattern.text)) return true;
  const auto has = [&](const char* escape) { return pattern.text.find(escape) != std::string::npos; };
  return pattern.syntax == bytes::Syntax::Regex && (has("\\x") || has("\\0"));
}

void explain_unmatched_syntax(const ChosenPatterns& patterns) {
  for (const bytes::Pattern& pattern : std::span(patterns.compiled.list()).first(patterns.first_of_packs)) {
    const auto has = [&](const char* part) { return pattern.text.find(part) != std::string::npos; };
    const char* advice = nullptr;
    if (pattern.syntax == bytes::Syntax::Regex && has("\\|"))
      advice = "has \\|, which matches a bar; | separates alternatives";
    if (pattern.syntax == bytes::Syntax::Literal &&
        std::ranges::any_of(std::array{"|", ".*", ".+", "]+", "]*", "]{", "\\b", "\\d", "\\w", "\\s", "\\.", "^"},
                            has)) {
      advice = "was taken literally; for an expression, use --regex or treadle grep";
    }
    if (advice == nullptr) continue;
    std::cerr << "treadle: '" << printable(pattern.text.substr(0, 60)) << "' " << advice << '\n';
    return;
  }
}

}  // namespace

int run_search(const SearchOptions& options) {
  FeedOptions reading = options.feed;
  const ChosenPatterns patterns = chosen_patterns(options, reading.paths);
  const bool has_automata = std::ranges::any_of(patterns.compiled.list(), [](const bytes::Pattern& pattern) {
    return pattern.syntax == bytes::Syntax::Regex || pattern.syntax == bytes::Syntax::Glob;
  });
  Stream stream(device_for(reading, has_automata ? 50e6 : 250e6));
  FileSearch search(options, patterns, stream);
  reading.overlap = search.overlap();
  reading.refuses_output = !options.is_quiet;
  // UTF-8's byte-order mark would come between the start of the first line and its text.
  if (patterns.has_own({bytes::Syntax::Glob, bytes::Syntax::Regex})) reading.skipped_start = "\xef\xbb\xbf";
  reading.decoding = {.decompresses = options.decompresses,
                      .converts_wide_text = std::ranges::none_of(patterns.compiled.list(), is_binary),
                      .maps_offsets = true};
  Feed feed(reading, stream.device());
  while (const Chunk* chunk = feed.next()) {
    if (!search.take(*chunk, feed.following_part())) feed.skip_file();
    // The reader may be waiting on a pipe, and there is no output to lose.
    if (options.is_quiet && search.has_matched()) std::_Exit(EXIT_SUCCESS);
  }
  note_compressed_files(search.compressed_files());
  if (!search.has_matched() && !options.is_quiet) explain_unmatched_syntax(patterns);
  if (feed.has_failed()) return trouble_status;
  return search.has_matched() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace treadle::cli
