// What each subcommand does, once its options are parsed. Failures are exceptions.
#pragma once

#include <optional>
#include <string>

#include "entropy/windows.hpp"
#include "feed/feed.hpp"
#include "io/records.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::cli {

/// For a wrong command line, and as in grep for any failure of a command that reads many files.
constexpr int trouble_status = 2;

void run_devices();

/// On every device unless one is named. Throws after the last if any result was wrong.
void run_bench(const std::optional<std::string>& device);

struct CompileOptions {
  std::string file;
  Target target;
  std::optional<std::string> out_path;
  bool shows_passes = false;
};

void run_compile(const CompileOptions& options);

struct EntropyOptions {
  std::string file;
  Windows windows;
  std::optional<std::string> device;
  std::optional<std::string> values_path;
  std::optional<std::string> plot_path;
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t regions = 10;
  Format format = Format::Text;
};

void run_entropy(const EntropyOptions& options);

struct StatsOptions {
  FeedOptions feed;
  Format format = Format::Text;
};

/// This and the following give the exit status.
int run_stats(const StatsOptions& options);

struct HashOptions {
  FeedOptions feed;
  Format format = Format::Text;
  std::optional<std::string> algorithm;
  bool checks = false;  ///< The files are lists of digests.
  bool is_quiet = false;
  bool ignores_missing = false;
};

int run_hash(const HashOptions& options);

struct SearchOptions {
  FeedOptions feed;
  Format format = Format::Text;
  std::string syntax = "literal";  ///< Of the texts and the files.
  std::vector<std::string> texts;
  std::vector<std::string> pattern_files;
  std::vector<std::string> hex;
  std::vector<std::string> globs;
  std::vector<std::string> expressions;
  std::vector<std::string> packs;
  bool ignores_case = false;
  bool numbers_lines = false;
  bool counts = false;
  bool lists_files = false;
  bool is_quiet = false;
  bool decompresses = false;
  std::uint64_t max_count = ~0ULL;  ///< In each file.
};

int run_search(const SearchOptions& options);

/// Takes the arguments from "grep" on, which it parses itself.
int run_grep(int argc, char** argv);

}  // namespace treadle::cli
