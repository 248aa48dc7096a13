// Decides when a thread's small work on a device goes to a StatementQueue.
//
// The graph costs tens of microseconds a statement unless its schedules recur, and those of a loop over rows or items
// never do, since their offsets change. So once a thread has run many small steps from schedules that differ, its
// small work on that device turns eager. It stays so while that saves the host more time than one workgroup takes over
// it. Only the program decides this, and never a clock, so that every run rounds alike.
#pragma once

#include "array/eager/statement_queue.hpp"
#include "array/schedule/schedule.hpp"

namespace treadle::lazy::eager {

class DeviceLoops {
 public:
  /// The thread's, while it is eager on that device. Otherwise null.
  static DeviceLoops* active_at(const Place& place);

  /// While one exists, the thread records all its work on devices.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();
  };

  /// The most items that are small work.
  static std::int64_t item_limit();

  explicit DeviceLoops(Stream& stream) : stream_(stream) {}
  DeviceLoops(const DeviceLoops&) = delete;
  DeviceLoops& operator=(const DeviceLoops&) = delete;
  ~DeviceLoops();

  /// Before the schedule runs on its stream.
  void note_schedule(const BoundSchedule& bound);

  /// When an operation that is not small is recorded.
  void note_large_operation();

  StatementQueue& queue() const { return *queue_; }
  /// As StatementQueue::add().
  void add(const std::shared_ptr<const StatementForm>& form, std::span<const std::int64_t> shape,
           std::span<const LoopOperand> operands, bool folds);

 private:
  void start();
  void gain(double microseconds);

  Stream& stream_;
  std::unique_ptr<StatementQueue> queue_;
  bool is_supported_ = true;
  std::uint64_t compiles_ = 0;
  std::array<Digest, 8> recent_keys_;  ///< Of schedules that came from the cache.
  std::size_t keys_seen_ = 0;
  std::uint64_t small_steps_ = 0;
  std::uint64_t steps_to_start_ = 256;
  std::uint64_t statements_ = 0;  ///< Since it started.
  double credit_ = 0;
};

}  // namespace treadle::lazy::eager
