#include "treadle/runtime/native.hpp"

#include "base/text.hpp"
#include "runtime/plan/capture.hpp"
#include "runtime/plan/plan_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::native {
namespace {

Allocation& allocation_of(std::string_view caller, const Buffer<>& buffer) {
  if (!buffer.range().allocation) throw ArgumentError(concat(caller, ": a Buffer is used before it was allocated"));
  return *buffer.range().allocation;
}

}  // namespace

Stream adopt_stream(const Device& device, void* stream) {
  device.state()->require_usable();
  std::unique_ptr<backend::Queue> queue = device.state()->driver->adopt_queue(stream);
  if (!queue) throw UnsupportedError(concat("adopt_stream: ", device.name(), " cannot use that stream"));
  return Stream(std::make_unique<StreamState>(device, std::move(queue)));
}

void encode(const Plan& plan, Stream& stream, void* encoder, const std::vector<Plan::Setting>& settings) {
  if (encoder == nullptr) throw ArgumentError("encode: the encoder is null");
  plan.state().run(stream, settings, encoder);
}

Buffer<> wrap(Stream& stream, void* address, DType type, std::uint64_t size, std::shared_ptr<void> owner) {
  StreamState& state = stream.state();
  state.require_running("wrap");
  if (size == 0 || type == DType::UIndex) return {state.device, type, size};
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if (number == 0 || number % size_of(type) != 0) {
    throw ArgumentError(concat("wrap: items of ", name_of(type), " cannot start at 0x", hexadecimal(number)));
  }
  // A storage starts at a multiple of 16, so that kernels know from a range's offset whether it is aligned.
  const std::uint64_t offset = number % 16;
  const std::uint64_t bytes = lang::pieces_in(size, size_of(type));
  std::unique_ptr<backend::Storage> storage;
  if (bytes < state.shared.properties.target.binding.segment_bytes - offset && !state.shared.options.checking) {
    storage = state.shared.driver->wrap(static_cast<std::byte*>(address) - offset, std::move(owner));
  }
  if (!storage) throw UnsupportedError(concat("wrap: ", state.device.name(), " cannot use another library's memory"));
  Block block = {.segments = {}, .bytes = offset + bytes, .last_queue = state.queue};
  block.segments.push_back(std::move(storage));
  auto allocation = std::make_shared<Allocation>(state.device.state(), std::move(block));
  allocation->is_shared_with_host = handle_of(stream) == nullptr;
  return Buffer<>({std::move(allocation), type, offset, size});
}

Device device_of(const Buffer<>& buffer) { return Device(allocation_of("device_of", buffer).device); }

void* address_of(const Buffer<>& buffer) {
  Capture::abandon("it hands memory to another library");
  const Allocation& allocation = allocation_of("address_of", buffer);
  const backend::Address first = allocation.address(buffer.range().offset);
  auto* start = static_cast<std::byte*>(first.storage->address());
  if (start == nullptr || allocation.block.segments.size() != 1) {
    throw UnsupportedError(concat("address_of: memory on ", allocation.device->properties.name, " has no address"));
  }
  return start + first.offset;
}

void* handle_of(Stream& stream) {
  Capture::abandon("it hands a stream to another library");
  stream.state().launch_backlog();
  return stream.state().queue->native_handle();
}

void hand_over(Stream& stream, const Buffer<>& buffer, void* other_stream) {
  StreamState& state = stream.state();
  state.require_running("hand_over");
  state.accept(buffer.range(), "hand_over");
  const bool is_waited_for = handle_of(stream) == nullptr;
  state.order({&buffer.range(), 1}, {}, {.reads_back = is_waited_for});
  if (is_waited_for) {
    buffer.range().allocation->is_shared_with_host = true;
    return stream.synchronize();
  }
  const std::scoped_lock lock(state.shared.submitting);
  state.queue->lead_native(other_stream);
}

void take_back(const Buffer<>& buffer, void* other_stream) {
  Allocation& allocation = allocation_of("take_back", buffer);
  allocation.device->require_usable();
  const std::scoped_lock lock(allocation.device->submitting);
  std::shared_ptr<backend::Queue>& queue = allocation.device->returns;
  if (!queue) queue = allocation.device->driver->make_queue();
  order_use(allocation, queue);
  queue->follow_native(other_stream);
}

}  // namespace treadle::native
