// The command lines of search, stats and hash.
#include <bit>

#include "commands/commands.hpp"
#include "commands/options.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"

namespace treadle::cli {
namespace {

struct FilesFormatter : CLI::Formatter {
  std::string make_option_usage(const CLI::Option* /*files*/) const override { return "[FILE...]"; }
};

/// Gives a command that runs `run` on options of its own, with those that all such commands share.
template <class Options>
std::pair<CLI::App*, Options*> add_file_command(CLI::App& app, const char* name, const char* help,
                                                int (*run)(const Options&), int& status) {
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand(name, help);
  command->formatter(std::make_shared<FilesFormatter>());
  // CLI11 would split a name such as [a,b] in an open-ended list, so this one only expects more than can come.
  command->add_option("FILE", "Files and folders; - or none is standard input")
      ->expected(1 << 24, CLI::detail::expected_max_vector_size)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text(" ")
      ->each([options](const std::string& path) { options->feed.paths.push_back(path); });
  add_format_flags(*command, options->format);
  command->add_option("--device", options->feed.device, device_names)->type_name("D");
  command
      ->add_option("--chunk", options->feed.chunk_bytes,
                   "Bytes to read at a time, such as 4M, rounded down to a power of two")
      ->transform(byte_count(1 << 16, 1 << 26))
      ->capture_default_str()
      ->type_name("N");
  command->callback([options, run, &status] {
    options->feed.chunk_bytes = std::bit_floor(options->feed.chunk_bytes);
    status = trouble_status;
    const int outcome = run(*options);
    flush_output();
    status = outcome;
  });
  return {command, options.get()};
}

void add_search(CLI::App& app, int& status) {
  const auto added = add_file_command(app, "search", "Find patterns in files", run_search, status);
  CLI::App* command = added.first;
  SearchOptions& options = *added.second;
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* type, const char* help) {
    command->add_option(name, list, help)->allow_extra_args(false)->option_text(type);
  };
  add_list("-e,--pattern", options.texts, "TEXT", "A pattern. If no option gives one, the first FILE is taken for it");
  add_list("-f,--file", options.pattern_files, "PATH", "A file with a pattern on each line");
  command->add_option("--syntax", options.syntax, "Of those patterns: literal, hex, glob or regex")
      ->capture_default_str()
      ->type_name("NAME");
  add_list("--hex", options.hex, "DIGITS", "Bytes, with ? for any digit, as in '4d 5a ?? 0?'");
  add_list("--glob", options.globs, "GLOB", "A glob that a whole line matches");
  add_list("--regex", options.expressions, "REGEX", "A regular expression");
  add_list("--pack", options.packs, "NAME", "Patterns that come with Treadle: signatures or tokens");
  command->add_flag("-i,--ignore-case", options.ignores_case, "Of letters in any script");
  command->add_flag("--decompress", options.decompresses, "Look inside gzip, zstd, LZ4 and Snappy files");
  command->add_flag("-n,--line-number", options.numbers_lines, "Also print the line in which each match ends");
  command->add_flag("-r,--recursive")->description("Does nothing: folders are always read to any depth");
  command->add_flag("-c,--count", options.counts, "Print only each file's number of matches");
  command->add_flag("-l,--files-with-matches", options.lists_files, "Print only the names of files that match");
  command->add_flag("-q,--quiet", options.is_quiet, "Print nothing, and stop at the first match");
  command->add_option("-m,--max-count", options.max_count, "Leave a file after this many matches")
      ->transform(whole_number(0, 1ULL << 62))
      ->type_name("N");
}

}  // namespace

void add_file_commands(CLI::App& app, int& status) {
  add_search(app, status);
  add_file_command(app, "stats", "Measure the entropy and other statistics of files", run_stats, status);
  const auto [hash, hashing] = add_file_command(app, "hash", "Print the digests of files", run_hash, status);
  std::string names;
  for (const std::string& name : bytes::hash_names()) names += name + ", ";
  hash->add_option("-a,--algorithm", hashing->algorithm, "One of " + names + "by default sha256")->type_name("NAME");
  CLI::Option* check = hash->add_flag("-c,--check", hashing->checks, "Read lists of digests, and check their files");
  hash->add_flag("--quiet", hashing->is_quiet, "Print only the files that fail")->needs(check);
  hash->add_flag("--ignore-missing", hashing->ignores_missing, "Pass over listed files that do not exist")
      ->needs(check);
}

}  // namespace treadle::cli
