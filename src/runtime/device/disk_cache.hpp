#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

#include "treadle/base/digest.hpp"

namespace treadle {

/// Bytes kept between processes, a file for each key. An entry appears whole or not at all, and a damaged one is a
/// miss. A folder that cannot be written only costs time. Entries are code that will run, so a folder or an entry that
/// another user owns or can write to is ignored.
class DiskCache {
 public:
  /// With an empty `folder` nothing is kept. Past `most_bytes`, the entries that were used longest ago are removed.
  DiskCache(std::filesystem::path folder, std::uint64_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes), unmeasured_bytes_(most_bytes) {}

  std::optional<std::string> find(const Digest& key) const;
  void keep(const Digest& key, const std::string& bytes) const;

 private:
  void make_room() const;

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
  mutable std::atomic<std::uint64_t> unmeasured_bytes_;  ///< Written since the folder was last measured.
};

}  // namespace treadle
