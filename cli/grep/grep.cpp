// The main thread lists files into jobs. Each thread reads, matches and formats a job of its own.
#include <future>
#include <iostream>
#include <utility>

#include "base/system.hpp"
#include "base/system/path.hpp"
#include "commands/commands.hpp"
#include "feed/decoding.hpp"
#include "feed/walk.hpp"
#include "grep/grep_worker.hpp"
#include "io/text.hpp"

namespace treadle::cli {
namespace {

/// Jobs start with one file, so that a few large files go to as many threads.
constexpr std::size_t most_files_a_job = 64;
/// With so many waiting, the main thread stops listing and takes one.
constexpr std::ptrdiff_t most_waiting_jobs = 256;

/// A path that was given also matches by any part that follows a slash.
bool matches_glob(const std::string& glob, const std::string& path) {
  for (std::size_t begin = 0; !system::matches_wildcards(glob, path.c_str() + begin);) {
    begin = path.find('/', begin) + 1;
    if (begin == 0) return false;
  }
  return true;
}

bool is_admitted(const GrepOptions& options, const std::string& path, bool is_folder) {
  if (is_folder) {
    return std::ranges::none_of(options.excluded_folders,
                                [&](const std::string& glob) { return matches_glob(glob, path); });
  }
  // The last filter that matches decides. If none does, the first says what the others are exceptions to.
  bool is_in = options.file_filters.empty() || !options.file_filters[0].includes;
  for (const GrepOptions::Filter& filter : options.file_filters) {
    if (matches_glob(filter.glob, path)) is_in = filter.includes;
  }
  return is_in;
}

class JobQueue {
 public:
  explicit JobQueue(GrepRun& run) : run_(run), own_(run) {}

  void add(GrepJob::File file) {
    if (open_.files.size() >= std::min<std::size_t>(1 + open_.number / cores_, most_files_a_job)) send();
    open_.files.push_back(std::move(file));
  }

  /// Ends the open job, if it has a file.
  void send() {
    if (open_.files.empty()) return;
    const std::uint64_t next = open_.number + 1;
    jobs_.push(std::exchange(open_, {next}));
    if (threads_.size() + 1 < cores_) threads_.push_back(std::async(std::launch::async, [this] { help(); }));
    if (++waiting_ > most_waiting_jobs) work_once(own_, jobs_.try_pop());
  }

  void finish() {
    jobs_.push(std::move(open_));
    jobs_.close();
    while (work_once(own_, jobs_.pop())) {
    }
    threads_.clear();
  }

 private:
  /// Other threads may be waiting for this one's turn, so a failure ends the process.
  static bool or_exit(const std::function<bool()>& work) {
    try {
      return work();
    } catch (const std::exception& error) {
      std::cerr << std::string("treadle: ") + error.what() + '\n';
      std::_Exit(trouble_status);
    }
  }

  bool work_once(GrepWorker& worker, const std::optional<GrepJob>& job) {
    if (!job) return false;
    --waiting_;
    return or_exit([&] { return worker.search(*job), true; });
  }

  void help() {
    or_exit([&] {
      GrepWorker worker(run_);
      while (work_once(worker, jobs_.pop())) {
      }
      return true;
    });
  }

  GrepRun& run_;
  unsigned cores_ = std::min(system::core_count(), 16U);
  GrepWorker own_;
  GrepJob open_;
  Channel<GrepJob> jobs_;
  std::atomic<std::ptrdiff_t> waiting_ = 0;
  std::vector<std::future<void>> threads_;  ///< Destroying one waits for its thread.
};

void list_files(const GrepOptions& options, JobQueue& queue) {
  const auto add_folder = [&](const std::string& folder) {
    const auto admits = [&](const std::string& name, bool is_folder) { return is_admitted(options, name, is_folder); };
    walk_folder(folder, {options.follows_links, admits}, [&](std::string path, std::error_code failure) {
      queue.add({std::move(path), options.prints_names.value_or(true), failure});
      return true;
    });
  };
  const bool prints_names = options.prints_names.value_or(options.paths.size() > 1);
  if (options.paths.empty()) return options.recurses ? add_folder("") : queue.add({"-", prints_names});
  for (const std::string& path : options.paths) {
    std::error_code unknown;
    const std::filesystem::file_status status = std::filesystem::status(system::path_of(path), unknown);
    const bool is_folder = path != "-" && is_directory(status);
    if (path != "-" && exists(status) && !is_admitted(options, path, is_folder)) continue;
    // Opening a pipe may keep the files before it waiting for ever.
    if (is_other(status)) queue.send();
    if (is_folder && options.recurses) {
      add_folder(path);
    } else if (!is_folder || !options.skips_folders) {
      queue.add({path, prints_names});
    }
  }
}

}  // namespace

int run_grep(int argc, char** argv) {
  const std::optional<GrepOptions> options = parse_grep_options(argc, argv);
  if (!options) return EXIT_SUCCESS;
  const bool selects_none = options->max_count == 0 || (options->patterns.empty() && !options->inverts);
  if (selects_none && options->output != GrepOutput::NameIfUnmatched) return EXIT_FAILURE;
  FeedOptions placing;
  placing.device = options->device;
  GrepRun run = {*options, bytes::LineMatcher(options->patterns, options->matching), device_for(placing, std::nullopt),
                 OrderedOutput(group_separator_line(*options), options->is_line_buffered)};
  for (const std::string& warning : run.matcher.warnings()) std::cerr << "treadle: warning: " << warning << '\n';
  JobQueue queue(run);
  list_files(*options, queue);
  queue.finish();
  flush_output();
  if (!run.has_selected && !options->hides_file_errors && options->output != GrepOutput::Nothing)
    note_compressed_files(run.compressed_files);
  if (run.has_failed) return trouble_status;
  return run.has_selected ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace treadle::cli
