// Cuts the graph into steps. It works back from the targets: fusing a node either gives a program or names the nodes
// that must be in memory first, which are then scheduled before it is fused again. `ready_` holds what the steps so far
// store.
//
// A write takes one of two forms. In place, a step stores only the new items, into the old value's memory; whatever
// else still reads that value is scheduled before it. As a rewrite, a step stores all items into other memory, choosing
// the new or the old for each. For example, `u[1:-1] = (u[2:] + u[:-2]) / 2` reads items that it writes, and covers
// most of u, so it is a rewrite. A following `u[0] = u[1]` reads no item that it writes, and runs in place.
#include "array/schedule/scheduler.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "array/schedule/axes.hpp"
#include "array/schedule/fusion.hpp"
#include "array/schedule/horizontal_fusion.hpp"
#include "array/schedule/pending_readers.hpp"
#include "array/schedule/row_fusion.hpp"
#include "array/schedule/small_steps.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

/// The operations in one kernel, with every copy counted, that compile in about a second.
constexpr unsigned kernel_weight = 8000;
constexpr unsigned elementwise_weight = 3000;
/// Copying even a tiny array costs a launch, which is worth as much as this many bytes of readers' results.
constexpr std::uint64_t copy_overhead_bytes = 8 << 10;

constexpr std::string_view read_before_write = "it reads an array that is about to be overwritten";

class Scheduler {
 public:
  Scheduler(const Target& target, bool fuses, Slots& slots) : target_(target), fuses_(fuses), slots_(slots) {}

  Schedule run(const std::vector<NodePtr>& targets, Form form) {
    targets_ = targets;
    steps_.reserve(1 + slots_.size() / 8);
    std::vector<std::vector<Node*>> groups;
    std::vector<Node*> outputs;
    for (const NodePtr& target : targets) {
      Node& node = to_store(*target, form);
      if (ready_(node) || node.kind == Kind::Constant) continue;
      if (node.is_materialized_whole()) {
        outputs.push_back(&node);
        continue;
      }
      const auto joins = [&](const std::vector<Node*>& group) {
        // A failure spoils all that its launch writes.
        return fuses_ && !node.may_fail && !group[0]->may_fail && group[0]->extent() == node.extent() &&
               group[0]->count == node.count && group.size() < std::min(target_.binding.max_bindings / 2, 16U);
      };
      const auto group = std::ranges::find_if(groups, joins);
      find_or_append(group == groups.end() ? groups.emplace_back() : *group, &node);
    }
    for (std::vector<Node*>& group : groups) store(std::move(group));
    for (Node* output : outputs) store({output});
    if (fuses_) {
      fuse_horizontally(steps_, slots_, target_);
      fuse_rows(steps_, slots_, targets_);
      batch_small_steps(steps_, slots_);
    }
    return std::move(steps_);
  }

 private:
  /// A view stays one if its operand can be stored at no great cost.
  Node& to_store(Node& node, Form form) const {
    if (node.kind != Kind::View || form == Form::Own || ready_(node)) return node;
    Node& operand = *node.operands[0];
    if (form != Form::Any && !node.layout().is_contiguous()) return node;
    if (ready_(operand) || operand.is_materialized_whole() || operand.kind == Kind::Selected) return operand;
    const bool generated = operand.kind == Kind::Constant || operand.kind == Kind::View || node.count;
    return generated || node.size < operand.size ? node : operand;
  }

  Budget budget(unsigned weight, unsigned bindings_taken) const {
    return {weight, std::max(target_.binding.max_bindings - std::min(target_.binding.max_bindings, bindings_taken), 1U),
            target_.binding.segment_bytes, target_.tuning.vectorizes_loops};
  }

  /// Those that an output takes if it is written at any position.
  unsigned bindings_of(const Node& node) const {
    return static_cast<unsigned>((std::max<std::uint64_t>(node.bytes(), 1) - 1) / target_.binding.segment_bytes + 1);
  }

  void note_reason(Node& node, std::string_view reason) {
    const Slot stored = slots_.of(node);
    for (Step& step : std::views::reverse(steps_)) {
      if (step.count != stored && std::ranges::count(step.results, stored) == 0) continue;
      step.reason = reason;
      return;
    }
  }

