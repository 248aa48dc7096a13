#include <algorithm>
#include <utility>

#include "array/compile/call_trace.hpp"
#include "array/eager/eager.hpp"
#include "array/run/reclaim.hpp"
#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle {
namespace {

using lazy::constant_node;

Array weak_number(const HostNumber& number, ItemType type) {
  lazy::NodePtr node = constant_node(number, type, Place::automatic());
  node->weak = true;
  return Array(std::move(node));
}

/// Guards `known_to`. The graph's lock may be held for as long as a kernel compiles.
std::unique_lock<Mutex> lock_counts() {
  static Mutex mutex;
  return std::unique_lock(mutex);
}

bool is_known_here(const lazy::Node& count) {
  if (!count.is_read) return false;
  const auto lock = lock_counts();
  return std::ranges::count(count.known_count->known_to, std::this_thread::get_id()) != 0;
}

}  // namespace

std::string shape_text(const Shape& shape) {
  return concat("(", join(map_list(shape, [](std::int64_t side) { return concat(side); })),
                shape.size() == 1 ? ",)" : ")");
}

Array::Array(lazy::NodePtr node) noexcept : node_(std::move(node)) {
  if (node_) node_->handles.fetch_add(1, std::memory_order_relaxed);
}

// The counts tell a compiled function that a variable which it captured may now be another array.
Array& Array::operator=(Array other) noexcept {
  node_.swap(other.node_);
  for (lazy::Node* node : {node_.get(), other.node_.get()}) {
    if (node == nullptr) continue;
    node->assignments.store(node->assignments.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  return *this;
}

Array::~Array() {
  if (!node_ || node_->handles.fetch_sub(1, std::memory_order_relaxed) != 1) return;
  if (node_->stored_bytes >= lazy::medium_bytes && node_.use_count() > 1) lazy::note_dropped_array(node_);
}

const lazy::NodePtr& Array::node() const {
  if (!node_) throw ArgumentError("an Array is used before it was given a value");
  return node_;
}

Array Array::constant(const HostNumber& number, ItemType type, const Place& place) {
  if (number.real.type != type.part || (type.is_complex && number.imag.type != type.part)) {
    throw ArgumentError(concat("constant: a number of ", name_of(number.real.type), " for an array of ", type.name()));
  }
  return Array(constant_node({number.real, type.is_complex ? number.imag : Scalar(type.part, 0)}, type, place));
}

Array Array::weak(Scalar number) {
  if (is_float(number.type)) {
    number = number.as_double();
  } else if (number.type != DType::Bool) {
    number = number.adapted(DType::I64).value_or(number);
  }
  return weak_number({number, Scalar(number.type, 0)}, number.type);
}

Array Array::weak(double real, double imag) { return weak_number({real, imag}, complex128); }

ItemType Array::dtype() const { return node()->type; }
std::size_t Array::ndim() const { return node()->shape.size(); }
bool Array::is_counted() const { return node()->count && !is_known_here(*node_->count); }
const Place& Array::place() const { return node()->place; }
bool Array::is_weak() const { return node()->weak; }

std::optional<HostNumber> Array::known_number() const {
  if (!node()->is_constant) return std::nullopt;
  if (lazy::CallTrace::is_any_running()) lazy::CallTrace::note_use(node_);
  return node_->number();
}

std::optional<IntegerRange> Array::known_range() const {
  if (!is_integer(dtype().part)) return std::nullopt;
  if (const std::optional<HostNumber> number = known_number()) {
    if (const auto whole = number->real.adapted(DType::I64))
      return IntegerRange{whole->as_signed(), whole->as_signed()};
    return std::nullopt;
  }
  const auto lock = lazy::lock_graph();
  if (node_->shared) return std::nullopt;
  lazy::Node& holder = lazy::holder_of(*node_);
  if (holder.kind == lazy::Kind::Stored && holder.stored().range && node_->size == holder.size &&
      (&holder == node_.get() || node_->layout().is_contiguous())) {
    if (lazy::CallTrace::is_any_running()) lazy::CallTrace::note_use(node_);
    return holder.stored().range;
  }
  return lazy::eager::range_of(*node_);
}

const Shape& Array::capacity() const {
  return node()->count && !is_counted() ? node_->count->known_count->shape : node_->shape;
}

void lazy::read_count(Node& node) {
  Node& count = *node.count;
  if (!count.is_read) {
    const auto items = Array(node.count).item<std::uint64_t>();
    if (std::cmp_greater(items, node.size)) {
      throw ExecutionError(concat("an array's count is ", items, ", above its capacity of ", node.size));
    }
    const auto lock = lock_graph();
    if (!count.is_read) count.known_count = std::make_unique<KnownCount>(Shape{static_cast<std::int64_t>(items)});
    count.is_read = true;
  }
  if (node.stored_bytes >= large_bytes) shrink_to_fit(node);
}

const Shape& Array::shape() const {
  if (!is_counted()) return capacity();
  lazy::read_count(*node_);
  lazy::KnownCount& count = *node_->count->known_count;
  const auto lock = lock_counts();
  count.known_to.push_back(std::this_thread::get_id());
  return count.shape;
}

std::int64_t Array::size() const { return node()->count ? shape()[0] : node_->size; }

std::optional<Device> Array::location() const {
  const auto lock = lazy::lock_graph();
  const lazy::Node& holder = lazy::holder_of(*node());
  if (holder.kind != lazy::Kind::Stored) return std::nullopt;
  return native::device_of(holder.buffer());
}

}  // namespace treadle
