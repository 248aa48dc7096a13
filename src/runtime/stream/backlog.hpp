// Launches that wait for their kernels to be built.
//
// A launch needs only the lowered kernel to be planned, so its caller can go on to the next launch while the compiler
// runs, and the kernels of several launches are built in parallel. Anything else that touches the device's memory
// launches the backlog first, so the order of work is as it was given.
#pragma once

#include <memory>
#include <vector>

namespace treadle {

class StreamState;
struct LedgerItem;
struct PlannedLaunch;
namespace backend {
class Storage;
}

/// The caller holds DeviceState::submitting.
class Backlog {
 public:
  Backlog();
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog();

  bool is_empty() const { return is_empty_; }

  /// `memory` is what the launch uses, which the pool might otherwise free. `touches` says what it writes. The stream
  /// lives until the backlog has been launched.
  void add(StreamState& stream, const PlannedLaunch& launch, std::vector<std::shared_ptr<backend::Storage>> memory,
           LedgerItem touches);

  /// If a kernel cannot be built, this poisons what the remaining launches were to write, and throws.
  void launch_all() {
    if (!is_empty_) launch_entries();
  }

 private:
  struct Entry;

  void launch_entries();

  std::vector<Entry> entries_;
  bool is_empty_ = true;
};

}  // namespace treadle
