#include "array/record/writes.hpp"

#include <ranges>

#include "array/eager/eager.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

/// Writes are recorded until there are this many, or they have this many items. More would leave the device idle.
constexpr std::size_t most_pending_writes = 96;
constexpr std::int64_t most_pending_items = 1 << 21;
/// So many repay a schedule and the launch of a graph.
constexpr std::size_t least_writes_in_loop = 48;

/// A thread's writes that have not started.
///
/// A loop's are started at the same point of its body each time, so that they make the same graph, whose schedule and
/// plan are then reused. A hash of the last few writes identifies the point.
class PendingWrites {
 public:
  static PendingWrites& own() {
    thread_local PendingWrites writes;
    return writes;
  }

  /// Before a write of so many items, behind which the graph is so deep.
  void make_room(std::int64_t items, std::uint32_t depth) {
    // A cut before the largest write leaves the boundary updates of a step together.
    const std::size_t most_writes = items >= largest_ ? most_pending_writes : most_pending_writes * 3 / 2;
    const bool is_full =
        writes_.size() >= most_writes || items_ + items > most_pending_items || depth > most_depth * 2 / 3;
    const bool is_the_point = signature_ == point_;
    if (!is_full && (!is_the_point || writes_.size() < least_writes_in_loop)) return;
    // A body of long writes is cut more than once, and one of those cuts keeps the phase.
    if (is_the_point) cuts_since_point_ = 0;
    if (!is_the_point && ++cuts_since_point_ > 2) point_ = signature_;
    start();
  }

  void add(const NodePtr& write, std::int64_t items, std::uint64_t kind) {
    writes_.push_back(write);
    items_ += items;
    largest_ = std::max(largest_, items);
    signature_ = (signature_ << 16) + Digest().add(kind).add(items).add(write->size).low;
  }

  void start() {
    std::vector<NodePtr> latest;
    for (const std::weak_ptr<Node>& write : writes_) {
      // The others run as part of these, and holding them would keep their memory from being overwritten.
      if (NodePtr node = write.lock(); node && node->handles > 0 && node->kind != Kind::Stored)
        latest.push_back(std::move(node));
    }
    writes_.clear();
    items_ = largest_ = 0;
    if (!latest.empty()) evaluate(std::move(latest), Form::Any, Start::WithLaterWork);
  }

 private:
  std::vector<std::weak_ptr<Node>> writes_;  ///< Oldest first.
  std::int64_t items_ = 0;
  std::int64_t largest_ = 0;
  std::uint64_t signature_ = 0;
  std::uint64_t point_ = 0;
  unsigned cuts_since_point_ = 2;
};

/// The node that holds all of the array's items in order, with any reshape taken off.
NodePtr whole_node(const Array& array) {
  NodePtr node = resolved(array);
  if (node->kind != Kind::View || !node->layout().is_contiguous()) return node;
  const NodePtr& parent = node->operands[0];
  return parent->extent() == node->size && !parent->is_counted() ? parent : node;
}

Place place_of_memory(const Array& shared) { return native::device_of(holder_of(*shared.node()).buffer()); }

}  // namespace

void start_pending_writes() { PendingWrites::own().start(); }

void require_sound(const Array& array) {
  const NodePtr& node = array.node();
  if (!node->may_fail) return;
  evaluate({node}, Form::Any);
  Node& holder = holder_of(*node);
  if (holder.kind == Kind::Stored) await_long_work(native::device_of(holder.buffer())).state().verify(holder.buffer());
  node->may_fail = holder.may_fail = false;
}

void write_whole(Array& base, const Array& values) {
  if (base.node()->shared) return write_strided(base, ArrayLayout::row_major(base.shape()), values);
  const Place place = common_place("assignment", std::array{base, values});
  require_sound(values);
  base = values.place() == place ? detach(values) : values.to_device(place);
}

void write_strided(Array& base, const ArrayLayout& layout, const Array& values) {
  if (eager::write(base, layout, values)) return;
  const std::int64_t items = layout.size();
  const bool is_shared = base.node()->shared;
  if (items == base.size() && items != 0 && !is_shared && layout.is_nested()) {
    const Array all = values.size() == items ? values : strided_view(values, {items}, {0});
    return write_whole(base, with_shape(strided_view(all, layout.inverse()), base.shape()));
  }
  const Place place = common_place("assignment", std::array{base, values});
  require_sound(values);
  if (items == 0) return;
  require_sound(base);
  PendingWrites& pending = PendingWrites::own();
  pending.make_room(items, std::max(base.node()->growth.depth, values.node()->growth.depth));

  auto update = make_node(Kind::Update, base.dtype(), base.node()->count ? base.shape() : base.node()->shared_shape,
                          is_shared ? place_of_memory(base) : place, merged_layout(layout));
  update->writes_through = is_shared;
  // Shared values may lie in the very memory that is written.
  update->operands.push_back(whole_node(base));
  update->operands.push_back(is_shared ? resolved(detach(values)) : resolved(values));
  if (admit(update)) evaluate({update}, Form::Any);
  if (is_shared) return;
  pending.add(update, items, Digest().add(layout.offset).add(update->operands[1]->growth.weight).low);
  base = Array(std::move(update));
}

std::vector<Array> write_by_stage(std::span<Array* const> bases, OperationCall call, bool is_eager) {
  start_pending_writes();
  call.operation.access.overwritten_inputs = static_cast<unsigned>(bases.size());
  std::optional<Place> shared_place;
  for (const Array* base : bases) {
    if (base->node()->shared) shared_place = place_of_memory(*base);
  }
  if (shared_place) {
    for (Array& input : call.inputs) input = detach(input);
    for (std::vector<Array>& source : call.sources) source = map_list(source, detach);
    call.place = *shared_place;
  }
  for (const Array* base : std::views::reverse(bases)) {
    call.operation.outputs.insert(call.operation.outputs.begin(), {base->shape(), base->dtype()});
    call.inputs.insert(call.inputs.begin(), Array(whole_node(*base)));
  }
  NodePtr node = stage_node(std::move(call));
  node->writes_through = shared_place.has_value();
  node->pending().is_eager = is_eager;
  std::vector<Array> outputs;
  const bool must_run = record_outputs(node, outputs) || is_eager;
  // The old values must not be held while the stage runs, or their memory could not be overwritten.
  const auto inputs = inputs_of(*node);
  const std::vector<std::weak_ptr<Node>> former(inputs.begin(), inputs.end());
  node.reset();
  for (std::size_t k = 0; k < bases.size(); ++k) {
    if (bases[k]->node()->shared) continue;
    *bases[k] = outputs[k];
    PendingWrites::own().add(outputs[k].node(), most_pending_items, 0);
  }
  try {
    if (must_run) evaluate({outputs[0].node()}, Form::Any);
  } catch (...) {
    // A former value is gone if the stage stored its results before the failure.
    for (std::size_t k = 0; k < bases.size(); ++k) {
      if (NodePtr kept = former[k].lock()) *bases[k] = with_shape(Array(std::move(kept)), outputs[k].shape());
    }
    throw;
  }
  return sublist(outputs, bases.size());
}

}  // namespace treadle::lazy

std::vector<treadle::Array> treadle::update(Array& target, Stage stage) {
  const auto lock = lazy::lock_graph();
  target = detach(target);
  return lazy::write_by_stage(std::array{&target}, lazy::call_of(std::move(stage)), true);
}