  /// Stores what a fusion asks for. Gives false if it asks for nothing.
  bool satisfy(const Fusion& fusion) {
    const auto store_because = [&](Node* node, std::string_view reason) {
      if (ready_(*node)) return;
      store({node});
      note_reason(*node, reason);
    };
    for (const auto& [node, reason] : fusion.needs) store_because(node, reason);
    if (fusion.needs.empty() && fusion.overflow != nullptr) {
      store_because(fusion.overflow, "one kernel would have too many operations, arguments or bindings");
    }
    return !fusion.needs.empty() || fusion.overflow != nullptr;
  }

  Fusion fuse_roots(const std::vector<Node*>& roots, bool selects, bool may_be_epilogue) const {
    unsigned taken = selects ? 4 : 1 + (roots[0]->is_counted() ? 1 : 0);
    for (const Node* root : roots) taken += selects || root->type == complex128 ? bindings_of(*root) : 1;
    return fuse({.roots = roots,
                 .space = space_of(*roots[0], slots_),
                 .budget = budget(selects ? kernel_weight / 32 : elementwise_weight, taken),
                 .stores_roots = true,
                 .may_filter = true,
                 .may_fuse_epilogue = may_be_epilogue,
                 .fuses = fuses_},
                ready_, slots_);
  }

  void store(std::vector<Node*> roots) {
    if (roots[0]->kind == Kind::Update) return store_updates(*roots[0]);
    store_elementwise(std::move(roots));
  }

  /// Schedules the nodes that readers_to_run() gave. Gives false if there are none.
  bool run_readers(const std::optional<std::vector<NodePtr>>& readers, std::string_view reason) {
    if (!readers) return false;
    for (const NodePtr& reader : *readers) {
      if (ready_(*reader)) continue;
      store({reader.get()});
      note_reason(*reader, reason);
    }
    return !readers->empty();
  }

  /// The readers to run so that `writer` may overwrite `old`, or nothing if a copy costs less.
  std::optional<std::vector<NodePtr>> readers_before_write(Node& old, const Node& writer) const {
    if (old.shared) return std::nullopt;
    return readers_to_run(
        old,
        {.ready = ready_, .targets = targets_, .writer = &writer, .most_bytes = old.bytes() + copy_overhead_bytes});
  }

  // The oldest first, which keeps a long chain of writes from recursing.
  void store_updates(Node& latest) {
    std::vector<Node*> chain;
    for (Node* node = &latest; node->kind == Kind::Update && !ready_(*node); node = node->operands[0].get()) {
      chain.push_back(node);
    }
    for (Node* update : std::views::reverse(chain)) {
      while (!ready_(*update)) advance_update(*update);
    }
  }

  /// Schedules the update, or else something that must come first.
  void advance_update(Node& update) {
    Node& old = *update.operands[0];
    Node& values = *update.operands[1];
    const std::int64_t items = update.layout().size();
    const bool may_rewrite = fuses_ && !update.writes_through && 2 * items >= update.size &&
                             !is_small_write(items, update.size) && update.layout().is_nested();
    if (!ready_(old)) return may_rewrite && !old.is_materialized_whole() ? store_elementwise({&update}) : store({&old});
    const auto readers = readers_before_write(old, update);
    if (run_readers(readers, read_before_write)) return;
    if (!readers && may_rewrite) return store_elementwise({&update});

    Fusion fusion = fuse({.roots = {&values},
                          .space = {items},
                          .budget = budget(elementwise_weight, 1 + bindings_of(update)),
                          .fuses = fuses_,
                          .update = &update},
                         ready_, slots_);
    if (satisfy(fusion)) return;
    if (!fusion.overlaps || !readers) return write_in_place(update, std::move(fusion));
    if (may_rewrite) return store_elementwise({&update});
    store({&values});
    note_reason(values, "it overlaps the items that it is assigned to");
  }

  void write_in_place(Node& update, Fusion fusion) {
    Step step = {
        .results = {slots_.of(update)}, .overwritten = slots_.of(update.operands[0]), .needs_copy = fusion.overlaps};
    const ArrayLayout& layout = update.layout();
    Instruction store = {.op = Op::Store, .type = update.type, .offset = layout.lowest()};
    store.items = layout.highest() - store.offset + 1;
    FusedProgram& sink = step.sink.emplace();
    const std::uint32_t origin = sink.add({.op = Op::Origin});
    store.inputs.push_back(sink.add({.op = Op::Result, .type = update.type}));
    ProgramAxes axes(sink, target_.tuning.vectorizes_loops);
    if (!layout.is_contiguous())
      store.inputs.push_back(axes.map(origin, {layout.shape, layout.strides, layout.offset - store.offset}));
    sink.add(std::move(store));
    axes.finish();
    for (const Slot computed : fusion.program.computed) ready_.add_passed(slots_[computed]);
    step.sources.push_back(std::move(fusion.program));
    add(std::move(step));
  }

