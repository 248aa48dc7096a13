#include "treadle/runtime/plan.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/profile_log.hpp"
#include "runtime/scratch_sharing.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

struct Plan::State {
  explicit State(Device device) : device(std::move(device)) {}

  Device device;
  std::shared_ptr<Ledger> ledger;  ///< Whose reports the launches write to.
  Recording recording;
  std::shared_ptr<const std::vector<Step>> steps;
  bool reports = false;
  std::uint64_t scratch_bytes = 0;
  std::unique_ptr<backend::Sequence> sequence;
  std::mutex mutex;  ///< Guards the recording's parameters, which each replay sets.
};

namespace {

Scalar value_in_replay(const ParamUse& use, const std::vector<Plan::Setting>& settings) {
  const auto setting = std::ranges::find(settings, use.param, &Plan::Setting::param);
  if (setting == settings.end()) return use.param.number();
  const DType type = use.param.number().type;
  const auto value = setting->value.adapted(type);
  if (!value) throw ArgumentError(concat("replay: ", setting->value.text(), " is not a value of ", name_of(type)));
  if (type == DType::Index && !use.wide_index && value->bits >> 31 != 0) {
    throw ArgumentError(concat("replay: the index ", value->bits, " needs 64 bits, and the plan was recorded with 32"));
  }
  return *value;
}

}  // namespace

Plan::Plan(const Device& device, const std::function<void(Stream&)>& record) : state_(std::make_shared<State>(device)) {
  Recording& recording = state_->recording;
  Stream recorder(device);
  recorder.state().recording = &recording;
  state_->ledger = recorder.state().ledger;
  record(recorder);
  if (recording.steps.empty())
    throw ArgumentError("Plan: nothing was recorded; launch on the stream that it passes in");
  // A replay starts by wiping out any poison that an earlier one left in its scratch.
  Step fresh_scratch;
  for (const auto& allocation : recording.allocations) {
    if (!is_scratch(allocation)) continue;
    fresh_scratch.touches.push_back({allocation->poison, 0, allocation->block.bytes, writing});
  }
  state_->steps = std::make_shared<std::vector<Step>>(joined({fresh_scratch}, recording.steps));
  state_->reports = std::ranges::any_of(recording.steps, [](const Step& step) { return step.report != nullptr; });
  share_scratch(recording);
  for (const auto& allocation : recording.allocations) {
    if (allocation.use_count() == 1) state_->scratch_bytes += allocation->block.bytes;
  }
  state_->sequence = device.state()->driver->make_sequence(recording.work.dispatches);
}

std::uint64_t Plan::scratch_bytes() const { return state_->scratch_bytes; }
std::size_t Plan::dispatches() const { return state_->recording.work.dispatches.size(); }

void Plan::replay(Stream& stream, const std::vector<Setting>& settings) const {
  StreamState& target = stream.state();
  target.require_running("replay");
  if (stream.device() != state_->device) {
    throw ArgumentError(
        concat("replay: the plan was recorded for ", state_->device.name(), " and the stream is another device's"));
  }
  for (const Setting& setting : settings) {
    if (std::ranges::find(state_->recording.params, setting.param) == state_->recording.params.end()) {
      throw ArgumentError(concat("replay: the plan does not use the Param that is set to ", setting.value.text()));
    }
  }
  const std::scoped_lock lock(state_->mutex);
  PlannedLaunch& work = state_->recording.work;
  for (const ParamUse& use : work.param_uses) {
    work.dispatches[use.dispatch].parameters[use.position] = value_in_replay(use, settings).bits >> use.shift;
  }
  const auto in_order = target.begin_work();
  bool matters = state_->reports;
  for (const auto& allocation : state_->recording.allocations) {
    order_use(allocation->block, target.queue);
    allocation->was_used = true;
    matters |= !allocation->poison->is_certainly_sound();
  }
  if (matters) target.ledger->enter(target.account, state_->steps);
  const std::size_t launches = state_->recording.steps.size();
  profiled(target, Activity::Plan, "plan", launches, [&] { state_->sequence->run(*target.queue, work.dispatches); });
  target.shared.launches += launches;
}

}  // namespace treadle
