// An array's way into and out of memory that others see.
#include "array/run/memory.hpp"

#include <cstring>

#include "array/eager/eager.hpp"
#include "array/placement/placement.hpp"
#include "array/record/writes.hpp"
#include "array/run/reclaim.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/plan/capture.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle {
namespace {

using lazy::Kind;
using lazy::Node;
using lazy::NodePtr;

using lazy::stored_node;

/// Up to this many integers have their range noted as they are uploaded, in case they serve as indices.
constexpr std::int64_t most_scanned_items = 1 << 12;

Buffer<> copy_of(const Buffer<>& items, const Device& device) {
  const Buffer<> copy(device, items.type(), items.size());
  stream_of(device).copy(copy, items);
  return copy;
}

Array over_tensor(const Tensor& tensor, bool is_complex, bool shared) {
  const ItemType type(tensor.buffer().type(), is_complex);
  const auto parts = static_cast<std::int64_t>(type.parts());
  ArrayLayout layout = {Shape(tensor.shape().begin(), tensor.shape().end()), tensor.strides(),
                        static_cast<std::int64_t>(tensor.offset())};
  Buffer<> buffer = tensor.buffer();
  if (is_complex) {
    bool paired = size_of(type.part) >= 4 && is_float(type.part) && tensor.rank() > 0 && layout.shape.back() == 2;
    for (std::size_t axis = 0; paired && tensor.size() != 0 && axis < tensor.rank(); ++axis) {
      paired = axis + 1 == tensor.rank() ? layout.strides[axis] == 1
                                         : layout.shape[axis] == 1 || layout.strides[axis] % 2 == 0;
    }
    if (!paired) throw ArgumentError("complex items are adjacent pairs of f32 or f64, along a last axis of 2");
    layout.shape.pop_back();
    layout.strides.pop_back();
    for (std::int64_t& stride : layout.strides) stride /= 2;
    buffer = buffer.slice(std::min<std::uint64_t>(layout.offset % 2, buffer.size()));
    layout.offset /= 2;
  }
  const std::int64_t items = static_cast<std::int64_t>(buffer.size()) / parts;
  const ArrayLayout merged = layout.merged();
  const bool whole = merged.is_contiguous() && tensor.size() == buffer.size();
  const NodePtr node = stored_node(buffer, type, whole ? layout.shape : Shape{items}, native::device_of(buffer));
  node->shared = shared;
  return Array(whole ? node : lazy::make_view(node, layout.shape, layout));
}

Tensor tensor_over(const Buffer<>& buffer, ItemType type, const Shape& shape, Shape strides, std::int64_t offset) {
  Tensor::Shape sides(shape.begin(), shape.end());
  for (std::int64_t& stride : strides) stride *= type.parts();
  if (type.is_complex) {
    sides.push_back(2);
    strides.push_back(1);
  }
  return {buffer, sides, strides, static_cast<std::uint64_t>(offset) * type.parts()};
}

/// A stored node's buffer, which the caller may give to a stream.
Buffer<> lent(Node& node) { return lazy::items_on(native::device_of(node.buffer()), node); }

/// The items in consecutive memory, with the capacity of a counted array.
Buffer<> consecutive(const Array& array, lazy::Form form) {
  const auto lock = lazy::lock_graph();
  const NodePtr node = lazy::packed(array.node());
  lazy::evaluate({node}, form);
  return lazy::items_on(native::device_of(lazy::holder_of(*node).buffer()), *node);
}

Buffer<> cut_to_size(const Buffer<>& buffer, const Array& array) {
  return buffer.slice(0, static_cast<std::uint64_t>(array.size()) * array.dtype().parts());
}

}  // namespace

std::optional<IntegerRange> lazy::range_of(std::span<const std::byte> items, DType type) {
  IntegerRange range = {INT64_MAX, INT64_MIN};
  for (std::size_t first = 0; first < items.size(); first += size_of(type)) {
    Scalar item(type, 0);
    std::memcpy(&item.bits, &items[first], size_of(type));
    if (is_unsigned(type) && item.bits > INT64_MAX) return std::nullopt;
    const std::int64_t number = is_signed(type) ? item.as_signed() : static_cast<std::int64_t>(item.bits);
    range = {std::min(range.least, number), std::max(range.most, number)};
  }
  return items.empty() ? IntegerRange() : range;
}

Array Array::from_host(std::span<const std::byte> items, ItemType type, const Shape& shape, const Place& place) {
  const auto node = lazy::make_node(Kind::Stored, type, shape, place);
  if (items.size() != node->bytes()) {
    throw ArgumentError(concat("an array of ", type.name(), " with the shape ", shape_text(shape), " has ",
                               node->bytes(), " bytes, not ", items.size()));
  }
  lazy::reclaim_before_upload(items.size());
  const Device device = place.device() ? *place.device() : lazy::host_device();
  const Buffer<> buffer(device, lazy::buffer_type(type), node->size * type.parts());
  stream_of(device).write_bytes(buffer, items);
  node->store(buffer);
  if (is_integer(type.part) && node->size <= most_scanned_items)
    node->stored().range = lazy::range_of(items, type.part);
  return Array(node);
}

Array Array::from_host_indices(std::span<const std::byte> items, ItemType type, const Shape& shape,
                               const Place& place) {
  Array indices = from_host(items, type, shape, place);
  std::optional<IntegerRange>& range = indices.node_->stored().range;
  if (is_integer(type.part) && !range) range = lazy::range_of(items, type.part);
  return indices;
}

