#include "treadle/runtime/plan.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/plan/capture.hpp"
#include "runtime/plan/plan_state.hpp"
#include "runtime/plan/scratch_sharing.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

namespace {

Scalar value_in_replay(const ParamUse& use, const std::vector<Plan::Setting>& settings) {
  const auto setting = std::ranges::find(settings, use.param, &Plan::Setting::param);
  if (setting == settings.end()) return use.param.number();
  const DType type = use.param.number().type;
  const auto value = setting->value.adapted(type);
  if (!value) throw ArgumentError(concat("replay: ", setting->value.text(), " is not a value of ", name_of(type)));
  if (use.is_narrow_index && value->bits >> 31 != 0) {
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
  LedgerItem fresh_scratch;
  for (const auto& allocation : recording.allocations) {
    if (!is_scratch(allocation)) continue;
    fresh_scratch.touches.push_back({allocation->poison, 0, allocation->block.bytes, writing});
  }
  state_->steps = std::make_shared<std::vector<LedgerItem>>(joined({fresh_scratch}, recording.steps));
  state_->reports = std::ranges::any_of(recording.steps, [](const LedgerItem& step) { return step.report != nullptr; });
  share_scratch(recording);
  for (const auto& allocation : recording.allocations) {
    if (allocation.use_count() == 1) state_->scratch_bytes += allocation->block.bytes;
  }
  state_->sequence = device.state()->driver->make_sequence(recording.work.dispatches);
}

std::uint64_t Plan::scratch_bytes() const { return state_->scratch_bytes; }
std::size_t Plan::dispatches() const { return state_->recording.work.dispatches.size(); }

void Plan::replay(Stream& stream, const std::vector<Setting>& settings) const {
  state_->run(stream, settings, nullptr);
}

void Plan::State::run(Stream& stream, const std::vector<Setting>& settings, void* encoder) {
  StreamState& target = stream.state();
  target.require_running("replay");
  Capture::abandon("it replays a Plan");
  if (stream.device() != device) {
    throw ArgumentError(
        concat("replay: the plan was recorded for ", device.name(), " and the stream is another device's"));
  }
  for (const Setting& setting : settings) {
    if (std::ranges::find(recording.params, setting.param) == recording.params.end()) {
      throw ArgumentError(concat("replay: the plan does not use the Param that is set to ", setting.value.text()));
    }
  }
  const std::scoped_lock lock(mutex);
  PlannedLaunch& work = recording.work;
  for (const ParamUse& use : work.param_uses) {
    work.dispatches[use.dispatch].parameters[use.position] = value_in_replay(use, settings).bits >> use.shift;
  }
  if (encoder == nullptr) target.retain(work);
  auto in_order = target.begin_work();
  bool matters = reports;
  bool host_may_touch = false;
  for (const auto& allocation : recording.allocations) {
    order_use(*allocation, target.queue);
    allocation->was_used = true;
    host_may_touch |= allocation->is_shared_with_host;
    matters |= !allocation->poison->is_certainly_sound();
  }
  // An application's own stream is never made to wait for the ledger. Its replays share one report anyway.
  const bool is_entered = (encoder != nullptr || target.is_adopted) && ledger->holds(*target.account, steps);
  if (matters && !is_entered) ledger->enter(target.account, steps);
  if (reports && encoder != nullptr) Ledger::watch(*target.account, steps);
  const std::size_t launches = recording.steps.size();
  if (encoder == nullptr) {
    profiled(target, Activity::Plan, "plan", launches, [&] { sequence->run(*target.queue, work.dispatches); });
  } else if (!work.dispatches.empty() && !sequence->encode(encoder, work.dispatches)) {
    throw UnsupportedError(concat("encode: ", device.name(), " has no command encoders"));
  }
  target.shared.launches += launches;
  in_order.unlock();
  if (host_may_touch) target.queue->finish();
}

}  // namespace treadle
