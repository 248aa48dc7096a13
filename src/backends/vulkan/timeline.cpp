#include "backends/vulkan/timeline.hpp"

#include "backends/host/polling.hpp"
#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

/// An idle device is given its first work early. After that a submission must be worth what it costs the host, and yet
/// stay far below the time that the system allows one.
constexpr U64 workgroups_when_idle = 1 << 12;
constexpr U64 workgroups_when_busy = 1 << 16;
constexpr U64 most_commands_in_batch = 256;
/// Workgroups say little of a kernel that loops: a matrix product that takes a tenth of a second may have only 256.
constexpr U64 most_long_commands_in_batch = 8;
/// A host that is further ahead waits, so that its command buffers take bounded memory.
constexpr std::size_t most_running_batches = 64;
constexpr std::size_t most_idle_buffers = 16;

Owned make_timeline_semaphore(const Context& context) {
  const SemaphoreTypeCreateInfo type = {.type = timeline_semaphore};
  return context.make(context.vk.CreateSemaphore, context.vk.DestroySemaphore,
                      SemaphoreCreateInfo{.link = {.next = &type}}, "make a semaphore");
}

}  // namespace

void Load::add(const backend::Dispatch& dispatch) {
  const bool may_run_long = static_cast<const VulkanProgram*>(dispatch.program)->may_run_long;
  workgroups += dispatch.workgroups;
  commands += may_run_long ? most_commands_in_batch / most_long_commands_in_batch : 1;
}

bool Load::is_full() const { return workgroups >= workgroups_when_busy || commands >= most_commands_in_batch; }

Timeline::Timeline(const Context& context)
    : context_(context),
      semaphore_(make_timeline_semaphore(context)),
      pool_(context.make(vk_.CreateCommandPool, vk_.DestroyCommandPool,
                         CommandPoolCreateInfo{.flags = resettable_buffers, .family = context.handles.queue_family},
                         "make a command pool")) {}

void Timeline::require_sound() const {
  if (!failure_.empty()) throw DeviceError(failure_);
}

// Even exhausted memory is final here, since commands that callers were told of have been dropped.
void Timeline::check_or_fail(Result result, std::string_view doing) {
  try {
    check(result, doing);
  } catch (const Error& error) {
    failure_ = error.what();
    // Callers will free what the earlier batches use.
    wait_on_device(submitted_);
    throw DeviceError(failure_);
  }
}

Handle Timeline::begin_buffer(Flags usage) {
  require_sound();
  if (idle_buffers_.empty()) {
    const CommandBufferAllocateInfo info = {.pool = pool_.get(), .count = 1};
    Handle buffer = nullptr;
    check(vk_.AllocateCommandBuffers(context_.device, &info, &buffer), "make a command buffer");
    idle_buffers_.push_back(buffer);
  }
  Handle buffer = idle_buffers_.back();
  const CommandBufferBeginInfo info = {.flags = usage};
  check(vk_.BeginCommandBuffer(buffer, &info), "begin a command buffer");
  idle_buffers_.pop_back();
  return buffer;
}

Commands& Timeline::open_commands() {
  require_sound();
  if (!commands_) {
    Handle buffer = begin_buffer(one_time_submit);
    commands_.emplace(context_, arguments_, buffer,
                      running_.empty() && open_.buffers.empty() ? Company::None : Company::Own);
    open_.buffers.push_back(buffer);
    open_.finished.push_back(buffer);
  }
  return *commands_;
}

void Timeline::close_commands() {
  if (!commands_) return;
  commands_->finish();
  Handle buffer = commands_->buffer();
  commands_.reset();
  check_or_fail(vk_.EndCommandBuffer(buffer), "record its commands");
}

void Timeline::dispatch(const backend::Dispatch& dispatch) {
  const std::scoped_lock lock(mutex_);
  open_commands().dispatch(dispatch);
  open_.load.add(dispatch);
}

Serial Timeline::copy(BufferPlace to, BufferPlace from, U64 bytes) {
  constexpr U64 bytes_like_a_workgroup = 4096;
  const std::scoped_lock lock(mutex_);
  open_commands().copy(to, from, bytes);
  open_.load.workgroups += bytes / bytes_like_a_workgroup;
  ++open_.load.commands;
  return submitted_ + 1;
}

Serial Timeline::write_timestamp(const std::shared_ptr<Owned>& pool, U32 query) {
  const std::scoped_lock lock(mutex_);
  open_commands().write_timestamp(pool->get(), query);
  open_.query_pools.push_back(pool);
  return submitted_ + 1;
}

