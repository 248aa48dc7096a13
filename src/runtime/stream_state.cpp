#include "runtime/stream_state.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

StreamState::StreamState(const Device& device)
    : device(device), shared(*device.state()), queue(shared.driver->make_queue()), error_word_(device, 1) {
  order({&error_word_.range(), 1});
  clear_error_word();
}

StreamState::~StreamState() {
  try {
    queue->finish();
  } catch (const Error&) {
    return;
  }
}

void StreamState::accept(const BufferRange& buffer, std::string_view caller) const {
  if (!buffer.allocation) throw ArgumentError(concat(caller, ": a Buffer is used before it was allocated"));
  if (buffer.allocation->device.get() != &shared) {
    const std::string& owner = buffer.allocation->device->properties.name;
    throw ArgumentError(concat(caller, ": a buffer belongs to ", owner, " and the stream to ",
                               owner == device.name() ? "another opening of " : "", device.name()));
  }
  if (recording != nullptr) find_or_append(recording->allocations, buffer.allocation);
}

std::unique_lock<std::mutex> StreamState::order(std::span<const BufferRange> buffers) const {
  std::unique_lock lock(shared.submitting);
  for (const BufferRange& buffer : buffers) {
    order_use(buffer.allocation->block, queue);
    buffer.allocation->was_used = true;
  }
  return lock;
}

void StreamState::launch(const Kernel& kernel, const Count& count, Arguments arguments,
                         std::span<const Footprint> footprints) {
  if (const auto& on_device = count.on_device()) arguments.buffers.push_back(on_device->range());
  for (const BufferRange& buffer : arguments.buffers) accept(buffer, kernel.code().name);
  arguments.buffers.push_back(error_word_.range());

  if (recording != nullptr) {
    plan_launch(recording->work, shared, kernel, count, arguments, footprints);
    for (const Param& scalar : arguments.scalars) find_or_append(recording->params, scalar);
    ++recording->launches;
    return;
  }
  planned_.dispatches.clear();
  planned_.param_uses.clear();
  planned_.error_word_uses.clear();
  // Every dispatch is compiled before the first runs, so a launch that is refused has written nothing.
  plan_launch(planned_, shared, kernel, count, arguments, footprints);
  report_failures_of(planned_);
  const auto in_order = order(arguments.buffers);
  for (const backend::Dispatch& dispatch : planned_.dispatches) queue->launch(dispatch);
  ++shared.launches;
}

void StreamState::report_failures_of(PlannedLaunch& planned) {
  for (const ErrorWordUse& use : planned.error_word_uses) {
    planned.dispatches[use.dispatch].buffers[use.position] = error_word_.range().allocation->address(0);
    may_have_failed_ = true;
  }
}

void StreamState::require_running(std::string_view caller) const {
  if (recording != nullptr) throw ArgumentError(concat(caller, ": a plan records only launches and copies"));
}

void StreamState::clear_error_word() {
  const std::uint32_t zero = 0;
  queue->upload(error_word_.range().allocation->address(0), std::as_bytes(std::span(&zero, 1)));
}

void StreamState::raise_failure() {
  if (!std::exchange(may_have_failed_, false)) return;
  std::uint32_t code = 0;
  queue->download(error_word_.range().allocation->address(0), std::as_writable_bytes(std::span(&code, 1)));
  if (code == 0) return;
  clear_error_word();
  throw ExecutionError(shared.message_of(code));
}

}  // namespace treadle
