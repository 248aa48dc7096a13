#include "array/run/buffer_assignment.hpp"

#include <algorithm>
#include <utility>

#include "array/run/memory.hpp"
#include "array/run/run.hpp"
#include "base/text.hpp"
#include "runtime/stream/stream_state.hpp"

namespace treadle::lazy {
namespace {

/// Below this, looking for an elementwise result's donor costs more than the pool does.
constexpr std::uint64_t least_donated_bytes = 1 << 16;

std::size_t loads_of(const Step& step, const Node& node, const Slots& slots) {
  std::size_t loads = 0;
  for (const FusedProgram& program : step.sources) {
    loads += std::ranges::count_if(program.instructions, [&](const Instruction& instruction) {
      return instruction.op == Instruction::Op::Load && &slots[instruction.slot] == &node;
    });
  }
  return loads;
}

}  // namespace

// NOLINTNEXTLINE(readability-make-member-function-const): its state is in the nodes' marks.
void Liveness::release_operands_of(const Node& result) {
  SmallList<const Node*, 32> open = {&result};
  while (!open.empty()) {
    const Node* node = open.back();
    open.pop_back();
    for (const NodePtr& operand : node->operands) {
      if (std::cmp_equal(++operand->scratch.in(walk_), operand.use_count())) open.push_back(operand.get());
    }
  }
}

bool Liveness::will_be_dead(const Node& node, long other_owners) const {
  const std::int64_t released = node.scratch.get(walk_);
  return released != 0 && released + other_owners == node.weak_from_this().use_count();
}

Buffer<> BufferAssignment::allocate(ItemType type, std::int64_t items) const {
  return {stream_.device(), buffer_type(type), static_cast<std::uint64_t>(items) * type.parts()};
}

std::optional<Buffer<>> BufferAssignment::made_earlier(const Node& node) const {
  for (std::size_t step = outputs_.size(); node.kind != Kind::Stored && step-- > 0;) {
    for (std::size_t k = 0; k < outputs_[step].size(); ++k) {
      if (const Slot result = steps_[step].results[k]; result && &slots_[result] == &node) return outputs_[step][k];
    }
  }
  return std::nullopt;
}

Buffer<> BufferAssignment::items_of(Node& node) const {
  const std::optional<Buffer<>> made = made_earlier(node);
  return made ? *made : items_on(stream_.device(), node);
}

SmallList<Buffer<>, 8> BufferAssignment::buffers_of(const FusedProgram& program, std::size_t step) const {
  SmallList<Buffer<>, 8> buffers;
  for (const Instruction& access : program.instructions) {
    if (!access.accesses_memory()) continue;
    const Buffer<> all =
        access.op == Instruction::Op::Load ? items_of(slots_[access.slot]) : outputs_[step][access.result];
    const std::uint64_t first = std::min<std::uint64_t>(access.offset * access.type.parts(), all.size());
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(access.items, 0)) * access.type.parts();
    buffers.push_back(all.slice(first, std::min(size, all.size() - first)));
  }
  return buffers;
}

void BufferAssignment::release_operands_through(std::size_t step) {
  for (; released_steps_ <= step; ++released_steps_) {
    for (const Slot result : steps_[released_steps_].results) {
      if (result) liveness_.release_operands_of(slots_[result]);
    }
  }
}

/// For the step that is being assigned.
bool BufferAssignment::is_donatable(Node& node) {
  if (node.shared) return false;
  release_operands_through(outputs_.size());
  const bool is_pending = node.kind != Kind::Stored;
  if (!liveness_.will_be_dead(node, is_pending ? 1 : 0)) return false;
  // The node and this call account for two users of the memory.
  return is_pending || items_of(node).range().allocation.use_count() == 2;
}

Buffer<> BufferAssignment::donated(const Buffer<>& memory) {
  donated_.emplace_back(memory.range().allocation, memory.range().allocation->writes);
  return memory;
}

