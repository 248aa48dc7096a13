#include "array/record/writes.hpp"

#include <ranges>

#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "array/schedule/small_steps.hpp"
#include "base/lists.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

/// So many small writes are recorded before they start.
constexpr std::size_t most_pending_writes = 96;

/// This thread's, oldest first.
std::vector<std::weak_ptr<Node>>& pending_writes() {
  thread_local std::vector<std::weak_ptr<Node>> writes;
  return writes;
}

// A large write gains nothing by waiting for the next one, and the device would stand idle.
void make_room_for_write(bool is_large) {
  if (is_large || pending_writes().size() >= most_pending_writes) start_pending_writes();
}

/// The node that holds all of the array's items in order, with any reshape taken off.
NodePtr whole_node(const Array& array) {
  NodePtr node = resolved(array);
  if (node->kind != Kind::View || !node->layout.is_contiguous()) return node;
  const NodePtr& parent = node->operands[0];
  return parent->extent() == node->size && !parent->is_counted() ? parent : node;
}

Place place_of_memory(const Array& shared) { return native::device_of(holder_of(*shared.node()).buffer); }

}  // namespace

void start_pending_writes() {
  std::vector<NodePtr> latest;
  for (const std::weak_ptr<Node>& write : std::exchange(pending_writes(), {})) {
    // The others run as part of these, and holding them would keep their memory from being overwritten.
    if (NodePtr node = write.lock(); node && node->handles > 0) latest.push_back(std::move(node));
  }
  evaluate(std::move(latest), Form::Any, Start::WithLaterWork);
}

void require_sound(const Array& array) {
  const NodePtr& node = array.node();
  if (!node->may_fail) return;
  evaluate({node}, Form::Any);
  Node& holder = holder_of(*node);
  if (holder.kind == Kind::Stored) await_long_work(native::device_of(holder.buffer)).state().verify(holder.buffer);
  node->may_fail = holder.may_fail = false;
}

void write_whole(Array& base, const Array& values) {
  if (base.node()->shared) return write_strided(base, ArrayLayout::row_major(base.shape()), values);
  const Place place = common_place("assignment", std::array{base, values});
  require_sound(values);
  base = values.place() == place ? detach(values) : values.to_device(place);
}

void write_strided(Array& base, const ArrayLayout& layout, const Array& values) {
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
  make_room_for_write(!is_small_write(items, base.size()));

  auto update =
      std::make_shared<Node>(Kind::Update, base.dtype(), base.shape(), is_shared ? place_of_memory(base) : place);
  update->layout = layout.merged();
  update->writes_through = is_shared;
  // Shared values may lie in the very memory that is written.
  update->operands = {whole_node(base), resolved(is_shared ? detach(values) : values)};
  if (admit(update)) evaluate({update}, Form::Any);
  if (is_shared) return;
  pending_writes().push_back(update);
  base = Array(std::move(update));
}

std::vector<Array> write_by_stage(std::span<Array* const> bases, Stage stage, bool is_eager) {
  make_room_for_write(true);
  stage.overwrites_input = static_cast<unsigned>(bases.size());
  std::optional<Place> shared_place;
  for (const Array* base : bases) {
    if (base->node()->shared) shared_place = place_of_memory(*base);
  }
  if (shared_place) {
    for (Array& input : stage.inputs) input = detach(input);
    for (std::vector<Array>& source : stage.sources) source = map_list(source, detach);
    stage.place = *shared_place;
  }
  for (const Array* base : std::views::reverse(bases)) {
    stage.outputs.insert(stage.outputs.begin(), {base->shape(), base->dtype()});
    stage.inputs.insert(stage.inputs.begin(), Array(whole_node(*base)));
  }
  NodePtr node = stage_node(std::move(stage));
  node->writes_through = shared_place.has_value();
  node->pending->is_eager = is_eager;
  std::vector<Array> outputs;
  const bool must_run = record_outputs(node, outputs) || is_eager;
  // The old values must not be held while the stage runs, or their memory could not be overwritten.
  const auto inputs = inputs_of(*node);
  const std::vector<std::weak_ptr<Node>> former(inputs.begin(), inputs.end());
  node.reset();
  for (std::size_t k = 0; k < bases.size(); ++k) {
    if (bases[k]->node()->shared) continue;
    *bases[k] = outputs[k];
    pending_writes().push_back(outputs[k].node());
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
  return lazy::write_by_stage(std::array{&target}, std::move(stage), true);
}
