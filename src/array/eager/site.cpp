#include "array/eager/site.hpp"

#include "array/run/run.hpp"
#include "array/run/streams.hpp"

namespace treadle::lazy::eager {

Memory Site::device_memory_of(Node& node) const {
  if (node.count || node.shared || node.may_fail) return {};
  if (node.kind != Kind::Stored) {
    if (!is_small(node.size) && !node.is_materialized_whole()) return {};
    if (!compute_now(*this, node)) evaluate({node.shared_from_this()}, Form::Own, Start::WithLaterWork);
  }
  const StatementQueue& queue = loops_->queue();
  Allocation* own = node.buffer().range().allocation.get();
  if (own->device != queue.device().state()) return queue.memory_of(items_on(queue.device(), node), node.type);
  std::byte*& address = node.residence().on_device;
  if (address == nullptr) address = queue.memory_of(node.buffer(), node.type).address;
  return {address, own};
}

Memory Site::memory_to_change(Node& stored) const {
  if (is_host()) return memory_of(stored);
  if (stored.buffer().range().allocation->device != loops_->queue().device().state()) return {};
  stored.residence().is_held_back = true;
  return memory_of(stored);
}

NodePtr Site::new_array(ItemType type, SharedShape shape, const Place& place) const {
  if (is_host()) return new_host_array(type, std::move(shape), place);
  NodePtr node = make_node(Kind::Stored, type, std::move(shape), place);
  node->store(Buffer<>(loops_->queue().device(), buffer_type(type), node->size * type.parts()));
  node->residence().is_held_back = true;
  return node;
}

}  // namespace treadle::lazy::eager
