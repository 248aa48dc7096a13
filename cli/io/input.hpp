#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/thread_pool.hpp"

namespace treadle::cli {

/// A file, a pipe or standard input ("-"), read once from start to end. Failures throw std::system_error.
class Input {
 public:
  explicit Input(const std::string& path);

  /// Fills `bytes`, unless the input ends first. Gives how many were read.
  std::size_t read(std::span<std::uint8_t> bytes);
  /// The same for a regular file, of which each thread of the pool reads a share.
  std::size_t read(std::span<std::uint8_t> bytes, ThreadPool& pool);
  /// Passes over these bytes if all of them come next. Gives their number, or 0.
  std::size_t skip(std::string_view bytes);
  /// Looks ahead for one more byte.
  bool has_ended();

  /// Shows `watcher` all that is read from now on.
  void watch(std::function<void(std::span<const std::uint8_t>)> watcher) { watcher_ = std::move(watcher); }

  /// Fit to print.
  const std::string& name() const { return name_; }
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// What a regular file claims to hold, if anything.
  std::optional<std::uint64_t> expected_size() const;
  /// Whether `path` leads to this very file, by any name.
  bool is(const std::filesystem::path& path) const;
  /// Whether it is the regular file that standard output goes to.
  bool is_output() const { return S_ISREG(status_.st_mode) && is("/dev/stdout"); }

 private:
  std::size_t counted_in(std::span<const std::uint8_t> bytes);

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  struct stat status_{};
  std::uint64_t bytes_read_ = 0;
  std::function<void(std::span<const std::uint8_t>)> watcher_;
};

}  // namespace treadle::cli
