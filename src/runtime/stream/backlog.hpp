// Work that has been given to a stream and is not yet on its queue, chiefly launches whose kernels are being built.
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
  /// Work that its owner gathers, and launches when it is told to. It goes before any launch that waits for a kernel.
  class Deferred {
   public:
    virtual ~Deferred() = default;
    /// If it throws, it keeps its work.
    virtual void launch() = 0;
  };

  Backlog();
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog();

  /// Before `work` gathers more. All else in the backlog is launched.
  void defer(Deferred& work) {
    if (deferred_ != &work || !is_empty_) launch_all();
    deferred_ = &work;
  }
  void forget(const Deferred& work) {
    if (deferred_ == &work) deferred_ = nullptr;
  }

  /// `memory` is what the launch uses, which the pool might otherwise free. `touches` says what it writes. The stream
  /// lives until the backlog has been launched.
  void add(StreamState& stream, const PlannedLaunch& launch, std::vector<std::shared_ptr<backend::Storage>> memory,
           LedgerItem touches);

  /// If a kernel cannot be built, this poisons what the remaining launches were to write, and throws.
  void launch_all() {
    if (deferred_ != nullptr) {
      deferred_->launch();
      deferred_ = nullptr;
    }
    if (!is_empty_) launch_entries();
  }

 private:
  struct Entry;

  void launch_entries();

  Deferred* deferred_ = nullptr;
  std::vector<Entry> entries_;
  bool is_empty_ = true;
};

}  // namespace treadle
