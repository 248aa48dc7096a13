#include "array/run/plans.hpp"

#include "array/compile/call_trace.hpp"
#include "array/run/buffer_assignment.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "runtime/plan/replay.hpp"

namespace treadle::lazy {
namespace {

constexpr std::size_t least_steps = 3;
/// Making a graph costs about as much as two runs do.
constexpr unsigned runs_before_capture = 2;
/// A longer step hides the host's time.
constexpr std::uint64_t most_step_bytes = 8 << 20;
constexpr std::size_t most_plans = 128;

struct Plan {
  unsigned runs = 0;
  std::shared_ptr<const Schedule> steps{};  ///< Its formulas' addresses are part of the key.
  std::vector<Slot> inputs{};
  std::vector<Slot> outputs{};
  std::unique_ptr<Replay> replay{};
};

/// A stream's plans go with it, and so with their device.
class Plans {
 public:
  Plan& find(const Digest& key) {
    if (by_key_.size() == most_plans && !by_key_.contains(key)) {
      // A loop whose constants change fills it with keys that never come again.
      std::erase_if(by_key_, [](const auto& entry) { return !entry.second.replay; });
      if (by_key_.size() > most_plans / 2) by_key_.clear();
    }
    return by_key_[key];
  }

 private:
  std::unordered_map<Digest, Plan, Digest::Hash> by_key_;
};

/// The closure of a custom operation and the results of a check are in no key.
bool may_have_plan(const Step& step, const Slots& slots) {
  const auto is_plain = [&](Slot result) {
    const Node& node = slots[result];
    return !node.count && !node.may_fail && !node.writes_through && node.bytes() <= most_step_bytes;
  };
  if (step.stage && slots.operation(step.stage).as<Reduction>() == nullptr) return false;
  const IterationSpace& space = step.sources[0].space;
  return !space.count && std::cmp_less_equal(space.extent, most_step_bytes) &&
         std::ranges::all_of(step.results, is_plain);
}

/// Nothing if a monoid captures something.
std::optional<Digest> key_of_plan(const BoundSchedule& bound) {
  const Slots& slots = bound.slots;
  Digest key = Digest(bound.recurring_key.value()).add(is_relaxing_floats() ? 1 : 0);
  for (Slot slot = {0}; slot.number < slots.size(); ++slot.number) {
    if (slots[slot].is_constant) key.add(slots[slot].number().real.bits).add(slots[slot].number().imag.bits);
  }
  for (const Step& step : *bound.steps) {
    if (!step.stage) continue;
    const TypedMonoid op = slots.operation(step.stage).typed_monoid();
    if (!op.function.captures().buffers.empty() || !op.function.captures().scalars.empty()) return std::nullopt;
    key.add(op.function.digest()).add(op.commutes ? 1 : 0);
    for (const Scalar value : op.identity) key.add(value.bits);
  }
  return key;
}

/// The stored nodes that the steps use.
std::vector<Slot> inputs_of(const BoundSchedule& bound) {
  std::vector<Slot> inputs;
  const auto add = [&](Slot slot) {
    if (slot && bound.slots[slot].kind == Kind::Stored) find_or_append(inputs, slot);
  };
  for (const Step& step : *bound.steps) {
    add(step.overwritten);
    for (const FusedProgram* program : {step.sources.data(), &step.sink.value()}) {
      for (const Instruction& load : program->instructions) add(load.op == Instruction::Op::Load ? load.slot : Slot());
    }
  }
  return inputs;
}

/// Nothing unless each input has memory of its own that starts an allocation, as the launches were compiled for.
std::optional<std::vector<Replay::Input>> memory_of(const std::vector<Slot>& inputs, const Slots& slots,
                                                    const Device& device) {
  std::vector<Replay::Input> memory;
  for (const Slot input : inputs) {
    Node& node = slots[input];
    if (node.shared || node.count) return std::nullopt;
    const Buffer<> items = items_on(device, node).slice(0, node.size * node.type.parts());
    const auto is_same = [&](const Replay::Input& other) {
      return other.buffer.range().allocation == items.range().allocation;
    };
    if (items.range().offset != 0 || std::ranges::any_of(memory, is_same)) return std::nullopt;
    memory.push_back({items});
  }
  return memory;
}

void capture_plan(Plan& plan, BoundSchedule& bound, Stream& stream, const std::function<void()>& launch_steps) {
  plan.inputs = inputs_of(bound);
  auto memory = memory_of(plan.inputs, bound.slots, stream.device());
  if (!memory) return launch_steps();
  Capture capture(stream.state());
  auto inputs =
      map_list(*memory, [&](const Replay::Input& input) { return capture.add_input(input.buffer.range(), false); });
  memory.reset();
  std::vector<std::pair<Slot, std::weak_ptr<Node>>> results;
  for (const Step& step : *bound.steps) {
    for (const Slot result : step.results) results.emplace_back(result, bound.slots[result].weak_from_this());
  }
  launch_steps();
  std::vector<CapturedWork::Range> outputs;
  plan.outputs.clear();
  for (const auto& [slot, result] : results) {
    const NodePtr node = result.lock();
    if (!node || node->kind != Kind::Stored) continue;
    plan.outputs.push_back(slot);
    outputs.push_back(capture.add_output(node->buffer().range()));
  }
  if (!capture.obstacle().empty() || capture.has_interpreted()) return;
  plan.steps = bound.steps;
  plan.replay = std::make_unique<Replay>(stream.device(), capture.take(), std::move(inputs), std::move(outputs),
                                         Replay::Scratch::FromPool);
}

// A result that the plan does not give stays pending if something does hold it. It then keeps its inputs alive, and the
// replay writes to copies of them.
bool replay_plan(const Plan& plan, BoundSchedule& bound, Stream& stream) {
  auto memory = memory_of(plan.inputs, bound.slots, stream.device());
  if (!memory) return false;
  const auto hold = [&](Slot slot) { return bound.slots[slot].shared_from_this(); };
  const std::vector<NodePtr> inputs = map_list(plan.inputs, hold);
  const std::vector<NodePtr> outputs = map_list(plan.outputs, hold);
  for (const Step& step : *bound.steps) bound.release_results(step);
  Liveness liveness;
  for (const NodePtr& output : outputs) liveness.release_operands_of(*output);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    Replay::Input& input = (*memory)[k];
    // The node and `memory` account for two users of the allocation.
    if (liveness.will_be_dead(*inputs[k], 1) && input.buffer.range().allocation.use_count() == 2) {
      input.writes = Replay::Input::Writes::InPlace;
    }
  }
  std::vector<Buffer<>> buffers = plan.replay->run(stream, *memory).value();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    outputs[k]->store(std::move(buffers[k]));
    outputs[k]->residence().is_held_back = true;
  }
  return true;
}

}  // namespace

void run_or_replay(BoundSchedule& bound, Stream& stream, const std::function<void()>& launch_steps) {
  const Slots& slots = bound.slots;
  const bool may_replay =
      bound.recurring_key && bound.steps->size() >= least_steps && CallTrace::own() == nullptr &&
      !stream.state().shared.profile.load() &&
      std::ranges::all_of(*bound.steps, [&](const Step& step) { return may_have_plan(step, slots); });
  const std::optional<Digest> key = may_replay ? key_of_plan(bound) : std::nullopt;
  if (!key) return launch_steps();
  std::shared_ptr<void>& plans = plans_of(stream.device());
  if (!plans) plans = std::make_shared<Plans>();
  Plan& plan = static_cast<Plans*>(plans.get())->find(*key);
  if (plan.replay && replay_plan(plan, bound, stream)) return;
  if (plan.replay || ++plan.runs % runs_before_capture != 0) return launch_steps();
  capture_plan(plan, bound, stream, launch_steps);
}

}  // namespace treadle::lazy
