#include "runtime/stream_state.hpp"

#include "base/text.hpp"
#include "runtime/launch_planner.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

StreamState::StreamState(const Device& device)
    : device(device), shared(*device.state()), queue(shared.driver->make_queue()), error_word_(device, 1) {
  use(error_word_.range(), "Stream");
  clear_error_word();
}

StreamState::~StreamState() {
  try {
    queue->finish();
  } catch (const Error&) {
    return;
  }
}

void StreamState::use(const BufferRange& buffer, std::string_view caller) {
  if (!buffer.allocation) throw ArgumentError(concat(caller, ": a Buffer is used before it was allocated"));
  if (buffer.allocation->device.get() != &shared) {
    const std::string& owner = buffer.allocation->device->properties.name;
    throw ArgumentError(concat(caller, ": a buffer belongs to ", owner, " and the stream to ",
                               owner == device.name() ? "another opening of " : "", device.name()));
  }
  shared.order_use(buffer.allocation->block, queue);
}

void StreamState::launch(const Kernel& kernel, const Count& count, Arguments arguments,
                         std::span<const Footprint> footprints) {
  if (const auto& on_device = count.on_device()) arguments.buffers.push_back(on_device->range());
  for (const BufferRange& buffer : arguments.buffers) use(buffer, kernel.code().name);
  arguments.buffers.push_back(error_word_.range());

  // Every dispatch is compiled before the first runs, so a launch that is refused has written nothing.
  const PlannedLaunch planned = plan_launch(shared, kernel, count, arguments, footprints);
  may_have_failed_ |= planned.can_fail;
  for (const backend::Dispatch& dispatch : planned.dispatches) queue->launch(dispatch);
  ++shared.launches;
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
