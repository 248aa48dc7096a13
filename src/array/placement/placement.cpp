#include "array/placement/placement.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <unordered_map>

#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/registry.hpp"
#include "treadle/base/error.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

/// A graph whose every step has fewer items never opens the GPU, however often it runs.
constexpr std::int64_t least_gpu_items = 1 << 15;

/// Interpreting for longer than this is no better than waiting for the compiler.
constexpr double most_interpreted_seconds = 0.02;
/// Less is not worth another core's time in a compiler, until it recurs.
constexpr double least_compiled_seconds = 0.002;
/// A core moves this much in about the time of three launches on a GPU.
constexpr double least_gpu_function_bytes = 1 << 19;
constexpr std::size_t most_histories = 1 << 14;

struct History {
  unsigned runs = 0;
  unsigned compiled = 0;
};

struct Survey {
  Demand demand;
  Digest kernels;        ///< Of the distinct steps, in any order, so that it does not matter where a loop is cut.
  unsigned repeats = 1;  ///< About how often each of those comes.
  std::vector<Node*> operands;
  std::int64_t most_items = 0;
  bool needs_f64 = false;
};

class Placer {
 public:
  Placement place(const BoundSchedule& bound, Form form) {
    adopt_open_gpu();
    const Survey survey = survey_of(bound, form);
    Tier tier = best(survey);
    if (tier == Tier::Gpu && !calibrated_) {
      open_gpu();
      tier = best(survey);
    }
    if (histories_.size() == most_histories) histories_.clear();
    History& history = histories_[survey.kernels];
    history = {history.runs + survey.repeats, history.compiled | bit_of(tier)};
    for (Node* operand : survey.operands) operand->residence().uses = std::min(operand->residence().uses + 1, 100);
    if (tier == Tier::Gpu) return {gpu_.value()};
    const double interpreted = estimate_on(survey, Tier::Interpreter).run;
    if (interpreted > most_interpreted_seconds) return {host_device()};
    return {host_device(),
            tier == Tier::Interpreter && interpreted < least_compiled_seconds ? Building::Never : Building::Meanwhile};
  }

  Device place_function(double bytes) {
    adopt_open_gpu();
    if (bytes < least_gpu_function_bytes) return host_device();
    if (!calibrated_) open_gpu();
    return gpu_.value_or(host_device());
  }

  std::string explain(const BoundSchedule& bound) {
    adopt_open_gpu();
    const Survey survey = survey_of(bound, Form::Any);
    std::string text =
        concat("auto chooses ", name_of(best(survey)), ", for a graph that has run ", survey.demand.runs, " times:\n");
    for (const Tier tier : {Tier::Interpreter, Tier::Cpu, Tier::Gpu}) {
      text += concat("  ", name_of(tier), ": ");
      if (const char* reason = objection(survey, tier)) {
        text += concat(reason, "\n");
        continue;
      }
      const Estimate seconds = estimate_on(survey, tier);
      std::array<char, 160> line{};
      std::snprintf(line.data(), line.size(), "%.3g ms to run, %.3g to copy, %.3g to compile, %.3g to open\n",
                    1e3 * seconds.run, 1e3 * seconds.transfers, 1e3 * seconds.compiling, 1e3 * seconds.opening);
      text += line.data();
    }
    return text;
  }

 private:
  std::string name_of(Tier tier) const {
    if (tier != Tier::Gpu) return tier == Tier::Cpu ? "cpu" : "interpreter";
    return gpu_ ? gpu_->name() : "a GPU, if there is one";
  }

  unsigned bit_for(const Buffer<>& buffer) const {
    if (!buffer.range().allocation) return 0;
    const Device device = native::device_of(buffer);
    if (device == gpu_) return bit_of(Tier::Gpu);
    return device == host_device() ? bit_of(Tier::Interpreter) | bit_of(Tier::Cpu) : 0;
  }

  static Digest key_of(const Step& step, const Slots& slots) {
    Digest key;
    for (const FusedProgram& source : step.sources) key.add(source.digest);
    if (step.sink) key.add(step.sink->digest);
    if (step.stage) key.add(slots.operation(step.stage).name);
    return key;
  }

  static void add_program(Survey& survey, const FusedProgram& program, const Slots& slots) {
    survey.most_items = std::max(survey.most_items, program.space.extent);
    for (const Instruction& instruction : program.instructions) {
      survey.needs_f64 |= instruction.type.part == DType::F64;
      if (instruction.op != Instruction::Op::Load || slots[instruction.slot].kind != Kind::Stored) continue;
      find_or_append(survey.operands, &slots[instruction.slot]);
    }
  }

