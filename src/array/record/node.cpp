#include "array/record/node.hpp"

#include <algorithm>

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

constinit Mutex graph_mutex;
thread_local unsigned graph_lock_depth = 0;

}  // namespace

GraphLock::GraphLock() : depth_(graph_lock_depth) {
  if (depth_ == 0) graph_mutex.lock();
  ++depth_;
}

GraphLock::~GraphLock() {
  if (--depth_ == 0) graph_mutex.unlock();
}

Node::Node(Kind kind, ItemType type, Shape shape, Place place)
    : kind(kind), type(type), shape(std::move(shape)), size(checked_size(this->shape)), place(std::move(place)) {}

void Node::store(Buffer<> items) {
  kind = Kind::Stored;
  buffer = std::move(items);
  operands.clear();
  formula.reset();
  was_computed = false;
  growth = {.stored = 1};
  stored_bytes = buffer.bytes();
  if (buffer.bytes() >= medium_bytes) note_stored_array(shared_from_this());
}

NodePtr stored_node(const Buffer<>& buffer, ItemType type, const Shape& shape, const Place& place) {
  auto node = std::make_shared<Node>(Kind::Stored, type, shape, place);
  node->store(buffer);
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
    others_.reserve(2 * others_.size());
  }
  if (others_.empty() && is_gone(first_)) {
    first_ = reader;
  } else {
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

std::vector<NodePtr> Readers::alive() {
  std::vector<NodePtr> found;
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
