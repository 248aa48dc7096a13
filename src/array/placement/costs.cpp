#include "array/placement/costs.hpp"

#include <algorithm>
#include <chrono>

#include "base/system.hpp"
#include "treadle/lang/operators.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::lazy {
namespace {

void add_program(Work& work, const FusedProgram& program, double copies) {
  const auto extent = static_cast<double>(program.space.extent);
  work.operations += extent * program.weight;
  work.code += copies * program.weight;
  for (const Instruction& load : program.instructions) {
    if (load.op == Instruction::Op::Load)
      work.bytes += std::min(extent, static_cast<double>(load.items)) * load.type.bytes();
  }
}

/// The best of a few runs, each with its wait.
double best_seconds(Stream& stream, const std::function<void()>& work) {
  double best = 1e9;
  for (int run = 0; run < 4; ++run) {
    const auto begin = std::chrono::steady_clock::now();
    work();
    stream.synchronize();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
  }
  return best;
}

}  // namespace

void Work::operator+=(const Work& other) {
  launches += other.launches;
  kernels += other.kernels;
  bytes += other.bytes;
  operations += other.operations;
  code += other.code;
  serial += other.serial;
}

Work work_of(const Step& step, const Slots& slots) {
  // In a batch a step costs a barrier, and the host's time to describe it.
  Work work = {.launches = step.joins_previous && !step.stage ? 0.1 : 1};
  work.kernels = work.launches;
  const Operation* stage = step.stage ? &slots.operation(step.stage) : nullptr;
  const double copies = stage == nullptr ? 4 : stage->access.source_copies;
  for (const FusedProgram& source : step.sources) add_program(work, source, copies);
  if (step.sink) add_program(work, *step.sink, copies);
  if (step.overwritten) {
    work.bytes += static_cast<double>(step.sources[0].space.extent) * slots[step.overwritten].type.bytes();
    return work;
  }
  double largest = 0;
  for (const Slot result : step.results) {
    if (!result) continue;
    work.bytes += static_cast<double>(slots[result].bytes());
    largest = std::max(largest, static_cast<double>(slots[result].bytes()));
  }
  if (stage == nullptr && !step.sources[0].filtered) return work;
  const double passes = stage == nullptr ? 2 : stage->cost.passes;
  for (const NodePtr& operand : slots[step.stage ? step.stage : step.results[0]].operands) {
    largest = std::max(largest, static_cast<double>(operand->bytes()));
  }
  work.kernels = work.launches = std::min(passes + 1, 8.0);
  work.bytes += (passes - 1) * largest;
  work.operations += 2 * passes * largest;
  work.code += 500;
  if (stage != nullptr && stage->cost.threads != 0)
    work.serial = work.operations / static_cast<double>(stage->cost.threads);
  return work;
}

double Costs::seconds(const Work& work) const {
  return work.launches * launch + (work.bytes > 1 << 17 ? waking : 0) +
         std::max({work.bytes * byte, work.operations * operation, work.serial * serial_operation});
}

Costs built_in_costs(DeviceKind kind) {
  static const double cores = system::core_count();
  switch (kind) {
    case DeviceKind::Gpu: return {0.4, 10e-6, 0.5e-12, 0.05e-12, 0.05, 30e-6, 15e-6, 0.15e-9, 0, 2e-9};
    case DeviceKind::Cpu:
      return {0, 15e-6, 0.1e-9 / std::min(cores, 6.0), 0.06e-9 / cores, 0.05, 60e-6, 5e-6, 0.1e-9, 40e-6, 0.06e-9};
    default: return {0, 100e-6, 2e-9, 15e-9, 0.5e-3, 3e-6, 5e-6, 0.1e-9, 0, 20e-9};
  }
}

Costs measured_costs(const Device& device) {
  const bool is_gpu = device.properties().kind == DeviceKind::Gpu;
  Costs costs = built_in_costs(device.properties().kind);
  constexpr unsigned turns = 256;
  const std::uint64_t items = is_gpu ? 1 << 23 : 1 << 22;
  Stream stream(device);
  const Buffer<float> a(device, items);
  const Buffer<float> b(device, items);
  const std::vector<float> host(items / 8, 0.5F);
  const double upload = best_seconds(stream, [&] { stream.write(a.slice(0, host.size()), std::span(host)); });
  const double copy = best_seconds(stream, [&] { stream.copy(b, a); });
  const Source polynomial = Source(a).map([](const Value<>& x) {
    Tuple sums = {x, x + 1, x + 2, x + 3};
    for (unsigned turn = 0; turn < turns; ++turn) sums[turn % 4] = multiply_add(sums[turn % 4], x, 1);
    return sums[0] + sums[1] + sums[2] + sums[3];
  });
  const std::uint64_t computed = is_gpu ? items : host.size() / 4;
  costs.launch = best_seconds(stream, [&] { transform(stream, polynomial.first(1), b); });
  const double arithmetic = best_seconds(stream, [&] { transform(stream, polynomial.first(computed), b); });
  const auto beyond_launch = [&](double seconds) { return std::max(seconds - costs.launch, seconds / 8); };
  costs.byte = beyond_launch(copy) / (2.0 * static_cast<double>(a.bytes()));
  costs.operation = beyond_launch(arithmetic) / static_cast<double>(computed * turns);
  if (is_gpu) {
    costs.transfer = costs.launch;
    costs.transfer_byte = beyond_launch(upload) / static_cast<double>(host.size() * sizeof(float));
  }
  return costs;
}

}  // namespace treadle::lazy