Handle Timeline::record(std::span<const backend::Dispatch> dispatches) {
  const std::scoped_lock lock(mutex_);
  Commands commands(context_, arguments_, begin_buffer(simultaneous_use), Company::Own);
  for (const backend::Dispatch& dispatch : dispatches) commands.dispatch(dispatch);
  commands.finish();
  const Result result = vk_.EndCommandBuffer(commands.buffer());
  if (result < 0) open_.finished.push_back(commands.buffer());
  check(result, "record a plan");
  return commands.buffer();
}

void Timeline::run(Handle recorded, std::span<const backend::Dispatch> dispatches) {
  const std::scoped_lock lock(mutex_);
  require_sound();
  close_commands();
  open_.buffers.push_back(recorded);
  for (const backend::Dispatch& dispatch : dispatches) open_.load.add(dispatch);
}

void Timeline::release(Handle recorded) {
  const std::scoped_lock lock(mutex_);
  open_.finished.push_back(recorded);
}

void Timeline::submit() {
  require_sound();
  close_commands();
  const Serial serial = submitted_ + 1;
  Handle semaphore = semaphore_.get();
  const TimelineSemaphoreSubmitInfo values = {.signal_count = 1, .signal_values = &serial};
  const SubmitInfo info = {.link = {.next = &values},
                           .buffer_count = static_cast<U32>(open_.buffers.size()),
                           .buffers = open_.buffers.data(),
                           .signal_count = 1,
                           .signals = &semaphore};
  std::unique_lock<std::mutex> queue_lock;
  if (context_.handles.queue_mutex != nullptr) queue_lock = std::unique_lock(*context_.handles.queue_mutex);
  check_or_fail(vk_.QueueSubmit(context_.handles.queue, 1, &info, nullptr), "submit its work");
  submitted_ = serial;
  running_.push_back(std::exchange(open_, {}));
}

void Timeline::retire_finished() {
  require_sound();
  Serial reached = 0;
  check_or_fail(vk_.GetSemaphoreCounterValue(context_.device, semaphore_.get(), &reached), "finish its work");
  // After a reset, some drivers release all waits by setting the value to its highest.
  if (reached > submitted_) check_or_fail(device_lost, "finish its work");
  for (; finished_ < reached; ++finished_) {
    for (Handle buffer : running_.front().finished) {
      if (idle_buffers_.size() < most_idle_buffers) {
        idle_buffers_.push_back(buffer);
      } else {
        vk_.FreeCommandBuffers(context_.device, pool_.get(), 1, &buffer);
      }
    }
    running_.pop_front();
  }
}

Serial Timeline::flush() {
  std::unique_lock lock(mutex_);
  require_sound();
  if (open_.buffers.empty()) return submitted_;
  submit();
  retire_finished();
  const Serial last = submitted_;
  lock.unlock();
  if (last > most_running_batches) wait(last - most_running_batches);
  return last;
}

void Timeline::flush_if_long() {
  std::unique_lock lock(mutex_);
  const bool starts_idle_device = running_.empty() && open_.load.workgroups >= workgroups_when_idle;
  if (!starts_idle_device && !open_.load.is_full()) return;
  lock.unlock();
  flush();
}

bool Timeline::is_done(Serial serial) {
  const std::scoped_lock lock(mutex_);
  if (serial > submitted_) submit();
  retire_finished();
  return serial <= finished_;
}

Result Timeline::wait_on_device(Serial serial) const {
  Handle semaphore = semaphore_.get();
  // A software driver needs the core.
  if (context_.adapter.properties.device_type != cpu_device) {
    Serial reached = 0;
    host::poll_gpu(
        [&] { return vk_.GetSemaphoreCounterValue(context_.device, semaphore, &reached) < 0 || reached >= serial; });
    if (reached >= serial) return Result{};
  }
  const SemaphoreWaitInfo info = {.count = 1, .semaphores = &semaphore, .values = &serial};
  return vk_.WaitSemaphores(context_.device, &info, UINT64_MAX);
}

void Timeline::wait(Serial serial) {
  std::unique_lock lock(mutex_);
  require_sound();
  if (serial <= finished_) return;
  if (serial > submitted_) submit();
  lock.unlock();
  const Result result = wait_on_device(serial);
  lock.lock();
  check_or_fail(result, "finish its work");
  // A wait on a lost device may succeed, so this asks again.
  retire_finished();
}

void Timeline::finish() {
  std::unique_lock lock(mutex_);
  const bool submits = !open_.buffers.empty() || context_.handles.is_adopted;
  if (submits) submit();
  const Serial last = submitted_;
  lock.unlock();
  wait(last);
}

void Timeline::drain() noexcept {
  try {
    wait(flush());
  } catch (const std::exception&) {
    // The failure has waited for what could still run, and later calls throw it.
    return;
  }
}

}  // namespace treadle::vulkan
