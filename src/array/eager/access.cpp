// The eager reads and writes of an array's items.
#include <algorithm>
#include <cstring>

#include "array/eager/eager.hpp"
#include "array/eager/operations.hpp"
#include "array/placement/placement.hpp"
#include "array/record/reference.hpp"
#include "array/run/memory.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy::eager {
namespace {

/// The four boundary updates of each of a few grids stay recorded, to share a launch.
constexpr std::uint64_t least_small_accesses = 16;
/// What crosses the bus in the time that one small access takes through a GPU.
constexpr std::uint64_t bytes_an_access = 1 << 15;
/// One read of an item, or a few, says nothing of more to come.
constexpr std::uint32_t least_item_reads = 8;
constexpr std::uint64_t most_copied_bytes = 16 << 20;
constexpr std::size_t most_readers = 8;

/// The node that holds all of a value's items in order, with any reshape taken off.
Node& unreshaped(Node& node) {
  const bool is_reshape =
      node.kind == Kind::View && node.size == node.operands[0]->size && node.layout().is_contiguous();
  return is_reshape && !node.operands[0]->is_constant ? *node.operands[0] : node;
}

/// Null if its items are not at hand.
NodePtr copy_of(Node& node, const Place& place) {
  if (node.shape.size() > StridedLoops::most_axes) return nullptr;
  StridedLoops loops(node.shape);
  if (loops.add(node, node.shape) == nullptr) return nullptr;
  NodePtr copy = new_array(node.type, node.shared_shape, place);
  loops.add(copy->residence().on_host, node.type);
  copy_items(loops, node.type);
  return copy;
}

/// Whether nothing but its base would see a write to these items of a stored node. Without a layout, to any of them.
bool is_unobserved(const NodePtr& node, const ArrayLayout* written) {
  if (node->buffer().range().allocation.use_count() != 1) return false;
  if (node.use_count() == 1) return true;
  if (written == nullptr || node->readers.are_more_than(most_readers)) return false;
  const auto is_apart = [&](const NodePtr& reader) {
    return reader->kind == Kind::View && reader->layout().is_disjoint_from(*written);
  };
  return 1 + std::ranges::count_if(node->readers.alive(), is_apart) == node.use_count();
}

/// Whether the values can be written to the base without moving either.
bool are_together_on_host(const Array& base, const Array& values) {
  return is_host(base.place()) && (!values.place().device() || values.place() == base.place());
}

/// Makes a copy on the host of an array that has had many single items read from a GPU.
void note_item_read(Node& array) {
  Residence& residence = array.residence();
  const std::uint64_t bytes = array.buffer().bytes();
  if (array.shared || array.may_fail || bytes > most_copied_bytes || residence.host_copy) return;
  if (++residence.item_reads < least_item_reads + bytes / bytes_an_access) return;
  auto copy = std::make_unique<std::vector<std::byte>>(bytes);
  await_long_work(native::device_of(array.buffer())).read_bytes(array.buffer(), *copy);
  residence.host_copy = std::move(copy);
}

}  // namespace

std::byte* memory_to_write(Array& base, const ArrayLayout* written) {
  const NodePtr& node = base.node();
  if (node->count || node->shared) return nullptr;
  if (node->kind == Kind::View && node.use_count() == 1 && unreshaped(*node).kind == Kind::Stored &&
      node->operands[0].use_count() == 1) {
    base = Array(stored_node(node->operands[0]->buffer(), node->type, node->shape, node->place));
  }
  if (node->kind != Kind::Stored || memory_of(*node) == nullptr || !is_unobserved(node, written)) {
    NodePtr copy = is_small(node->size) ? copy_of(*node, node->place) : nullptr;
    if (!copy) return nullptr;
    base = Array(std::move(copy));
  }
  // What was known of the old items no longer holds.
  StoredItems& stored = node->stored();
  stored.range.reset();
  stored.residence.replica = {};
  stored.residence.host_copy = nullptr;
  node->count_as_mask.reset();
  return stored.residence.on_host;
}

bool read(Node& node, std::span<std::byte> items) {
  if (!is_small(node.size) || node.shape.size() > StridedLoops::most_axes) return false;
  const auto lock = lock_graph();
  if (!is_host(node.place)) return false;
  StridedLoops loops(node.shape);
  if (reinterpret_cast<std::uintptr_t>(items.data()) % size_of(accessed_type(node.type)) != 0) return false;
  if (node.type.part == DType::Index || loops.add(node, node.shape) == nullptr) return false;
  if (node.kind == Kind::Stored) return std::memcpy(items.data(), node.residence().on_host, items.size()), true;
  loops.add(items.data(), node.type);
  copy_items(loops, node.type);
  return true;
}

