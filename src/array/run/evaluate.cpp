#include "treadle/array/evaluate.hpp"

#include <algorithm>

#include "array/placement/placement.hpp"
#include "array/run/reclaim.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/trace.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle {
namespace lazy {
namespace {

std::atomic<bool> fusing = true;

bool is_evaluated(const Node& node, Form form) {
  if (node.kind != Kind::View) return node.kind == Kind::Stored || node.kind == Kind::Constant;
  return node.operands[0]->kind == Kind::Stored &&
         (form == Form::Any || (form != Form::Own && node.layout.is_contiguous()));
}

void note_held_back(const Step& step, const Slots& slots) {
  for (const Slot result : step.results) {
    if (result) slots[result].is_held_back = true;
  }
  if (step.count && slots[step.count].kind == Kind::Stored) slots[step.count].is_held_back = true;
}

void start_held_back(const std::vector<NodePtr>& targets) {
  for (const NodePtr& target : targets) {
    Node& holder = holder_of(*target);
    if (std::exchange(holder.is_held_back, false)) stream_of(native::device_of(holder.buffer)).flush();
  }
}

void run_steps(BoundSchedule bound, const Device& device, Start start) {
  Stream& stream = stream_of(device);
  const Slots& slots = bound.slots;
  for (std::span<const Step> left = *bound.steps; !left.empty();) {
    const Step& first = left[0];
    note_work(device, built_in_costs(device.properties().kind).seconds(work_of(first, slots)));
    // Whoever recorded this work may be reading something else by the time that it fails.
    const ScopedValue defers(stream.state().defers_failures, !first.stage || !slots[first.stage].pending->is_eager);
    const ScopedValue checks(stream.state().input_checks, nullptr);
    const auto joined_end = std::ranges::find(left.subspan(1), false, &Step::joins_previous);
    const std::size_t done = run_pass({left.begin(), joined_end}, slots, stream);
    for (const Step& step : left.first(done)) {
      if (start == Start::WithLaterWork) note_held_back(step, slots);
      bound.release_results(step);
    }
    left = left.subspan(done);
  }
  if (start == Start::Now) stream.flush();
}

void evaluate_automatically(const std::vector<NodePtr>& targets, Form form, Start start) {
  BoundSchedule steps = schedule(targets, form, Target(), is_fusing());
  const Device device = place_steps(steps, form);
  if (device.properties().kind != DeviceKind::Gpu) return run_steps(std::move(steps), device, start);
  if (device.properties().target.is_wgsl()) {
    // What it holds would count as wanted.
    steps = {};
    steps = schedule(targets, form, device.properties().target, is_fusing());
  }
  std::string refusal;
  try {
    return run_steps(std::move(steps), device, start);
  } catch (const UnsupportedError& error) {
    refusal = error.what();
  } catch (const OutOfMemoryError& error) {
    refusal = error.what();
  }
  note_fallback(concat("work would move from ", device.name(), " to the host: ", refusal));
  run_steps(schedule(targets, form, Target(), is_fusing()), host_device(), start);
}

}  // namespace

bool is_fusing() { return fusing; }

std::vector<std::vector<NodePtr>> by_place(std::vector<NodePtr> targets, Form form) {
  std::vector<std::vector<NodePtr>> groups;
  for (NodePtr& target : targets) {
    if (is_evaluated(*target, form)) continue;
    const auto group = std::ranges::find(groups, target->place, [](const auto& others) { return others[0]->place; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(std::move(target));
  }
  return groups;
}

void evaluate(std::vector<NodePtr> targets, Form form, Start start) {
  if (form == Form::ForHost) start = Start::WithLaterWork;
  if (start == Start::Now) start_held_back(targets);
  for (const std::vector<NodePtr>& group : by_place(std::move(targets), form)) {
    if (const std::optional<Device>& device = group[0]->place.device()) {
      run_steps(schedule(group, form, device->properties().target, is_fusing()), *device, start);
    } else {
      evaluate_automatically(group, form, start);
    }
  }
  reclaim_after_evaluation();
}

}  // namespace lazy

void eval(const std::vector<Array>& arrays) {
  const auto lock = lazy::lock_graph();
  lazy::evaluate(map_list(arrays, [](const Array& array) { return array.node(); }), lazy::Form::Any);
}

bool set_fusion(bool fuses) { return lazy::fusing.exchange(fuses); }

}  // namespace treadle
