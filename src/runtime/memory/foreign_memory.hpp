#pragma once

#include <atomic>

#include "base/fork.hpp"
#include "runtime/memory/pool.hpp"

namespace treadle {

/// Holds other libraries' memory that no Buffer uses any more until the work on it is done, so that nothing waits.
class ForeignMemory {
 public:
  void retire(Block block) noexcept;
  /// Releases each block whose work is done.
  void release_finished() {
    if (is_holding_) sweep();
  }

 private:
  struct Retired {
    Block block;
    std::unique_ptr<backend::Mark> last_use;
  };

  void sweep();

  Mutex mutex_;
  std::vector<Retired> retired_;
  std::atomic<bool> is_holding_ = false;
};

}  // namespace treadle