Array Array::adopt(const Tensor& tensor, bool is_complex) { return over_tensor(tensor, is_complex, false); }
Array Array::borrow(const Tensor& tensor, bool is_complex) { return over_tensor(tensor, is_complex, true); }

Array Array::to_device(const Place& place) const {
  if (place == this->place()) return *this;
  if (const auto number = known_number()) return constant(*number, dtype(), place);
  Buffer<> items = buffer();
  const Device device = place.device().value_or(native::device_of(items));
  if (device != native::device_of(items) || node_->shared) items = copy_of(items, device);
  const NodePtr moved = stored_node(items, dtype(), shape(), place);
  moved->stored().range = known_range();
  const auto lock = lazy::lock_graph();
  moved->may_fail = node_->may_fail;
  return Array(moved);
}

// A counted array is evaluated before its count is read, since the same pass gives both.
Buffer<> Array::buffer() const { return cut_to_size(consecutive(*this, lazy::Form::Consecutive), *this); }

std::size_t Array::ready_size(ItemType wanted) const {
  if (wanted != dtype()) throw ArgumentError(concat("the array holds ", dtype().name(), ", not ", wanted.name()));
  if (is_counted()) consecutive(*this, lazy::Form::ForHost);
  return size();
}

void Array::read(std::span<std::byte> items) const {
  const std::uint64_t bytes = ready_size(dtype()) * dtype().bytes();
  if (items.size() != bytes) {
    throw ArgumentError(
        concat("read: an array of the shape ", shape_text(shape()), " has ", bytes, " bytes, not ", items.size()));
  }
  if (const auto number = known_number()) {
    const std::size_t part = size_of(dtype().part);
    std::memcpy(items.data(), &number->real.bits, part);
    if (dtype().is_complex) std::memcpy(items.data() + part, &number->imag.bits, part);
    return;
  }
  if (lazy::eager::read(*node_, items)) return;
  const Buffer<> buffer = cut_to_size(consecutive(*this, lazy::Form::ForHost), *this);
  lazy::await_long_work(native::device_of(buffer)).read_bytes(buffer, items);
  const auto lock = lazy::lock_graph();
  node_->may_fail = false;
  lazy::eager::note_read(*node_);
}

Tensor Array::tensor() const {
  if (!node()->count) {
    const auto lock = lazy::lock_graph();
    lazy::evaluate({node_}, lazy::Form::Any);
    const auto layout =
        node_->kind == Kind::View && node_->size != 0 ? node_->layout().reshaped(shape()) : std::nullopt;
    if (layout) return tensor_over(lent(*node_->operands[0]), dtype(), shape(), layout->strides, layout->offset);
  }
  const Buffer<> items = buffer();
  return tensor_over(items, dtype(), shape(), row_major_strides(shape()), 0);
}

Tensor Array::share() {
  Capture::abandon("it hands memory to another library");
  Tensor own = tensor();
  const auto lock = lazy::lock_graph();
  Node& holder = lazy::holder_of(*node_);
  const bool seen =
      holder.kind == Kind::Stored && own.buffer().range().allocation == holder.buffer().range().allocation;
  if (seen && holder.shared) return own;
  // The holder and `own` account for two users of the memory.
  const bool alone = seen && node_.use_count() == 1 && holder.weak_from_this().use_count() == 1 &&
                     holder.buffer().range().allocation.use_count() == 2;
  if (alone) {
    holder.shared = node_->shared = true;
    holder.residence() = {};
    return own;
  }
  lazy::make_shared_memory(*this);
  return tensor();
}

Buffer<> lazy::make_shared_memory(Array& array) {
  Capture::abandon("it hands memory to another library");
  if (array.node()->shared && array.node()->kind == Kind::Stored) return array.node()->buffer();
  const NodePtr node = [&] {
    const Buffer<> items = array.buffer();
    return stored_node(items, array.dtype(), array.shape(), array.place());
  }();
  array = Array(node);
  // The old node is gone by now unless something else would see the other library's writes.
  Buffer<>& memory = node->stored().buffer;
  if (memory.range().allocation.use_count() != 1) memory = copy_of(memory, native::device_of(memory));
  node->shared = true;
  return node->buffer();
}

Buffer<> lazy::same_bytes_as(const Buffer<>& items, ItemType type) {
  const bool is_aligned = items.range().offset % type.bytes() == 0;
  return (is_aligned ? items : copy_of(items, native::device_of(items))).reinterpret(buffer_type(type));
}

Array lazy::reinterpreted(const Array& array, ItemType type) {
  if (array.dtype() == type) return array;
  const auto lock = lock_graph();
  const Shape shape = {array.size() * array.dtype().bytes() / type.bytes()};
  const Node& own = *array.node();
  if (own.kind == Kind::Stored && own.shared) {
    const NodePtr alias = stored_node(same_bytes_as(own.buffer(), type), type, shape, own.place);
    alias->shared = true;
    return Array(alias);
  }
  const NodePtr stage = stage_node(
      {.operation = {"view", Reinterpretation(), {{shape, type}}}, .inputs = {Array(resolved(detach(array)))}});
  std::vector<Array> outputs;
  record_outputs(stage, outputs);
  return outputs[0];
}

}  // namespace treadle
