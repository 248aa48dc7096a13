#include "array/schedule/small_steps.hpp"

#include <algorithm>

namespace treadle::lazy {
namespace {

/// One workgroup takes about as long over this many items as a launch does.
constexpr std::int64_t most_small_items = 4096;
/// The boundary of a grid is small beside the grid, whose update it follows.
constexpr std::int64_t least_size_ratio = 1024;
/// Keeps a batch far below lavapipe's limit on a thread's loop iterations.
constexpr std::int64_t most_batch_items = 1 << 21;
constexpr unsigned most_small_weight = 400;

bool takes_table(const FusedProgram& program, const Slots& slots) {
  const auto needs_own_kernel = [&](const Instruction& instruction) {
    if (instruction.op == Instruction::Op::Load) return slots[instruction.slot].shared.load();
    return instruction.op == Instruction::Op::Apply && !instruction.formula->function.captures().scalars.empty();
  };
  return std::ranges::none_of(program.scalars, is_wide_index, &Param::number) &&
         std::ranges::none_of(program.instructions, needs_own_kernel);
}

bool is_small(const Step& step, const Slots& slots) {
  if (step.stage) return false;
  const FusedProgram& source = step.sources[0];
  // A failure spoils all that its launch writes.
  const auto may_spoil = [&](Slot result) { return slots[result].may_fail || slots[result].writes_through; };
  return source.space.extent != 0 && !source.space.count && !source.filtered &&
         is_small_write(source.space.extent, step.overwritten ? slots[step.overwritten].size : 0) &&
         source.weight <= most_small_weight && std::ranges::none_of(step.results, may_spoil) &&
         takes_table(source, slots) && takes_table(step.sink.value(), slots);
}

}  // namespace

bool is_small_write(std::int64_t items, std::int64_t size) {
  return items <= std::clamp(size / least_size_ratio, most_small_items, most_batch_items / 8);
}

void batch_small_steps(Schedule& steps, const Slots& slots) {
  const auto writes = [](const Step& step) { return static_cast<bool>(step.overwritten); };
  if (std::ranges::none_of(steps, writes)) return;
  for (auto first = steps.begin(); first != steps.end();) {
    auto end = first;
    for (std::int64_t items = 0; end != steps.end() && items < most_batch_items && is_small(*end, slots); ++end) {
      items += std::max(end->sources[0].space.extent, most_small_items);
    }
    if (std::any_of(first, end, writes)) std::for_each(first + 1, end, [](Step& step) { step.joins_previous = true; });
    first = std::max(end, first + 1);
  }
}

}  // namespace treadle::lazy
