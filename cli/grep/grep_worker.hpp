#pragma once

#include <atomic>

#include "grep/file_report.hpp"
#include "grep/mirrored.hpp"
#include "io/input.hpp"

namespace treadle::cli {

/// Consecutive files, which one thread searches.
struct GrepJob {
  struct File {
    std::string path;
    bool prints_name;
    std::error_code failure{};  ///< Of listing it, if it is a folder.
  };

  std::uint64_t number = 0;
  std::vector<File> files{};
};

/// What all threads share.
struct GrepRun {
  const GrepOptions& options;
  bytes::LineMatcher matcher;
  Device device;
  OrderedOutput output;
  std::atomic<bool> has_selected = false;
  std::atomic<bool> has_failed = false;
  std::atomic<std::uint64_t> compressed_files = 0;  ///< That were searched as they are.
};

/// Reads files end to end into one buffer, so that many small ones share a launch.
class GrepWorker {
 public:
  explicit GrepWorker(GrepRun& run);

  void search(const GrepJob& job);

 private:
  /// Whole lines of one file, which follow those of the part before it in the buffer.
  struct Part {
    std::shared_ptr<FileReport> report;  ///< Null if the file could not be opened.
    std::size_t end;
    bool is_last = true;
    std::string failure{};
  };

  void search_file(const GrepJob::File& file);
  /// Gives why the file ended early, if it did.
  std::string read_lines(Input& input, const std::shared_ptr<FileReport>& report);
  void look_for_binary(std::span<std::uint8_t> bytes, std::uint64_t offset, FileReport& report) const;
  /// Reports what is waiting if the read would block, and makes room for it.
  void prepare_read(const Input& input, bool is_first);
  void report_part(const Part& part, const MatchedLines& lines);
  /// Matches and reports all parts, and moves what follows them to the front.
  void report_parts();
  std::size_t parts_end() const { return parts_.empty() ? 0 : parts_.back().end; }

  GrepRun& run_;
  const GrepOptions& options_;
  Stream stream_;
  Mirrored<std::uint8_t> text_{stream_};
  Mirrored<std::uint32_t> marks_{stream_};
  Mirrored<std::uint32_t> match_lengths_{stream_};
  std::size_t used_ = 0;
  std::vector<Part> parts_;
  std::unique_ptr<LinePrinter> printer_;
};

}  // namespace treadle::cli
