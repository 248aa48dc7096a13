#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace treadle::cli {

/// A file, a pipe or standard input ("-"), read once from start to end. Failures throw std::system_error.
class Input {
 public:
  explicit Input(const std::string& path);

  /// Fills `bytes`, unless the input ends first. Gives how many were read.
  std::size_t read(std::span<std::uint8_t> bytes);

  /// Fit to print.
  const std::string& name() const { return name_; }
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// What a regular file claims to hold, if anything.
  std::optional<std::uint64_t> expected_size() const;
  /// Whether `path` leads to this very file, by any name.
  bool is(const std::filesystem::path& path) const;

 private:
  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  struct stat status_{};
  std::uint64_t bytes_read_ = 0;
};

}  // namespace treadle::cli
