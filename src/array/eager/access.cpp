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
NodePtr copy_of(Site site, Node& node, const Place& place) {
  if (node.shape.size() > StridedLoops::most_axes) return nullptr;
  StridedLoops loops(site, node.shape);
  if (loops.add(node, node.shape) == nullptr) return nullptr;
  NodePtr copy = site.new_array(node.type, node.shared_shape, place);
  loops.add(site.memory_of(*copy), node.type);
  copy_items(loops, node.type);
  return copy;
}

/// Whether nothing but its base would see a write to these items of a stored node, or without a layout to any of them.
/// Views of a small part of it that would get memory of their own.
bool make_unobserved(Site site, const NodePtr& node, const ArrayLayout* written) {
  if (node->buffer().range().allocation.use_count() != 1) return false;
  if (node.use_count() == 1) return true;
  if (written == nullptr || node->readers.are_more_than(most_readers)) return false;
  const NodeList readers = node->readers.alive();
  const auto is_view = [](const NodePtr& reader) { return reader->kind == Kind::View; };
  if (1 + std::ranges::count_if(readers, is_view) != node.use_count()) return false;
  return std::ranges::all_of(readers, [&](const NodePtr& reader) {
    if (!is_view(reader) || reader->layout().is_disjoint_from(*written)) return true;
    return 4 * reader->size <= node->size && compute_now(site, *reader);
  });
}

/// Whether the values can be written to the base without moving the base.
bool are_together(const Array& base, const Array& values) {
  return !values.place().device() || values.place() == base.place();
}

/// How often the host has waited for a number from a device that is not its own. The graph's lock guards it.
std::uint32_t numbers_read = 0;

/// Counts a use that a copy on the host would have served, and gives whether they have now cost as much as one.
bool repays_copy(std::uint32_t& uses, const Node& array) {
  if (++uses < least_item_reads + array.bytes() / bytes_an_access) return false;
  uses = 0;
  return true;
}

std::unique_ptr<std::vector<std::byte>> copy_on_host(const Node& array) {
  const Buffer<> items = array.buffer().slice(0, array.extent() * array.type.parts());
  auto copy = std::make_unique<std::vector<std::byte>>(items.bytes());
  about_to_block();
  await_long_work(native::device_of(items)).read_bytes(items, *copy);
  return copy;
}

/// Makes a copy on the host of an array on a GPU, once the program has often waited between taking items from it.
void note_item_taken(Node& array) {
  Residence& residence = array.residence();
  const std::uint64_t bytes = array.buffer().bytes();
  if (std::exchange(residence.numbers_read, numbers_read) == numbers_read) return;
  if (array.shared || array.may_fail || bytes > most_copied_bytes || is_host(array.place) || !may_fold(array.place))
    return;
  if (!array.count && repays_copy(residence.item_reads, array)) residence.host_copy = copy_on_host(array);
}

/// In a loop on a device, a base's pending work runs before it has piled up, so that its items can be used in place.
void note_access_on_device(Base& base, Site site) {
  const NodePtr& value = base.untraced_value().node();
  const Node& array = unreshaped(*value);
  if (array.kind == Kind::Stored || value->is_constant || site.is_small(value->size)) return;
  if (array.is_materialized_whole() || ++base.small_accesses >= least_small_accesses)
    evaluate({value}, Form::Own, Start::WithLaterWork);
}

}  // namespace

Memory memory_to_write(Site site, Array& base, const ArrayLayout* written) {
  const NodePtr& node = base.node();
  if (node->count || node->shared) return {};
  if (node->kind == Kind::View && node.use_count() == 1 && unreshaped(*node).kind == Kind::Stored &&
      node->operands[0].use_count() == 1) {
    base = Array(stored_node(node->operands[0]->buffer(), node->type, node->shape, node->place));
  }
  if (node->kind == Kind::Update) site.memory_of(*node);
  Memory memory = node->kind == Kind::Stored ? site.memory_to_change(*node) : Memory();
  if (!memory || !make_unobserved(site, node, written)) {
    NodePtr copy = site.is_small(node->size) ? copy_of(site, *node, node->place) : nullptr;
    if (!copy) return {};
    base = Array(std::move(copy));
    memory = site.memory_to_change(*node);
  }
  // What was known of the old items no longer holds.
  StoredItems& stored = node->stored();
  stored.range.reset();
  stored.residence.uses_as_indices = 0;
  stored.residence.replica = {};
  stored.residence.host_copy = nullptr;
  node->count_as_mask.reset();
  return memory;
}

bool read(Node& node, std::span<std::byte> items) {
  if (!is_small(node.size) || node.shape.size() > StridedLoops::most_axes) return false;
  const auto lock = lock_graph();
  if (!is_host(node.place)) return false;
  StridedLoops loops(Site(), node.shape);
  if (reinterpret_cast<std::uintptr_t>(items.data()) % size_of(accessed_type(node.type)) != 0) return false;
  if (node.type.part == DType::UIndex || loops.add(node, node.shape) == nullptr) return false;
  if (node.kind == Kind::Stored) return std::memcpy(items.data(), node.residence().on_host, items.size()), true;
  loops.add({items.data()}, node.type);
  copy_items(loops, node.type);
  return true;
}

