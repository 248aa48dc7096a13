#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "treadle/base/digest.hpp"

namespace treadle {

/// Bytes kept between processes, a file for each key. An entry appears whole or not at all, and a damaged one is a
/// miss. A folder that cannot be written only costs time.
class DiskCache {
 public:
  /// With an empty `folder` nothing is kept.
  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const Digest& key) const;
  void keep(const Digest& key, const std::string& bytes) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace treadle
