#include "array/schedule/row_fusion.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

/// A kernel repeats each step's code for each item that a thread holds.
constexpr unsigned most_group_weight = 1200;
constexpr std::size_t most_group_scalars = 256;
constexpr std::size_t most_group_steps = 12;

const Reduction* reduction_of(const Step& step, const Slots& slots) {
  return step.stage ? slots.operation(step.stage).as<Reduction>() : nullptr;
}

template <class Visit>
void for_each_program(const Step& step, const Visit& visit) {
  std::ranges::for_each(step.sources, visit);
  if (step.sink) visit(*step.sink);
}

bool uses(const Step& step, Slot slot, const Slots& slots) {
  bool is_used = step.overwritten == slot;
  for_each_program(step, [&](const FusedProgram& program) {
    const auto loads_it = [&](const Instruction& load) { return load.op == Op::Load && load.slot == slot; };
    is_used |= program.space.count == slot || std::ranges::any_of(program.instructions, loads_it);
  });
  const auto is_it = [&](const NodePtr& input) {
    return input.get() == &slots[slot] || &holder_of(*input) == &slots[slot];
  };
  return is_used || (step.stage && std::ranges::any_of(inputs_of(slots[step.stage]), is_it));
}

class RowGroup {
 public:
  RowGroup(const Axis& axis, const Slots& slots)
      : axis_(axis),
        slots_(slots),
        rows_(static_cast<std::int64_t>(axis.shape[0] * axis.shape[2])),
        repetition_{static_cast<std::int64_t>(axis.shape[1]), static_cast<std::int64_t>(axis.shape[2])} {}

  bool is_needed_by(const Step& step) const {
    return std::ranges::any_of(results_, [&](Slot result) { return uses(step, result, slots_); });
  }

  /// Whether one of its steps broadcasts the result of another.
  bool broadcasts() const { return broadcasts_; }

  bool try_add(const Step& step) {
    const Reduction* reduction = reduction_of(step, slots_);
    if ((step.stage && (reduction == nullptr || reduction->axis.shape != axis_.shape)) || step.overwritten)
      return false;
    const FusedProgram& source = step.sources[0];
    const bool is_over_items = source.space.extent == rows_ * repetition_.length;
    const auto is_plain = [&](Slot result) { return !slots_[result].may_fail && !slots_[result].count; };
    if (source.filtered || source.space.count || (!is_over_items && source.space.extent != rows_) ||
        !std::ranges::all_of(step.results, is_plain) || !reads_own_row(source, is_over_items) ||
        !reads_own_row(*step.sink, is_over_items && reduction == nullptr)) {
      return false;
    }
    weight_ += is_over_items ? source.weight : 0;
    scalars_ += source.scalars.size() + step.sink->scalars.size();
    if (weight_ > most_group_weight || scalars_ > most_group_scalars) return false;
    broadcasts_ |= is_over_items && is_needed_by(step);
    results_ = joined(std::move(results_), step.results);
    return true;
  }

 private:
  bool reads_own_row(const FusedProgram& program, bool is_over_items) const {
    return std::ranges::all_of(program.instructions, [&](const Instruction& load) {
      if (load.op != Op::Load || std::ranges::count(results_, load.slot) == 0) return true;
      if (slots_[load.slot].size != rows_ || load.offset != 0) return false;
      return rows_ == 1 || (is_over_items ? load.repetition == repetition_ : load.inputs[0] == 0);
    });
  }

  const Axis axis_;
  const Slots& slots_;
  std::int64_t rows_;
  Instruction::Repetition repetition_;
  std::vector<Slot> results_;
  unsigned weight_ = 0;
  std::size_t scalars_ = 0;
  bool broadcasts_ = false;
};

bool may_move(std::span<const Step> from, const Slots& slots) {
  const Step& step = from[0];
  return !step.overwritten && !step.joins_previous && (from.size() == 1 || !from[1].joins_previous) &&
         (!step.stage || slots.operation(step.stage).access.overwritten_inputs == 0);
}

/// Finds the results that nothing outside a group needs.
class Privacy {
 public:
  Privacy(std::span<const Step> group, const Slots& slots, std::span<const NodePtr> targets) : targets_(targets) {
    for (const Step& step : group) {
      for_each_program(step, [&](const FusedProgram& program) {
        for (const Slot slot : program.computed) computed_.push_back(&slots[slot]);
      });
      if (step.stage) ends_.push_back(&slots[step.stage]);
      for (const Slot result : step.results) ends_.push_back(&slots[result]);
    }
  }

  bool is_private(Node& node) const {
    if (node.handles > 0 || std::ranges::count(targets_, &node, &NodePtr::get) != 0) return false;
    const NodeList readers = node.readers.alive();
    return !readers.empty() && std::ranges::all_of(readers, [&](const NodePtr& reader) {
      if (std::ranges::count(ends_, reader.get()) != 0) return true;
      return ++visits_ < most_visits &&
             (reader->kind == Kind::View || std::ranges::count(computed_, reader.get()) != 0) && is_private(*reader);
    });
  }

 private:
  static constexpr unsigned most_visits = 2048;

  std::span<const NodePtr> targets_;
  std::vector<const Node*> computed_;
  std::vector<const Node*> ends_;
  mutable unsigned visits_ = 0;
};

void mark_internal_steps(std::span<Step> group, std::span<const Step> later, const Slots& slots,
                         std::span<const NodePtr> targets) {
  const Privacy privacy(group, slots, targets);
  for (Step& step : group) {
    step.is_internal = std::ranges::all_of(step.results, [&](Slot result) {
      const auto needs_it = [&](const Step& other) { return uses(other, result, slots); };
      return std::ranges::any_of(group, needs_it) && std::ranges::none_of(later, needs_it) &&
             privacy.is_private(slots[result]);
    });
  }
}

}  // namespace

void fuse_rows(Schedule& steps, const Slots& slots, std::span<const NodePtr> targets) {
  for (auto first = steps.begin(); first != steps.end(); ++first) {
    const Reduction* reduction = reduction_of(*first, slots);
    if (reduction == nullptr || reduction->axis.shape[1] < 2 || first->sources[0].space.extent == 0) continue;
    // Steps may be moved in front of a group, and would part this one from the pass that it shares.
    if (first->joins_previous) continue;
    RowGroup group(reduction->axis, slots);
    std::vector<Schedule::iterator> members;
    std::size_t needed = 0;  ///< Up to the last member that depends on another.
    for (auto next = first; next != steps.end() && std::cmp_less(next - first, most_group_steps); ++next) {
      const bool depends = group.is_needed_by(*next);
      if ((depends || reduction_of(*next, slots) != nullptr) && group.try_add(*next)) {
        members.push_back(next);
        if (depends && group.broadcasts()) needed = members.size();
      } else if (depends || members.empty() || !may_move({next, steps.end()}, slots)) {
        break;
      }
    }
    if (needed == 0) continue;
    // What lies between the members depends on none before it, and goes first.
    auto end = first;
    for (std::size_t k = 0; k < needed; ++k) {
      first = std::rotate(first, end, members[k]);
      end = std::next(members[k]);
    }
    first->row_steps = static_cast<std::uint32_t>(needed);
    mark_internal_steps({first, end}, {end, steps.end()}, slots, targets);
    first = std::prev(end);
  }
}

}  // namespace treadle::lazy
