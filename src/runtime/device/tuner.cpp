#include "treadle/runtime/tuner.hpp"

#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using OutputBytes = std::vector<std::byte>;

std::string policy_text(const Policy& policy) {
  return concat("{", join(map_list(policy, [](std::uint32_t number) { return std::to_string(number); })), "}");
}

bool outputs_agree(const OutputBytes& a, const OutputBytes& b, DType type, double tolerance) {
  if (a == b || !is_float(type)) return a == b;
  const auto number_at = [&](const OutputBytes& bytes, std::size_t offset) {
    Scalar number(type, 0);
    std::memcpy(&number.bits, &bytes[offset], size_of(type));
    return number.as_double();
  };
  for (std::size_t offset = 0; offset < a.size(); offset += size_of(type)) {
    const double x = number_at(a, offset);
    const double y = number_at(b, offset);
    const bool near = std::isfinite(x - y) && std::abs(x - y) <= tolerance * std::max({std::abs(x), std::abs(y), 1.0});
    if (!near && x != y && !(std::isnan(x) && std::isnan(y))) return false;
  }
  return true;
}

/// Runs one trial's candidates, and holds each to the outputs of the first that worked.
class CandidateJudge {
 public:
  CandidateJudge(Stream& stream, std::string_view name, const Trial& trial)
      : stream_(stream), name_(name), trial_(trial) {}

  TuningReport::Candidate judge(const Policy& policy) {
    std::vector<OutputBytes> outputs;
    double seconds = 0;
    try {
      outputs = outputs_of(policy);
      seconds = seconds_of(policy);
    } catch (const Error& error) {
      drain();
      return {policy, 0, error.what()};
    }
    compare(policy, std::move(outputs));
    return {policy, seconds, ""};
  }

 private:
  std::vector<OutputBytes> outputs_of(const Policy& policy) {
    // Otherwise a candidate that wrote nothing would pass with the last one's outputs.
    for (const Buffer<>& output : trial_.outputs) stream_.write_bytes(output, OutputBytes(output.bytes()));
    trial_.run(policy);
    return map_list(trial_.outputs, [&](const Buffer<>& output) {
      OutputBytes bytes(output.bytes());
      stream_.read_bytes(output, bytes);
      return bytes;
    });
  }

  // Short work is repeated until the timer can see it. Noise only ever adds time, so the least sample counts.
  double seconds_of(const Policy& policy) {
    const auto sample = [&](unsigned runs) {
      const auto repeat = [&] {
        for (unsigned k = 0; k < runs; ++k) trial_.run(policy);
      };
      return stream_.time(repeat) / runs;
    };
    constexpr double sample_seconds = 2e-3;
    constexpr double most_runs = 50;
    const auto runs =
        static_cast<unsigned>(std::ceil(sample_seconds / std::max(sample(1), sample_seconds / most_runs)));
    return std::min({sample(runs), sample(runs), sample(runs)});
  }

  /// Work that a failed candidate had already queued must not fail the next one.
  void drain() {
    try {
      stream_.synchronize();
    } catch (const ExecutionError&) {
      return;
    }
  }

  void compare(const Policy& policy, std::vector<OutputBytes> outputs) {
    if (!first_policy_) {
      first_policy_ = policy;
      first_outputs_ = std::move(outputs);
      return;
    }
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (outputs_agree(first_outputs_[k], outputs[k], trial_.outputs[k].type(), trial_.tolerance)) continue;
      throw ExecutionError(concat(name_, ": policies ", policy_text(*first_policy_), " and ", policy_text(policy),
                                  " disagree in output ", k + 1));
    }
  }

  Stream& stream_;
  std::string_view name_;
  const Trial& trial_;
  std::optional<Policy> first_policy_;
  std::vector<OutputBytes> first_outputs_;
};

TuningReport race_candidates(Stream& stream, std::string_view name, const std::vector<Policy>& candidates,
                             const Trial& trial) {
  CandidateJudge judge(stream, name, trial);
  const auto results = map_list(candidates, [&](const Policy& policy) { return judge.judge(policy); });
  const auto best = std::ranges::min_element(results, {}, [](const TuningReport::Candidate& result) {
    return std::pair(!result.failure.empty(), result.seconds);
  });
  if (!best->failure.empty())
    throw ExecutionError(concat(name, ": every policy failed, the first with: ", best->failure));
  return {best->policy, results};
}

}  // namespace

Tuner::Tuner(Device device, std::string name) : device_(std::move(device)), name_(std::move(name)) {}

// The limits are in the key because one adapter may be opened with different ones.
Digest Tuner::key_of(std::uint64_t size) const {
  const DeviceProperties& device = device_.properties();
  const Target& target = device.target;
  Digest key;
  key.add("tuner").add(name_).add((std::bit_width(size) + 1) / 2).add(device.description);
  key.add(static_cast<std::uint64_t>(target.dialect)).add(target.subgroup_size).add(target.max_workgroup_size);
  return key.add(target.shared_bytes).add(target.binding.max_bindings).add(target.binding.segment_bytes);
}

std::optional<Policy> Tuner::choice(std::uint64_t size) const { return device_.state()->tuned.find(key_of(size)); }

void Tuner::forget(std::uint64_t size) const { device_.state()->tuned.keep(key_of(size), std::nullopt); }

TuningReport Tuner::tune(Stream& stream, std::uint64_t size, const std::vector<Policy>& candidates,
                         const Trial& trial) const {
  if (stream.device() != device_) throw ArgumentError(concat(name_, ": the stream is not of the tuner's device"));
  if (candidates.empty() || !trial.run || trial.outputs.empty()) {
    throw ArgumentError(concat(name_, ": tuning takes candidates, work to run and outputs to compare"));
  }
  stream.state().require_running(name_);
  for (const Buffer<>& output : trial.outputs) stream.state().accept(output.range(), name_);
  // A failure of earlier work is the caller's to see, and no candidate's fault.
  stream.synchronize();

  TunedChoices& choices = device_.state()->tuned;
  const Digest key = key_of(size);
  const std::optional<Policy> former = choices.find(key);
  choices.hold(key, std::nullopt);
  try {
    TuningReport report = race_candidates(stream, name_, candidates, trial);
    choices.keep(key, report.best);
    return report;
  } catch (...) {
    choices.hold(key, former);
    throw;
  }
}

}  // namespace treadle