std::optional<IntegerRange> range_of(Node& node) {
  if (!is_small(node.size) || node.count || node.type.part == DType::UIndex || !is_host(node.place))
    return std::nullopt;
  const NodePtr items = node.kind == Kind::View ? copy_of(Site(), node, node.place) : node.shared_from_this();
  const std::byte* memory = items ? host_memory_of(*items) : nullptr;
  if (memory == nullptr) return std::nullopt;
  return lazy::range_of({memory, items->bytes()}, node.type.part);
}

std::optional<IntegerRange> bounds_in_loop(Node& node) {
  const std::optional<Site> site = Site::of(node.place, node.size);
  if (!site || site->is_host()) return std::nullopt;
  const auto lock = lock_graph();
  Node& array = holder_of(node);
  if (array.kind != Kind::Stored || array.shared || array.may_fail || array.count || array.type.part == DType::UIndex)
    return std::nullopt;
  StoredItems& stored = array.stored();
  if (!stored.range && array.bytes() <= most_copied_bytes && repays_copy(stored.residence.uses_as_indices, array)) {
    stored.range = lazy::range_of(*copy_on_host(array), array.type.part);
  }
  return stored.range;
}

std::optional<HostNumber> item(Base& base, std::int64_t position) {
  if (!is_small(1)) return std::nullopt;
  note_access(base, 1);
  Node& value = *base.untraced_value().node();
  Node& array = unreshaped(value);
  const std::byte* memory = array.kind == Kind::Stored ? array.residence().on_host : nullptr;
  if (memory == nullptr && array.kind == Kind::Stored) {
    if (!array.residence().host_copy) note_item_taken(array);
    if (array.residence().host_copy) memory = array.residence().host_copy->data();
  }
  if (memory == nullptr && !array.is_constant && is_host(value.place)) memory = host_memory_of(array);
  if (memory == nullptr) return std::nullopt;
  return number_at(memory + position * size_of(buffer_type(value.type)) * value.type.parts(), value.type);
}

void note_read(const Node& node) { numbers_read += node.size == 1 ? 1 : 0; }

bool write(Array& base, const ArrayLayout& layout, const Array& values) {
  const std::optional<Site> site = Site::of(base.place(), layout.size());
  if (!site || layout.shape.size() > StridedLoops::most_axes || !are_together(base, values)) return false;
  Node& source = *values.node();
  // Values that overlap their destination are read first.
  const bool is_of_base = source.kind == Kind::View && source.operands[0] == base.node();
  if (is_of_base && !source.layout().is_disjoint_from(layout) && !compute_now(*site, source)) return false;
  StridedLoops loops(*site, layout.shape);
  StridedLoops::Operand* from = loops.add(source, source.size == 1 ? std::span<const std::int64_t>() : layout.shape);
  if (from == nullptr) return false;
  // A loop that decides by single items, and writes numbers that it knows, need not wait for the device again.
  std::unique_ptr<std::vector<std::byte>> host_copy;
  const bool is_one_number = source.is_constant && layout.size() == 1;
  if (is_one_number && base.node()->kind == Kind::Stored) host_copy = std::move(base.node()->residence().host_copy);
  const Memory memory = memory_to_write(*site, base, &layout);
  if (!memory) return false;
  if (host_copy) {
    std::memcpy(host_copy->data() + layout.offset * source.type.bytes(), from->number.data(), source.type.bytes());
    base.node()->residence().host_copy = std::move(host_copy);
  }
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
  const bool is_one_number = values.node()->is_constant;
  if (!is_small(shape[0]) || (values.node()->size != shape[0] && !is_one_number)) return false;
  note_access(base, shape[0]);
  if (!is_host(base.value().place()) || !are_together(base.value(), values) || !are_together(base.value(), positions))
    return false;
  StridedLoops loops(Site(), shape);
  if (loops.add(*positions.node(), shape) == nullptr) return false;
  if (is_one_number ? !loops.add_broadcast(*values.node()) : loops.add(*values.node(), shape) == nullptr) return false;
  const Memory memory = memory_to_write(Site(), base.value(), nullptr);
  if (!memory) return false;
  loops.add(memory, base.type);
  loops.add_number(uint64).number = {static_cast<std::uint64_t>(base.value().node()->size)};
  loops.run(kernels(base.type, positions.dtype()), RowUse::Whole, [](const Row& row) {
    row.for_each_column([&](const Value<>& column) {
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
  if (items == 0 || node.count || node.shared || node.may_fail) return;
  const std::optional<Site> site = Site::of(node.place, items);
  if (!site) {
    base.small_accesses = 0;
    return;
  }
  if (!site->is_host()) return note_access_on_device(base, *site);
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
