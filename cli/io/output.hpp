#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/system.hpp"

namespace treadle::cli {

/// A file that appears whole or not at all. It is written beside its place under a hidden name, which an exception or
/// a signal removes. Failures throw std::runtime_error.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  /// Makes the next write replace the first bytes.
  void rewind();

  /// Puts every byte on the disk. Close all of a run's outputs before publishing any, so that a full disk leaves none.
  void close();
  /// Gives a closed file its name, in place of any older file.
  void publish();

 private:
  void check(bool succeeded) const;

  std::string name_;
  std::filesystem::path path_;
  std::filesystem::path draft_;
  system::File file_{nullptr, std::fclose};
};

}  // namespace treadle::cli
