#pragma once

#include <map>

#include "base/fork.hpp"
#include "runtime/stream/poison.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle {

/// The memory of one allocation: segments of BindingModel::segment_bytes, and a last that may be shorter.
struct Block {
  std::vector<std::shared_ptr<backend::Storage>> segments;
  std::uint64_t bytes = 0;
  /// The queue that used it last. Another must follow that one first, even after a turn in the pool.
  std::weak_ptr<backend::Queue> last_queue;
  std::uint64_t held_by_batch = 0;   ///< The last batch of deferred work that keeps its segments from being freed.
  std::shared_ptr<Poison> poison{};  ///< Kept through a turn in the pool only to save allocating another.
};

/// Keeps freed blocks for reuse, since drivers take up to milliseconds to allocate and may wait to free.
class Pool {
 public:
  Pool(backend::Driver& driver, const DeviceProperties& properties, std::uint64_t limit, bool reuses)
      : driver_(driver), properties_(properties), limit_(limit), reuses_(reuses) {}

  Block take(std::uint64_t bytes);
  void give_back(Block block);
  void trim();
  void reset_peak();
  void report(Counters& counters);

 private:
  Block allocate(std::uint64_t bytes);
  void drop_free_blocks();
  [[noreturn]] void refuse(std::uint64_t bytes, std::string_view reason) const;

  backend::Driver& driver_;
  const DeviceProperties& properties_;
  std::uint64_t limit_;
  bool reuses_;  ///< A checker needs every allocation to start unwritten.
  Mutex mutex_;
  /// By size. An empty list stays, so that a loop which takes a block and gives it back allocates nothing.
  std::map<std::uint64_t, std::vector<Block>> free_;
  std::uint64_t free_bytes_ = 0;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t recent_peak_bytes_ = 0;  ///< Since reset_peak().
};

}  // namespace treadle