/// An operand's memory, if it is read only where the result is written.
std::optional<Buffer<>> BufferAssignment::donor_for(const Step& step, const Node& result) {
  if (step.stage || step.sources[0].filtered || step.sources[0].transposed_row != 0 ||
      result.bytes() < least_donated_bytes || result.type == complex128) {
    return std::nullopt;
  }
  for (const Instruction& load : step.sources[0].instructions) {
    if (load.op != Instruction::Op::Load || load.inputs[0] != 0 || load.offset != 0 || load.type != result.type)
      continue;
    Node& operand = slots_[load.slot];
    if (operand.stored_bytes == result.bytes() && loads_of(step, operand, slots_) == 1 && is_donatable(operand)) {
      return donated(items_of(operand));
    }
  }
  return std::nullopt;
}

bool BufferAssignment::may_overwrite(const Step& step, Node& input) {
  Node& holder = holder_of(input);
  if (holder.shared) return slots_[step.stage ? step.stage : step.results[0]].writes_through;
  if (!step.stage) return !step.needs_copy && is_donatable(input);
  const auto reads_it = [&](const NodePtr& other) { return &holder_of(*other) == &holder; };
  return 2 * input.size >= holder.size && loads_of(step, holder, slots_) == 0 &&
         std::ranges::count_if(inputs_of(slots_[step.stage]), reads_it) == 1 && is_donatable(holder);
}

Buffer<> BufferAssignment::overwritten(const Step& step, Node& input) {
  const auto size = static_cast<std::uint64_t>(input.extent()) * input.type.parts();
  if (may_overwrite(step, input)) return donated(items_of(input).slice(0, size));
  const Buffer<> copy = allocate(input.type, input.extent());
  stream_.copy(copy, items_of(input).slice(0, size));
  return copy;
}

bool BufferAssignment::next_needs_copy() {
  const Step& step = steps_[outputs_.size()];
  return step.overwritten && !may_overwrite(step, slots_[step.overwritten]);
}

void BufferAssignment::assign_next(const std::function<std::optional<Buffer<>>(const Node&)>& place) {
  const Step& step = steps_[outputs_.size()];
  std::vector<Buffer<>> outputs;
  outputs.reserve(step.results.size());
  for (const Slot result : step.results) {
    if (step.overwritten) {
      outputs.push_back(overwritten(step, slots_[step.overwritten]));
    } else if (step.sink) {
      std::optional<Buffer<>> memory = place ? place(slots_[result]) : std::nullopt;
      if (!memory) memory = donor_for(step, slots_[result]);
      outputs.push_back(memory ? *memory : allocate(slots_[result].type, slots_[result].extent()));
    } else {
      const PendingStage& pending = slots_[step.stage].pending();
      const Stage::Output& output = pending.operation.outputs[outputs.size()];
      if (pending.operation.as<Reinterpretation>() != nullptr) {
        outputs.push_back(same_bytes_as(items_of(*inputs_of(slots_[step.stage])[0]), output.type));
      } else if (outputs.size() < pending.operation.access.overwritten_inputs) {
        outputs.push_back(overwritten(step, *inputs_of(slots_[step.stage])[outputs.size()]));
      } else {
        outputs.push_back(allocate(output.type, ArrayLayout{output.shape}.size()));
      }
    }
  }
  outputs_.push_back(std::move(outputs));
}

void BufferAssignment::commit(Internal internal) const {
  for (const Step& step : steps_.first(outputs_.size())) {
    for (const FusedProgram& program : step.sources) {
      for (const Slot slot : program.computed) slots_[slot].was_computed = true;
    }
  }
  // The first result to be stored may free the others' operands, but not the others.
  for (std::size_t step = 0; step < outputs_.size(); ++step) {
    if (steps_[step].is_internal && internal == Internal::Dropped) continue;
    for (std::size_t k = 0; k < outputs_[step].size(); ++k) {
      if (const Slot result = steps_[step].results[k]) slots_[result].store(outputs_[step][k]);
    }
  }
}

void BufferAssignment::poison_overwritten(const std::exception& error) const {
  for (const auto& [allocation, writes] : donated_) {
    if (allocation->writes == writes) continue;
    stream_.state().poison({allocation, DType::U8, 0, allocation->block.bytes},
                           concat("an array was being overwritten when this stopped the work: ", error.what()));
  }
}

}  // namespace treadle::lazy
