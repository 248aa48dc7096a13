// Abandons a stream's queued work, as Ctrl-C does, and poisons what that work was to write.
//
// The stream logs each submission with the memory that it touches, until the queue has run it. Abandoning drops every
// logged submission, except a brief one that touches nothing which an earlier, dropped one was to write:
//
//   y = f(x)     long             dropped; y is poisoned
//   w[0] = 1     brief            runs, so w is not lost
//   y[0] = 1     brief, uses y    dropped
//
// Work that was queued without being logged may read anything, so neither it nor anything before it is dropped.
#pragma once

#include <chrono>
#include <deque>

#include "runtime/stream/ledger.hpp"

namespace treadle {

/// A queue that can drop work which it has been given. Its tasks, which are the dispatches and copies that it does not
/// run at once, are numbered from 0.
class AbandonableQueue : public backend::Queue {
 public:
  virtual std::uint64_t tasks_given() const = 0;
  virtual std::uint64_t tasks_done() const = 0;
  /// Skips the tasks from `first` to below `end`. If one is running, it starts no more workgroups. It does not wait.
  virtual void abandon(std::uint64_t first, std::uint64_t end) = 0;
  /// Waits for all work so far, but for no longer than this. Unlike finish(), it never takes a share of the work.
  virtual bool finishes_within(std::chrono::milliseconds time) = 0;
  /// Whether any thread is blocked in follow(), and so holds DeviceState::submitting until some queue is idle.
  virtual bool has_blocked_followers() const = 0;
};

/// The caller holds DeviceState::submitting, except where stated. It does nothing unless the queue is abandonable.
class UnfinishedWork {
 public:
  explicit UnfinishedWork(backend::Queue& queue) : queue_(dynamic_cast<AbandonableQueue*>(&queue)) {}

  /// Null if the queue is of another kind. It needs no lock.
  AbandonableQueue* queue() const { return queue_; }

  /// Logs the tasks that `enqueue` gives to the queue. If there are any, `describe` gives a LedgerItem of their
  /// touches.
  template <class Enqueue, class Describe>
  void submit(const Enqueue& enqueue, const Describe& describe, bool is_brief) {
    if (queue_ == nullptr) return enqueue();
    const std::uint64_t first = queue_->tasks_given();
    enqueue();
    if (queue_->tasks_given() != first) log(first, describe().touches, is_brief);
  }

  /// False if another thread is waiting for queued work, which it may need. Call it without the lock.
  bool may_abandon() const;
  /// Gives the item that poisons what the dropped work was to write.
  LedgerItem abandon();

 private:
  struct Submission {
    std::uint64_t first;
    std::uint64_t end;
    std::vector<LedgerItem::Touch> touches;
    bool is_brief;
  };

  void log(std::uint64_t first, std::vector<LedgerItem::Touch> touches, bool is_brief);
  void forget_all_but_unfinished(std::uint64_t next_task);

  AbandonableQueue* queue_;
  std::deque<Submission> submissions_;  ///< Their tasks are consecutive.
};

/// The cause of the poison that abandoned work leaves.
const Cause& abandonment();

/// Whether the buffer may hold poison, in a process that has abandoned work. Call it without the lock.
bool may_be_abandoned(const BufferRange& buffer);

}  // namespace treadle
