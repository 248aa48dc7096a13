#pragma once

#include <unordered_set>

#include "base/fork.hpp"
#include "runtime/kernel/launch_planner.hpp"
#include "runtime/stream/ledger.hpp"
#include "runtime/stream/unfinished_work.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

class Capture;

/// What a stream was given while a Plan was made.
struct Recording {
  PlannedLaunch work;
  std::vector<LedgerItem> steps;
  std::vector<std::shared_ptr<Allocation>> allocations;
  std::vector<Param> params;
};

inline constexpr ir::MemoryUse reading = {.read = true};
inline constexpr ir::MemoryUse writing = {.written = true};

/// Buffers past the end of `uses` are read.
LedgerItem with_touches(LedgerItem step, std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses);

class StreamState {
 public:
  /// Without `adopted` it makes a queue of its own.
  explicit StreamState(const Device& device, std::unique_ptr<backend::Queue> adopted = nullptr);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  /// Checks that the buffer is of this device. A recording also keeps it.
  void accept(const BufferRange& buffer, std::string_view caller) const;

  /// Orders the queue after other streams' work on the buffers, and enters the step in the ledger if it matters there.
  /// Buffers past the end of `uses` are read. Work that is queued without waiting for it must be queued before the lock
  /// is released.
  std::unique_lock<Mutex> order(std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses,
                                LedgerItem step = {}, bool joins_backlog = false);
  /// Takes the same lock, after a wait if the stream has too much in the ledger.
  std::unique_lock<Mutex> begin_work();

  /// Releases that lock, and waits for the work if the host may touch one of its buffers.
  void end_work(std::unique_lock<Mutex> lock, std::span<const BufferRange> buffers) const;

  /// `arguments` are those of the kernel's code, with a footprint for each buffer.
  void launch(const Kernel& kernel, const Count& count, Arguments arguments, std::span<const Footprint> footprints);
  /// Puts any launches that it left in the device's backlog on its queue.
  void launch_backlog();

  /// Keeps the kernels loaded until the work that is about to be queued is done. It may wait for earlier work.
  void retain(const PlannedLaunch& work);

  /// Makes reading the buffer throw ExecutionError, until it is overwritten.
  void poison(const BufferRange& buffer, std::string cause);
  /// Drops the queued work that UnfinishedWork can, and poisons what it was to write. It does not wait for the device.
  void abandon_work();

  /// Throws ArgumentError if the stream is recording, and DeviceError if a fork has taken its device.
  void require_running(std::string_view caller) const;

  /// Waits for the queue. On WebGPU, where each wait is dear, it does so by fetching the error words that are due next.
  PageCopy finish();
  /// Waits for the queue and settles its work. A failure is kept for the next read or wait.
  void catch_up();
  /// Once the queue has finished: throws the first failure since the last call.
  void raise_failure(const PageCopy& since = {});
  /// Then throws the first deferred failure that no read has met.
  void raise_deferred_failure();
  /// Waits, and throws as a read of the buffer would.
  void verify(const Buffer<>& buffer);

  const Device device;
  DeviceState& shared;
  const bool is_adopted;
  const std::shared_ptr<backend::Queue> queue;
  const std::shared_ptr<Ledger> ledger;
  const std::shared_ptr<StreamErrors> account = std::make_shared<StreamErrors>();
  const std::uint64_t number = ++shared.streams;
  UnfinishedWork unfinished{*queue};
  Recording* recording = nullptr;
  /// Whoever sets this to Building::Together calls launch_backlog() afterwards.
  Building building = Building::Now;
  bool has_deferred_work = false;  ///< It may have some in the device's backlog.
  bool has_brief_work = false;     ///< See backend::Dispatch::is_brief.
  bool defers_failures = false;    ///< See LedgerItem::defers.
  /// A launch that only checks its inputs writes nothing that its failure could spoil. While failures are deferred it
  /// spoils this, which all later launches count as read, until whoever defers them resets it.
  std::shared_ptr<Poison> input_checks;

 private:
  std::shared_ptr<Report> borrow_log();
  std::shared_ptr<Report> report_for(const Kernel::Traced& kernel, const Capture* capture);
  bool should_join_backlog(std::span<const BufferRange> buffers) const;
  void join_backlog(std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses);

  std::unordered_set<std::shared_ptr<const CompiledKernel>> retained_;
  std::shared_ptr<Report> next_report_;  ///< Kept until a launch that can fail takes it. A recording shares one.
  std::vector<std::shared_ptr<const CompiledKernel>> awaited_;  ///< By its launches in the backlog.
  PlannedLaunch planned_;                                       ///< Kept between launches for its capacity.
};

}  // namespace treadle