std::optional<IntegerRange> range_of(Node& node) {
  if (!is_small(node.size) || node.count || node.type.part == DType::Index || !is_host(node.place)) return std::nullopt;
  const NodePtr items = node.kind == Kind::View ? copy_of(node, node.place) : node.shared_from_this();
  const std::byte* memory = items ? memory_of(*items) : nullptr;
  if (memory == nullptr) return std::nullopt;
  return lazy::range_of({memory, items->bytes()}, node.type.part);
}

std::optional<HostNumber> item(Base& base, std::int64_t position) {
  if (!is_small(1)) return std::nullopt;
  note_access(base, 1);
  Node& value = *base.untraced_value().node();
  Node& array = unreshaped(value);
  const std::byte* memory = array.kind == Kind::Stored ? array.residence().on_host : nullptr;
  if (memory == nullptr && array.kind == Kind::Stored && array.residence().host_copy)
    memory = array.residence().host_copy->data();
  if (memory == nullptr && !array.is_constant && is_host(value.place)) memory = memory_of(array);
  if (memory == nullptr) return std::nullopt;
  return number_at(memory + position * size_of(buffer_type(value.type)) * value.type.parts(), value.type);
}

void note_read(Node& node) {
  if (node.size != 1 || !is_small(1) || is_host(node.place) || !may_fold(node.place)) return;
  if (node.kind == Kind::View && node.operands[0]->kind == Kind::Stored) note_item_read(*node.operands[0]);
}

bool write(Array& base, const ArrayLayout& layout, const Array& values) {
  if (!is_small(layout.size()) || layout.shape.size() > StridedLoops::most_axes) return false;
  if (!are_together_on_host(base, values)) return false;
  Node& source = *values.node();
  // Values that overlap their destination are read first.
  NodePtr staged;
  if (source.kind == Kind::View && source.operands[0] == base.node() && !source.layout().is_disjoint_from(layout)) {
    staged = copy_of(source, base.place());
    if (!staged) return false;
    // The view lets go of the base's value, which can then be written in place.
    source.store(staged->buffer());
    source.residence().on_host = staged->residence().on_host;
  }
  StridedLoops loops(layout.shape);
  StridedLoops::Operand* from = loops.add(source, source.size == 1 ? std::span<const std::int64_t>() : layout.shape);
  std::byte* memory = from != nullptr ? memory_to_write(base, &layout) : nullptr;
  if (memory == nullptr) return false;
  if (source.size == 1) from->strides = {};
  StridedLoops::Operand& to = loops.add(memory, source.type);
  to.first = layout.offset;
  std::ranges::copy(layout.strides, to.strides.begin());
  copy_items(loops, source.type);
  return true;
}

bool scatter(Base& base, const Array& positions, const Array& values) {
  static auto& kernels = *new KernelsByType();
  const std::array shape = {positions.node()->size};
  if (!is_small(shape[0]) || values.node()->size != shape[0]) return false;
  note_access(base, shape[0]);
  if (!are_together_on_host(base.value(), values) || !are_together_on_host(base.value(), positions)) return false;
  StridedLoops loops(shape);
  if (loops.add(*positions.node(), shape) == nullptr || loops.add(*values.node(), shape) == nullptr) return false;
  std::byte* memory = memory_to_write(base.value(), nullptr);
  if (memory == nullptr) return false;
  std::uint64_t size = base.value().node()->size;
  loops.add(memory, base.type);
  loops.add(&size, uint64).strides = {};
  loops.run(kernels(base.type, positions.dtype()), true, [](const Row& row) {
    for_(0, row.columns(), [&](const Value<>& column) {
      const Value<> position = cast<std::uint64_t>(row.load(0, column)[0]);
      if_(position < row.load(3, column)[0], [&] { row.store(2, position, row.load(1, column)); });
    });
  });
  return true;
}

void note_access(Base& base, std::int64_t items) {
  Array& value = base.untraced_value();
  Node& node = *value.node();
  if (node.kind == Kind::Stored && node.residence().on_host != nullptr) return;
  if (items == 0 || node.count || node.shared || node.may_fail || !is_host(node.place)) return;
  if (!is_small(items)) {
    base.small_accesses = 0;
    return;
  }
  const Node& array = unreshaped(node);
  const bool is_stored = array.kind == Kind::Stored;
  if ((is_stored && is_in_host_memory(array)) || node.growth.is_small || node.is_constant) return;
  if (++base.small_accesses < least_small_accesses + (is_stored ? node.bytes() / bytes_an_access : 0)) return;
  if (!is_stored) {
    // If this leaves it on a GPU, the count goes on.
    return evaluate({value.node()}, Form::Own);
  }
  value = Array(stored_node(items_on(host_device(), node), node.type, node.shape, node.place));
}

}  // namespace treadle::lazy::eager
