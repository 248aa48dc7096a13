#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>

namespace treadle::cli {

/// Writes what numbered jobs print in the order of their numbers, whichever threads run them. Memory is bounded: a job
/// that is far ahead waits for its turn.
class OrderedOutput {
 public:
  struct Printed {
    std::uint64_t job = 0;
    std::string out{};
    /// Lines for standard error, each with the size that `out` had.
    std::multimap<std::size_t, std::string> errors{};
    /// Where in `out` the job's first group of lines starts, which a separator precedes if any job had one earlier.
    std::size_t first_group = std::string::npos;
  };

  OrderedOutput(std::string group_separator, bool is_line_buffered)
      : group_separator_(std::move(group_separator)), is_line_buffered_(is_line_buffered) {}

  /// Writes and clears what a job has printed so far, if its turn has come. With `waits`, it waits for that.
  void write(Printed& printed, bool waits);
  void finish(Printed printed);

 private:
  void write_now(Printed& printed);

  std::string group_separator_;
  bool is_line_buffered_;
  std::mutex mutex_;
  std::condition_variable turn_moved_;
  std::uint64_t turn_ = 0;
  std::map<std::uint64_t, Printed> finished_;
  std::size_t finished_bytes_ = 0;
  bool has_group_ = false;
};

}  // namespace treadle::cli