  void store_elementwise(std::vector<Node*> roots) {
    for (bool may_be_epilogue = true;;) {
      std::erase_if(roots, [&](const Node* root) { return ready_(*root); });
      if (roots.empty()) return;
      if (roots[0]->kind == Kind::Output) {
        run_stage(*roots[0]->operands[0]);
        continue;
      }
      const bool selects = !fusable_selections(roots, true, ready_).empty();
      // A selection cannot be stored beside work on its own result.
      const auto selected = std::ranges::find(roots, Kind::Selected, &Node::kind);
      if (!selects && roots.size() > 1 && selected != roots.end()) {
        store({*selected});
        continue;
      }
      Fusion fusion = fuse_roots(roots, selects, may_be_epilogue);
      if (satisfy(fusion)) continue;
      if (fusion.stage == nullptr) return transform(roots, std::move(fusion.program));
      may_be_epilogue = fuse_epilogue(roots, fusion);
    }
  }

  void transform(const std::vector<Node*>& roots, FusedProgram source) {
    Step step;
    FusedProgram& sink = step.sink.emplace();
    std::int64_t part = 0;
    for (Node* root : roots) {
      add_store(step, *root, sink.add({.op = Op::Result, .type = root->type, .offset = part}));
      part += root->type.parts();
    }
    if (source.filtered && !ready_(*roots[0]->count)) step.count = slots_.of(roots[0]->count);
    step.sources.push_back(std::move(source));
    add(std::move(step));
  }

  void add_store(Step& step, Node& node, std::uint32_t instruction) {
    if (std::ranges::count(step.results, slots_.of(node)) != 0) return;
    step.sink.value().add({.op = Op::Store,
                           .type = node.type,
                           .inputs = {instruction},
                           .items = node.extent(),
                           .result = static_cast<std::uint32_t>(step.results.size())});
    step.results.push_back(slots_.of(node));
  }

  /// Tries to make the program the stage's sink. Gives false if the two cannot be one kernel.
  bool fuse_epilogue(const std::vector<Node*>& roots, Fusion& fusion) {
    const Operation& operation = fusion.stage->operation();
    if (fusion.program.weight > kernel_weight / operation.access.source_copies) return false;
    Step step = {.stage = slots_.of(*fusion.stage), .sink = std::move(fusion.program)};
    const std::vector<std::uint32_t> results = std::exchange(step.sink->results, {});
    // The stage runs once, so whatever else is still wanted of its results is stored now.
    std::unordered_map<const Node*, long> edges;
    for (const auto& [node, instruction] : fusion.after_stage) {
      for (const NodePtr& operand : node->operands) ++edges[operand.get()];
    }
    for (const auto& [node, instruction] : fusion.after_stage) {
      if (node->weak_from_this().use_count() <= edges[node]) continue;
      // Of y = x - mean(x), the program for y[0] computes only one item.
      if (node->extent() != step.sink->space.extent) return false;
      add_store(step, *node, instruction);
    }
    for (std::size_t k = 0; k < roots.size(); ++k) add_store(step, *roots[k], results[k]);
    store_outputs(step, [&](const Node& output) { return !edges.contains(&output); });
    if (fusion.bindings + step.results.size() + operation.access.own_bindings + operation.outputs.size() >
        target_.binding.max_bindings)
      return false;
    add_stage(std::move(step), fusion.bindings);
    return true;
  }

  void store_outputs(Step& step, const std::function<bool(const Node&)>& wanted) {
    for (const std::weak_ptr<Node>& weak : slots_[step.stage].pending().outputs) {
      const NodePtr output = weak.lock();
      if (!step.sink) {
        step.results.push_back(output && output->kind == Kind::Output ? slots_.of(output) : Slot());
      } else if (output && output->kind == Kind::Output && wanted(*output)) {
        add_store(step, *output,
                  step.sink->add({.op = Op::Result, .type = output->type, .offset = first_part(*output)}));
      }
    }
  }

  void run_stage(Node& stage) {
    Step step = {.stage = slots_.of(stage)};
    const Operation::Access& access = stage.operation().access;
    if (access.writes_to_sink && !access.prefers_outputs) step.sink.emplace();
    store_outputs(step, [](const Node&) { return true; });
    add_stage(std::move(step), 0);
  }

