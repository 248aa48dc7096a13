#pragma once

#include <deque>

#include "backends/vulkan/commands.hpp"

namespace treadle::vulkan {

/// The number of a batch, which the device's timeline semaphore reaches when the batch is done.
using Serial = U64;

/// How much work some commands are, as far as the host can tell.
struct Load {
  void add(const backend::Dispatch& dispatch);
  /// Whether a submission should hold no more.
  bool is_full() const;

  U64 workgroups = 0;  ///< With copies at what they cost.
  U64 commands = 0;    ///< One that may run long counts as many.
};

/// All of a device's work, in one order. Commands gather in a batch, which is submitted when it is long enough or
/// something waits for it. Any thread may call it, and no wait for the device's work holds up another thread's launch.
///
/// Once a batch has been lost, every call throws DeviceError, so that nothing is read that it should have written.
class Timeline {
 public:
  explicit Timeline(const Context& context);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() { drain(); }

  const ArgumentChannel& arguments() const { return arguments_; }

  /// These add to the open batch.
  void dispatch(const backend::Dispatch& dispatch);
  Serial copy(BufferPlace to, BufferPlace from, U64 bytes);
  Serial write_timestamp(const std::shared_ptr<Owned>& pool, U32 query);

  /// A command buffer of dispatches that run() can add to any number of batches. release() ends that.
  Handle record(std::span<const backend::Dispatch> dispatches);
  void run(Handle recorded, std::span<const backend::Dispatch> dispatches);
  void release(Handle recorded);

  /// Submits the open batch, if there is one, and gives the last that was submitted.
  Serial flush();
  /// Submits it if it holds enough work that the device should start.
  void flush_if_long();
  /// Both submit the batch if that is still to do.
  bool is_done(Serial serial);
  void wait(Serial serial);
  /// Waits for all work so far, an application's on the same queue too.
  void finish();
  /// Waits until none of Treadle's work runs or is to run, whatever has failed.
  void drain() noexcept;

 private:
  struct Batch {
    std::vector<Handle> buffers;   ///< In the order in which they run.
    std::vector<Handle> finished;  ///< Command buffers that nothing needs after it.
    std::vector<std::shared_ptr<Owned>> query_pools;
    Load load;
  };

  // The caller of these holds the mutex.
  void require_sound() const;
  void check_or_fail(Result result, std::string_view doing);
  Handle begin_buffer(Flags usage);
  Commands& open_commands();
  void close_commands();
  void submit();
  void retire_finished();

  Result wait_on_device(Serial serial) const;

  const Context& context_;
  const DeviceApi& vk_ = context_.vk;
  const ArgumentChannel arguments_{context_};
  const Owned semaphore_;
  std::mutex mutex_;
  std::string failure_;
  Batch open_;
  std::optional<Commands> commands_;  ///< Of the open batch's last buffer, unless that has ended.
  std::deque<Batch> running_;         ///< From finished_ + 1 to submitted_.
  Serial submitted_ = 0;
  Serial finished_ = 0;
  std::vector<Handle> idle_buffers_;
  /// It goes first, with its command buffers, which refer to the objects above.
  const Owned pool_;
};

}  // namespace treadle::vulkan
