#pragma once

#include <unordered_map>
#include <vector>

#include "base/fork.hpp"
#include "runtime/device/disk_cache.hpp"

namespace treadle {

/// A device's memory of what its tuners chose. It also remembers a miss, so each key is looked for on disk once.
class TunedChoices {
 public:
  using Choice = std::optional<std::vector<std::uint32_t>>;

  explicit TunedChoices(const DiskCache& disk) : disk_(disk) {}

  Choice find(const Digest& key);
  /// For this opening of the device only.
  void hold(const Digest& key, const Choice& choice);
  void keep(const Digest& key, const Choice& choice);

 private:
  const DiskCache& disk_;
  Mutex mutex_;
  std::unordered_map<Digest, Choice, Digest::Hash> choices_;
};

}  // namespace treadle