  /// Adds the step, or else steps that must come first. Those may free nodes that it has fused, so the caller starts
  /// over.
  void add_stage(Step step, unsigned sink_bindings) {
    const std::size_t earlier_steps = steps_.size();
    const Node& stage = slots_[step.stage];
    const PendingStage& pending = stage.pending();
    const std::vector<Node*> operands = map_list(stage.operands, [](const NodePtr& node) { return node.get(); });
    unsigned taken = pending.operation.access.own_bindings + sink_bindings + static_cast<unsigned>(step.results.size());
    const std::vector<Node*> inputs = sublist(operands, operands.size() - pending.input_sizes.size());
    for (Node* input : inputs) {
      store({&to_store(*input, Form::Consecutive)});
      taken += bindings_of(*input);
    }
    for (Node* old : sublist(inputs, 0, pending.operation.access.overwritten_inputs)) {
      if (ready_(*old)) run_readers(readers_before_write(*old, stage), read_before_write);
    }
    Budget each = budget(kernel_weight / pending.operation.access.source_copies, taken);
    each.bindings = std::max<unsigned>(each.bindings / std::max<std::size_t>(pending.sources.size(), 1), 1);
    std::size_t first = 0;
    for (const PendingStage::SourcePart& part : pending.sources) {
      step.sources.push_back(source_of(sublist(operands, first, part.arrays), part.counted, each,
                                       pending.operation.access.takes_filter && first == 0));
      first += part.arrays;
    }
    if (steps_.size() != earlier_steps) return;
    if (pending.operation.access.keeps_count && first != 0 && step.sources[0].filtered && !ready_(*operands[0]->count))
      step.count = slots_.of(operands[0]->count);
    add(std::move(step));
  }

  FusedProgram source_of(const std::vector<Node*>& roots, bool counted, const Budget& budget, bool may_filter) {
    const IterationSpace space =
        counted ? IterationSpace{roots[0]->size, slots_.of(roots[0]->count)} : space_of(*roots[0], slots_);
    Fusion fusion = fuse({.roots = roots, .space = space, .budget = budget, .may_filter = may_filter, .fuses = fuses_},
                         ready_, slots_);
    if (fusion.overflow != nullptr) {
      // An elementwise kernel has room for much more, so it takes all of the heaviest array.
      Node* heaviest =
          std::ranges::max(roots, {}, [&](const Node* root) { return ready_(*root) ? 0 : root->growth.weight; });
      if (!ready_(*heaviest) && heaviest->kind == Kind::Map) fusion.overflow = heaviest;
    }
    satisfy(fusion);
    return std::move(fusion.program);
  }

  void add(Step step) {
    const auto plan = [&](Slot result) {
      slots_.hold(result);
      if (result) ready_.add(slots_[result]);
    };
    std::ranges::for_each(step.results, plan);
    plan(step.count);
    const std::vector<Node*> read = large_arrays_left_behind(step);
    steps_.push_back(std::move(step));
    // Otherwise a loop that keeps a small summary of each step would keep each step's array too.
    for (Node* array : read) {
      run_readers(readers_to_run(*array, {.ready = ready_, .targets = targets_, .most_bytes = small_beside(*array)}),
                  "it is all that keeps a large array in memory");
    }
  }

  /// The large arrays that nobody holds and that the step reads, if it makes another.
  std::vector<Node*> large_arrays_left_behind(const Step& step) const {
    std::vector<Node*> arrays;
    const auto is_large = [&](Slot result) { return result && slots_[result].bytes() >= large_bytes; };
    if (step.overwritten || std::ranges::none_of(step.results, is_large)) return arrays;
    const auto note = [&](Node& array) {
      if (array.bytes() >= large_bytes && array.handles == 0 && !array.shared) find_or_append(arrays, &array);
    };
    for (const FusedProgram& source : step.sources) {
      for (const Instruction& load : source.instructions) {
        if (load.op == Op::Load) note(slots_[load.slot]);
      }
    }
    if (!step.stage) return arrays;
    for (const NodePtr& input : inputs_of(slots_[step.stage])) {
      note(holder_of(*input));
    }
    return arrays;
  }

  const Target& target_;
  std::span<const NodePtr> targets_;
  bool fuses_;
  Slots& slots_;
  Readiness ready_;
  Schedule steps_;
};

}  // namespace

Schedule make_schedule(const std::vector<NodePtr>& targets, Form form, const Target& target, bool fuses, Slots& slots) {
  return Scheduler(target, fuses, slots).run(targets, form);
}

}  // namespace treadle::lazy
