#include "treadle/array/evaluate.hpp"

#include <algorithm>

#include "array/compile/call_trace.hpp"
#include "array/eager/site.hpp"
#include "array/placement/placement.hpp"
#include "array/run/plans.hpp"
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
         (form == Form::Any || (form != Form::Own && node.layout().is_contiguous()));
}

void note_held_back(const Step& step, const Slots& slots) {
  for (const Slot result : step.results) {
    if (result && slots[result].kind == Kind::Stored) slots[result].residence().is_held_back = true;
  }
  if (step.count && slots[step.count].kind == Kind::Stored) slots[step.count].residence().is_held_back = true;
}

void start_held_back(const std::vector<NodePtr>& targets) {
  for (const NodePtr& target : targets) {
    Node& holder = holder_of(*target);
    if (holder.kind != Kind::Stored || !std::exchange(holder.residence().is_held_back, false)) continue;
    stream_of(native::device_of(holder.buffer())).flush();
  }
}

/// Less work than this is done before another thread could wake.
constexpr Work brief_work = {.bytes = 1 << 17, .operations = 1 << 18};
/// A stage's later passes are through the cache, and a wait for it is more likely to follow.
constexpr Work brief_stage = {.bytes = 1 << 20, .operations = 1 << 20};

bool is_brief(const Work& work, const Custom* custom) {
  const Work& most = custom != nullptr ? brief_stage : brief_work;
  return (custom == nullptr || custom->is_bounded) && work.bytes <= most.bytes && work.operations <= most.operations;
}

void launch_steps(BoundSchedule& bound, Stream& stream, Start start) {
  const Slots& slots = bound.slots;
  const Costs costs = built_in_costs(stream.device().properties().kind);
  double seconds = 0;
  for (std::span<const Step> left = *bound.steps; !left.empty();) {
    const Step& first = left[0];
    const Work work = work_of(first, slots);
    seconds += costs.seconds(work);
    if (CallTrace* trace = CallTrace::own()) trace->note_work(work.bytes, costs.seconds(work));
    // Whoever recorded this work may be reading something else by the time that it fails.
    const ScopedValue defers(stream.state().defers_failures, !first.stage || !slots[first.stage].pending().is_eager);
    const ScopedValue checks(stream.state().input_checks, nullptr);
    const Custom* custom = first.stage ? slots.operation(first.stage).as<Custom>() : nullptr;
    const ScopedValue brief(stream.state().has_brief_work, is_brief(work, custom));
    const std::size_t done = run_pass(left, slots, stream);
    for (const Step& step : left.first(done)) {
      if (start == Start::WithLaterWork) note_held_back(step, slots);
      bound.release_results(step);
    }
    left = left.subspan(done);
  }
  note_work(stream.device(), seconds);
}

void run_steps(BoundSchedule bound, const Placement& placement, Start start) {
  Stream& stream = stream_of(placement.device);
  const bool has_compiler = !placement.device.properties().target.is_interpreted();
  const ScopedValue building(stream.state().building, has_compiler ? placement.building : Building::Now);
  try {
    run_or_replay(bound, stream, [&] { launch_steps(bound, stream, start); });
  } catch (...) {
    stream.state().launch_backlog();
    throw;
  }
  stream.state().launch_backlog();
  if (start == Start::Now) stream.flush();
}

void evaluate_automatically(const std::vector<NodePtr>& targets, Form form, Start start) {
  BoundSchedule steps = schedule(targets, form, Target(), is_fusing());
  const CallTrace* trace = CallTrace::own();
  const Placement placement = trace != nullptr ? Placement{trace->device()} : place_steps(steps, form);
  const Device& device = placement.device;
  if (device.properties().kind != DeviceKind::Gpu && !device.properties().target.binding.by_words) {
    return run_steps(std::move(steps), placement, start);
  }
  if (device.properties().target.binding.by_words) {
    // What it holds would count as wanted.
    steps = {};
    steps = schedule(targets, form, device.properties().target, is_fusing());
  }
  std::string refusal;
  try {
    return run_steps(std::move(steps), placement, start);
  } catch (const UnsupportedError& error) {
    refusal = error.what();
  } catch (const OutOfMemoryError& error) {
    refusal = error.what();
  }
  note_fallback(concat("work would move from ", device.name(), " to the host: ", refusal));
  run_steps(schedule(targets, form, Target(), is_fusing()), {host_device()}, start);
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
  about_to_block();
  if (CallTrace::is_any_running()) CallTrace::note_evaluation(targets);
  if (form == Form::ForHost) start = Start::WithLaterWork;
  if (start == Start::Now) start_held_back(targets);
  for (const std::vector<NodePtr>& group : by_place(std::move(targets), form)) {
    if (const std::optional<Device>& device = group[0]->place.device()) {
      if (CallTrace* trace = CallTrace::own()) trace->note_device(*device);
      BoundSchedule steps = schedule(group, form, device->properties().target, is_fusing());
      if (!eager::is_host(group[0]->place)) device_loops_of(*device).note_schedule(steps);
      run_steps(std::move(steps), {*device}, start);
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

void set_blocking_hook(void (*hook)()) { on_blocking(hook); }

bool set_fusion(bool fuses) { return lazy::fusing.exchange(fuses); }

}  // namespace treadle
