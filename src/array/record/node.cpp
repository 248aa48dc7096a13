#include "array/record/node.hpp"

#include <algorithm>
#include <cstring>

#include "array/record/shape_size.hpp"
#include "array/run/reclaim.hpp"
#include "base/fork.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::lazy {
namespace {

std::int64_t checked_size(const Shape& shape) {
  if (shape.size() > Array::most_axes) {
    throw ArgumentError(concat("an array has at most ", Array::most_axes, " axes, not ", shape.size()));
  }
  return size_of_shape("array", shape);
}

Mutex graph_mutex;
thread_local unsigned graph_lock_depth = 0;

}  // namespace

GraphLock::GraphLock() : depth_(graph_lock_depth) {
  if (depth_ == 0) graph_mutex.lock();
  ++depth_;
}

GraphLock::~GraphLock() {
  if (--depth_ == 0) graph_mutex.unlock();
}

SharedShape::SharedShape(Shape shape) {
  if (shape.empty()) return;
  size_ = checked_size(shape);
  shape_ = std::allocate_shared<Shape>(Recycling<Shape>(), std::move(shape));
}

std::uint64_t Mark::new_walk() {
  static std::uint64_t walks = 0;
  return ++walks;
}

// NOLINTBEGIN(modernize-pass-by-value): callers keep their Place, so that would add a move to each node.
Node::Node(Kind kind, ItemType type, SharedShape&& shape, const Place& place, Payload&& payload)
    : kind(kind),
      is_constant(false),
      type(type),
      shared_shape(std::move(shape)),
      size(shared_shape.size()),
      place(place),
      payload_(std::move(payload)) {}

Node::Node(const HostNumber& number, ItemType type, const Place& place)
    : kind(Kind::Constant),
      is_constant(true),
      type(type),
      size(1),
      place(place),
      growth{.weight = constant_weight},
      payload_(number) {}
// NOLINTEND(modernize-pass-by-value)

void Node::store(Buffer<> items) {
  const std::uint64_t held_bytes = items.bytes();
  kind = Kind::Stored;
  payload_.emplace<StoredItems>(std::move(items));
  operands.clear();
  was_computed = false;
  growth = {.stored = 1};
  stored_bytes.store(held_bytes, std::memory_order_relaxed);
  if (held_bytes >= medium_bytes) note_stored_array(shared_from_this());
}

NodePtr constant_node(const HostNumber& number, ItemType type, const Place& place) {
  return std::allocate_shared<Node>(Recycling<Node>(), number, type, place);
}

HostNumber number_at(const void* item, ItemType type) {
  const std::size_t bytes = size_of(buffer_type(type));
  const auto part = [&](const void* from) {
    std::uint64_t bits = 0;
    // A copy of a known size needs no call.
    switch (bytes) {
      case 8: std::memcpy(&bits, from, 8); break;
      case 4: std::memcpy(&bits, from, 4); break;
      default: std::memcpy(&bits, from, bytes);
    }
    return Scalar(type.part, bits);
  };
  return {part(item), type.is_complex ? part(static_cast<const std::byte*>(item) + bytes) : Scalar(type.part, 0)};
}

NodePtr stored_node(Buffer<> buffer, ItemType type, const Shape& shape, const Place& place) {
  NodePtr node = make_node(Kind::Stored, type, shape, place);
  node->store(std::move(buffer));
  return node;
}

bool Readers::is_gone(const std::weak_ptr<Node>& reader) {
  if (reader.expired()) return true;
  const NodePtr node = reader.lock();
  return !node || node->kind == Kind::Stored;
}

void Readers::add(const NodePtr& reader) {
  const std::weak_ptr<Node>& last = others_.empty() ? first_ : others_.back();
  if (!last.owner_before(reader) && !reader.owner_before(last)) return;
  if (others_.size() == others_.capacity()) {
    std::erase_if(others_, is_gone);
    if (!others_.empty()) others_.reserve(2 * others_.size());
  }
  if (others_.empty() && is_gone(first_)) {
    first_ = reader;
  } else {
    others_.reserve(8);
    others_.push_back(reader);
  }
}

bool Readers::are_more_than(std::size_t limit) {
  if (others_.size() <= limit) return false;
  std::size_t found = 0;
  auto first = others_.end();
  while (first != others_.begin() && found <= limit) found += is_gone(*--first) ? 0 : 1;
  others_.erase(std::remove_if(first, others_.end(), is_gone), others_.end());
  return found > limit;
}

NodeList Readers::alive() {
  NodeList found;
  const auto take = [&](const std::weak_ptr<Node>& reader) {
    NodePtr node = reader.lock();
    if (!node || node->kind == Kind::Stored) return true;
    found.push_back(std::move(node));
    return false;
  };
  take(first_);
  std::erase_if(others_, take);
  return found;
}

}  // namespace treadle::lazy
