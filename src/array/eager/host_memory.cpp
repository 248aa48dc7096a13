#include "array/eager/host_memory.hpp"

#include "array/eager/eager.hpp"
#include "array/eager/site.hpp"
#include "array/placement/placement.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "backends/host/host_driver.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/base/error.hpp"

namespace treadle::lazy::eager {
namespace {

/// Null on a machine without a compiler.
const DeviceState* cpu() {
  static const DeviceState* const state =
      host_device().properties().kind == DeviceKind::Cpu ? host_device().state().get() : nullptr;
  return state;
}

/// Waits for the work that uses the memory, and gives its address. Every eager access starts here, so it gives null if
/// that work may have failed: the graph then reports it.
std::byte* when_unused(const BufferRange& memory) {
  Block& block = memory.allocation->block;
  if (!block.last_queue.expired()) {
    StreamState& stream = await_long_work(host_device()).state();
    stream.order({&memory, 1}, {});
    stream.queue->finish();
    const std::scoped_lock lock(stream.shared.submitting);
    // Another thread may be reading a buffer that the program took from the array.
    if (memory.allocation.use_count() == 1) block.last_queue.reset();
    if (!block.poison->is_certainly_sound()) return nullptr;
  } else if (!block.poison->is_certainly_sound() || may_be_abandoned(memory)) {
    return nullptr;
  }
  return host::bytes_of(*block.segments[0]) + memory.offset;
}

}  // namespace

std::atomic<std::int64_t> limit = 8192;

bool is_host(const Place& place) {
  if (!place.device()) return cpu() != nullptr;
  return place.device()->properties().kind == DeviceKind::Cpu && place.device()->state().get() == cpu();
}

bool may_fold(const Place& place) {
  const std::optional<Device>& device = place.device();
  if (!device || device->properties().kind == DeviceKind::Cpu) return is_host(place);
  return !device->properties().target.is_interpreted() && device->state()->is_shared && cpu() != nullptr;
}

bool is_in_host_memory(const Node& stored) {
  const Allocation& memory = *stored.buffer().range().allocation;
  return memory.device->properties.kind == DeviceKind::Cpu && memory.device.get() == cpu() && !stored.shared &&
         !memory.is_shared_with_host;
}

std::byte* host_memory_of(Node& node) {
  if (node.kind != Kind::Stored) {
    if (!node.growth.is_small || node.may_fail || node.count) return nullptr;
    if (!compute_now(Site(), node)) evaluate({node.shared_from_this()}, Form::Own);
  }
  std::byte*& items = node.residence().on_host;
  if (items == nullptr && is_in_host_memory(node)) items = when_unused(node.buffer().range());
  return items;
}

NodePtr new_host_array(ItemType type, SharedShape shape, const Place& place) {
  NodePtr node = make_node(Kind::Stored, type, std::move(shape), place);
  node->store(Buffer<>(host_device(), buffer_type(type), node->size * type.parts()));
  node->residence().on_host = when_unused(node->buffer().range());
  node->buffer().range().allocation->was_used = true;
  return node;
}

bool is_small_work(const Node& node) {
  const std::int64_t most = limit.load(std::memory_order_relaxed);
  if (node.size > most || !is_host(node.place)) return false;
  // A view or a gather reads only as many items of its first operand as it gives.
  bool reads_part = node.kind == Kind::View || node.kind == Kind::Gather;
  for (const NodePtr& operand : node.operands) {
    const bool fits = std::exchange(reads_part, false) || operand->size <= most;
    const bool is_at_hand =
        operand->kind == Kind::Stored ? fits && is_in_host_memory(*operand) : operand->growth.is_small;
    if (!is_at_hand && !operand->is_constant) return false;
  }
  return true;
}

}  // namespace treadle::lazy::eager

std::int64_t treadle::set_eager_limit(std::int64_t items) {
  if (items < 0) throw ArgumentError("set_eager_limit: the limit is negative");
  return lazy::eager::limit.exchange(items);
}
