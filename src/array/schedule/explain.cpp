#include <algorithm>

#include "array/placement/placement.hpp"
#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/evaluate.hpp"

namespace treadle {
namespace lazy {
namespace {

/// "multiply x 3, add"
std::string fused_names(const FusedProgram& program, const Slots& slots) {
  std::vector<std::string> names;
  std::vector<unsigned> times;
  for (const Slot slot : program.computed) {
    const Node* node = &slots[slot];
    if (node->kind != Kind::Map && node->kind != Kind::Gather && node->kind != Kind::Selected) continue;
    const std::string other = node->kind == Kind::Gather ? "gather" : "mask";
    const std::uint32_t k = find_or_append(names, node->kind == Kind::Map ? node->formula()->name : other);
    times.resize(names.size());
    ++times[k];
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (times[k] > 1) names[k] += concat(" x ", times[k]);
  }
  return join(names);
}

std::string heading_of(const Step& step, const Slots& slots) {
  std::string text = step.stage ? slots.operation(step.stage).name : "elementwise";
  if (!step.stage && step.sources[0].filtered) text = "select";
  if (step.overwritten) text = "assignment";
  if (!step.sources.empty()) {
    const IterationSpace& space = step.sources[0].space;
    text += concat(" over ", space.count ? "at most " : "", space.extent, space.extent == 1 ? " item" : " items");
  }
  std::vector<std::string> results;
  for (const Slot slot : step.results) {
    if (!slot) continue;
    const Node& result = slots[slot];
    const Shape shape = result.count ? Shape{result.extent()} : result.shape;
    results.push_back(concat(result.type.name(), " ", result.is_counted() ? "(counted)" : shape_text(shape)));
  }
  return concat(text, " -> ", join(results), "\n");
}

std::string step_text(const Step& step, const Slots& slots) {
  std::string text = heading_of(step, slots);
  for (const FusedProgram& source : step.sources) {
    if (const std::string names = fused_names(source, slots); !names.empty())
      text += concat("     fused in: ", names, "\n");
  }
  if (const std::string names = step.sink ? fused_names(*step.sink, slots) : ""; !names.empty()) {
    text += concat("     fused after: ", names, "\n");
  }
  if (step.joins_previous) text += concat("     in the same ", step.stage ? "pass" : "launch", " as the step before\n");
  if (step.row_steps != 0)
    text += concat("     and the next ", step.row_steps - 1, " in one kernel, a row at a time, where that is faster\n");
  if (!step.reason.empty()) text += concat("     stored because ", step.reason, "\n");
  return text;
}

}  // namespace
}  // namespace lazy

std::string explain(const std::vector<Array>& arrays) {
  using namespace lazy;
  const auto lock = lock_graph();
  std::string text;
  for (const auto& group : by_place(map_list(arrays, [](const Array& array) { return array.node(); }), Form::Any)) {
    const std::optional<Device>& device = group[0]->place.device();
    const BoundSchedule bound =
        schedule(group, Form::Any, device ? device->properties().target : Target(), is_fusing());
    const Schedule& steps = *bound.steps;
    text += concat(steps.size(), steps.size() == 1 ? " step" : " steps", " on ",
                   device ? device->name() + ", where the arrays are" : "auto", ":\n");
    for (std::size_t k = 0; k < steps.size(); ++k) text += concat("  ", k + 1, ". ", step_text(steps[k], bound.slots));
    if (!device) text += explain_placement(bound);
  }
  return text.empty() ? "Nothing to run.\n" : text;
}

}  // namespace treadle
