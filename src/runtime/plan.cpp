#include "treadle/runtime/plan.hpp"

#include "base/text.hpp"
#include "runtime/scratch_sharing.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

struct Plan::State {
  explicit State(Device device) : device(std::move(device)) {}

  Device device;
  Recording recording;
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
  record(recorder);
  if (recording.launches == 0)
    throw ArgumentError("Plan: nothing was recorded; launch on the stream that it passes in");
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
  const std::scoped_lock in_order(target.shared.submitting);
  for (const auto& allocation : state_->recording.allocations) {
    order_use(allocation->block, target.queue);
    allocation->was_used = true;
  }
  target.report_failures_of(work);
  state_->sequence->run(*target.queue, work.dispatches);
  target.shared.launches += state_->recording.launches;
}

}  // namespace treadle