  Survey survey_of(const BoundSchedule& bound, Form form) const {
    const Schedule& steps = *bound.steps;
    const Slots& slots = bound.slots;
    Survey survey;
    Demand& demand = survey.demand;
    std::vector<std::uint64_t> distinct;
    for (const Step& step : steps) {
      Work work = work_of(step, slots);
      const std::size_t known = distinct.size();
      if (find_or_append(distinct, key_of(step, slots).low) < known) work.code = work.kernels = 0;
      demand.work += work;
      if (step.overwritten) {
        find_or_append(survey.operands, &slots[step.overwritten]);
        survey.needs_f64 |= slots[step.overwritten].type.part == DType::F64;
      }
      for (const FusedProgram& source : step.sources) add_program(survey, source, slots);
      if (step.sink) add_program(survey, *step.sink, slots);
      if (!step.stage) continue;
      for (const NodePtr& input : inputs_of(slots[step.stage])) {
        find_or_append(survey.operands, &holder_of(*input));
        survey.most_items = std::max(survey.most_items, input->size);
        survey.needs_f64 |= input->type.part == DType::F64;
      }
    }
    std::erase_if(survey.operands, [](const Node* node) { return node->kind != Kind::Stored; });
    for (Node* node : survey.operands) {
      const auto& [buffer, range, residence] = node->stored();
      demand.operands.push_back(
          {static_cast<double>(buffer.bytes()), bit_for(buffer) | bit_for(residence.replica), residence.uses});
    }
    if (form == Form::ForHost && !steps.empty() && steps.back().results[0]) {
      demand.bytes_to_host = static_cast<double>(slots[steps.back().results[0]].bytes());
    }
    std::ranges::sort(distinct);
    for (const std::uint64_t key : distinct) survey.kernels.add(key);
    survey.repeats = static_cast<unsigned>(steps.size() / std::max<std::size_t>(distinct.size(), 1));
    // Small graphs say nothing of whether large ones will come again.
    survey.kernels.add(survey.most_items >= least_gpu_items ? 1 : 0);
    if (const auto known = histories_.find(survey.kernels); known != histories_.end()) {
      demand.runs = known->second.runs;
      demand.compiled = known->second.compiled;
    }
    return survey;
  }

  const char* objection(const Survey& survey, Tier tier) const {
    if (tier == Tier::Cpu && host_device().properties().kind != DeviceKind::Cpu) return "it has no working C compiler";
    if (tier != Tier::Gpu) return nullptr;
    if (calibrated_ && !gpu_) return "there is none";
    if (gpu_ && survey.needs_f64 && !gpu_->properties().target.has_f64) return "it lacks f64";
    return gpu_ || survey.most_items >= least_gpu_items ? nullptr : "the arrays are too small to open it for";
  }

  Estimate estimate_on(const Survey& survey, Tier tier) const {
    return estimate(survey.demand, tier, costs_.at(static_cast<std::size_t>(tier)), tier != Tier::Gpu || gpu_);
  }

  Tier best(const Survey& survey) const {
    Tier chosen = Tier::Interpreter;
    for (const Tier tier : {Tier::Cpu, Tier::Gpu}) {
      if (objection(survey, tier) != nullptr) continue;
      if (estimate_on(survey, tier).weighed < estimate_on(survey, chosen).weighed) chosen = tier;
    }
    return chosen;
  }

  /// A GPU that other arrays use costs nothing to open.
  void adopt_open_gpu() {
    if (gpu_ && gpu_->state()->is_lost()) {
      gpu_.reset();
      calibrated_ = false;
    }
    if (calibrated_) return;
    for (const Device& device : used_devices()) {
      const DeviceInfo& info = device.properties();
      const bool may_serve = info.kind == DeviceKind::Gpu && info.rank && !device.state()->is_lost();
      if (may_serve && device.state()->is_shared && (!gpu_ || info.rank < gpu_->properties().rank)) gpu_ = device;
    }
  }

  void open_gpu() {
    if (!gpu_) gpu_ = Device("auto");
    calibrated_ = true;
    if (gpu_->properties().kind != DeviceKind::Gpu) return gpu_.reset();
    try {
      costs_[2] = measured_costs(*gpu_);
      if (host_device().properties().kind == DeviceKind::Cpu) costs_[1] = measured_costs(host_device());
    } catch (const OutOfMemoryError&) {
      // Under a tight limit the built-in costs serve.
      return;
    }
  }

  std::array<Costs, tiers> costs_ = {built_in_costs(DeviceKind::EmulatedGpu), built_in_costs(DeviceKind::Cpu),
                                     built_in_costs(DeviceKind::Gpu)};
  std::optional<Device> gpu_;
  bool calibrated_ = false;
  std::unordered_map<Digest, History, Digest::Hash> histories_;
};

Placer& placer() {
  static Placer one;
  return one;
}

}  // namespace

const Device& host_device() {
  static const Device device = [] {
    try {
      return Device("cpu");
    } catch (const DeviceError& error) {
      warn_of_missing_cpu(error.what());
      return Device("interpreter");
    }
  }();
  return device;
}

Placement place_steps(const BoundSchedule& bound, Form form) { return placer().place(bound, form); }

Device place_function(double bytes) { return placer().place_function(bytes); }

std::string explain_placement(const BoundSchedule& bound) { return placer().explain(bound); }

}  // namespace treadle::lazy
