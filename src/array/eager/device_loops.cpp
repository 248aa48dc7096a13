#include "array/eager/device_loops.hpp"

#include <algorithm>

#include "array/eager/host_memory.hpp"

namespace treadle::lazy::eager {
namespace {

// In microseconds, on an H100. The first two are what the graph would have cost the host.
constexpr double saved_by_map = 3;
constexpr double saved_by_fold = 12;
constexpr double lost_to_small_step = 4;
constexpr double lost_to_large_step = 64;
constexpr double most_credit = 512;
constexpr double bytes_a_microsecond = 100e3;
/// What a strided access fetches for each item.
constexpr std::int64_t sector_bytes = 32;

constexpr std::uint64_t fewest_steps_to_start = 32;
constexpr std::uint64_t most_steps_to_start = 1 << 14;
/// So many statements repay a start.
constexpr std::uint64_t least_worthwhile_statements = 2048;

thread_local DeviceLoops* active = nullptr;
thread_local unsigned pauses = 0;

bool is_small_step(const Step& step, const Slots& slots) {
  const auto is_small_result = [&](Slot result) { return !result || slots[result].size <= DeviceLoops::item_limit(); };
  // A product of small views takes their whole arrays as inputs.
  const auto is_small_input = [](const NodePtr& input) { return input->size <= 16 * DeviceLoops::item_limit(); };
  if (step.sources.empty()) {
    return std::ranges::all_of(step.results, is_small_result) &&
           std::ranges::all_of(inputs_of(slots[step.stage]), is_small_input);
  }
  return step.sources[0].space.extent <= DeviceLoops::item_limit();
}

}  // namespace

DeviceLoops* DeviceLoops::active_at(const Place& place) {
  return place.device() && active != nullptr && pauses == 0 && *place.device() == active->stream_.device() ? active
                                                                                                           : nullptr;
}

DeviceLoops::Pause::Pause() { ++pauses; }
DeviceLoops::Pause::~Pause() { --pauses; }

std::int64_t DeviceLoops::item_limit() {
  return 4 * std::min<std::int64_t>(limit.load(std::memory_order_relaxed), 1 << 20);
}

DeviceLoops::~DeviceLoops() {
  if (active == this) active = nullptr;
}

void DeviceLoops::note_schedule(const BoundSchedule& bound) {
  if (!is_supported_ || CallTrace::own() != nullptr) return;
  // Work that still needs new kernels is not a loop.
  const std::uint64_t compiles = stream_.state().shared.compiles;
  const bool has_settled = std::exchange(compiles_, compiles) == compiles;
  const bool repeats = bound.recurring_key && std::ranges::count(recent_keys_, *bound.recurring_key) != 0;
  if (bound.recurring_key && !repeats) recent_keys_[keys_seen_++ % recent_keys_.size()] = *bound.recurring_key;
  for (const Step& step : *bound.steps) {
    const bool is_small = is_small_step(step, bound.slots);
    if (!is_small || repeats) small_steps_ = is_small ? small_steps_ / 2 : 0;
    if (is_small && !repeats && has_settled) ++small_steps_;
    if (active == this) gain(is_small ? -lost_to_small_step : -lost_to_large_step);
  }
  if (active != this && small_steps_ >= steps_to_start_) start();
}

void DeviceLoops::note_large_operation() { gain(-lost_to_large_step); }

void DeviceLoops::start() {
  if (!queue_) queue_ = StatementQueue::make(stream_);
  is_supported_ = queue_ != nullptr;
  if (is_supported_) active = this;
  credit_ = most_credit;
  statements_ = 0;
}

void DeviceLoops::gain(double microseconds) {
  credit_ = std::min(credit_ + microseconds, most_credit);
  if (credit_ >= 0 || active != this) return;
  active = nullptr;
  small_steps_ = 0;
  steps_to_start_ = statements_ >= least_worthwhile_statements ? fewest_steps_to_start
                                                               : std::min(4 * steps_to_start_, most_steps_to_start);
}

void DeviceLoops::add(const std::shared_ptr<const StatementForm>& form, std::span<const std::int64_t> shape,
                      std::span<const LoopOperand> operands, bool folds) {
  std::int64_t items = 1;
  for (const std::int64_t side : shape) items *= side;
  std::int64_t item_bytes = 0;
  for (const LoopOperand& operand : operands) {
    item_bytes += std::min(std::min(std::abs(operand.strides[shape.size() - 1]), sector_bytes) * operand.type().bytes(),
                           sector_bytes);
  }
  ++statements_;
  const bool has_kept_forms = queue_->add(form, shape, operands);
  if (!has_kept_forms && std::exchange(statements_, 0) < least_worthwhile_statements) credit_ = -most_credit;
  gain((folds ? saved_by_fold : saved_by_map) - static_cast<double>(items * item_bytes) / bytes_a_microsecond);
}

}  // namespace treadle::lazy::eager
