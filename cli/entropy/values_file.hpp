#pragma once

#include <span>

#include "entropy/windows.hpp"
#include "io/output.hpp"

namespace treadle::cli {

/// Every window's entropy: an f32 array if the name ends in .npy, and otherwise CSV rows of offset and entropy.
class ValuesFile {
 public:
  ValuesFile(const std::filesystem::path& path, const Windows& windows);

  void add(std::span<const float> values);
  /// As Output's.
  void close();
  void publish() { output_.publish(); }

 private:
  void add_rows(std::span<const float> values);

  Output output_;
  Windows windows_;
  bool is_npy_;
  std::uint64_t count_ = 0;
};

}  // namespace treadle::cli
