#include "lang/trace.hpp"

#include <algorithm>
#include <atomic>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"

namespace treadle {
namespace {

thread_local Trace* newest_trace = nullptr;

std::uint32_t next_trace_serial() {
  static std::atomic<std::uint32_t> count = 0;
  // Odd, since 0 marks an empty value.
  return count.fetch_add(2) + 1;
}

}  // namespace

std::atomic<std::uint32_t> lang::blocks_opened = 0;

Trace::Trace(ir::Declarations declarations, Arguments arguments)
    : arguments(std::move(arguments)), outer_(newest_trace), serial_(next_trace_serial()) {
  static_cast<ir::Declarations&>(function) = std::move(declarations);
  newest_trace = this;
}

Trace::~Trace() { newest_trace = outer_; }

Trace& Trace::current(const Where& where) {
  if (newest_trace == nullptr) ir::reject(where, "the kernel language is used outside a kernel or a traced function");
  return *newest_trace;
}

Trace* Trace::newest() { return newest_trace; }

ir::Block& Trace::open_block() {
  return open_.empty() ? function.body : function.nodes[open_.back().owner].blocks[open_.back().block];
}

Value<> Trace::emit(ir::Node node) {
  if (pinned) node.where = *pinned;
  if (relaxed && !strict && node.rounds()) node.immediate = static_cast<std::uint64_t>(ir::Evaluation::Relaxed);
  ir::check_node(function, node);
  if (function.nodes.size() == ir::most_nodes) {
    ir::reject(node.where,
               concat("the kernel has grown past ", ir::most_nodes, " operations; roll a host loop into for_"));
  }
  const auto id = static_cast<ir::Id>(function.nodes.size());
  function.nodes.push_back(std::move(node));
  in_scope_.push_back(true);
  open_block().push_back(id);
  return value_of(id);
}

Value<> Trace::emit(ir::Node node, const Tuple& operands) {
  node.operands.resize(operands.size());
  std::ranges::transform(operands, node.operands.begin(), [&](const Value<>& v) { return id_of(v, node.where); });
  return emit(std::move(node));
}

Tuple Trace::emit_lanes(ir::Node node, const Tuple& operands) {
  const unsigned count = node.lanes;
  const Where where = node.where;
  const Value<> whole = emit(std::move(node), operands);
  if (count == 1) return {whole};
  Tuple lanes;
  for (unsigned lane = 0; lane < count; ++lane) {
    lanes.push_back(emit(
        {.op = ir::Op::Extract, .type = whole.type(), .immediate = lane, .operands = {whole.id_}, .where = where}));
  }
  return lanes;
}

void Trace::fill_block(ir::Id owner, std::size_t block, const Body& body) {
  enter_block(owner, block);
  body();
  leave_block(owner, function[owner].where);
}

void Trace::enter_block(ir::Id owner, std::size_t block) {
  ir::require_level(open_.size() + 1, most_levels, function[owner].where);
  open_.push_back({owner, block, checks_assignments ? lang::blocks_opened.fetch_add(1) + 1 : 0});
}

void Trace::leave_block(ir::Id owner, const Where& where) {
  if (open_.empty() || open_.back().owner != owner) ir::reject(where, "a block ends before one that is inside it");
  for (const ir::Id id : open_block()) in_scope_[id] = false;
  in_scope_[owner] = false;
  open_.pop_back();
}

ir::Id Trace::id_of(const Value<>& value, const Where& where) const {
  if (value.empty()) ir::reject(pinned.value_or(where), "a Value is used before it was given one");
  if (value.trace_ != serial_) {
    ir::reject(pinned.value_or(where), "a Value of another kernel or function is used; pass it as an argument");
  }
  if (const BranchAssignment* assignment = expired_assignment(value)) {
    ir::reject(assignment->where,
               concat("a Value is assigned to inside the block at ", assignment->branch, " and used after it, at ",
                      where, "; that would act for all threads, so declare it as a Var"));
  }
  if (!in_scope_[value.id_]) {
    ir::reject(pinned.value_or(where), concat("the value made at ", function[value.id_].where,
                                              " is used after its branch or loop has ended; carry it out in a Var"));
  }
  return value.id_;
}

const Trace::BranchAssignment* Trace::expired_assignment(const Value<>& value) const {
  if (value.branch_assignment_ == 0) return nullptr;
  const BranchAssignment& assignment = branch_assignments_[value.branch_assignment_ - 1];
  return std::ranges::count(open_, assignment.block_number, &OpenBlock::number) == 0 ? &assignment : nullptr;
}

std::uint32_t Trace::check_assignment(const Value<>& name, const Value<>& value) {
  const auto is_outside = [&](const OpenBlock& block) {
    return static_cast<std::int32_t>(block.number - name.born_) > 0;
  };
  if (!checks_assignments || value.trace_ != serial_ || open_.empty() || !is_outside(open_.back()) ||
      expired_assignment(value) != nullptr) {
    return value.branch_assignment_;
  }
  const bool had_value = name.trace_ == serial_ && in_scope_[name.id_] && expired_assignment(name) == nullptr;
  // A value from inside the block goes out of scope with it anyway.
  if (had_value ? name.id_ == value.id_ : value.id_ >= open_.back().owner) return value.branch_assignment_;
  // An operator cannot learn its own line. The nearest is that of a value just computed, or else the block's.
  const Where where = function[std::max(value.id_, open_.back().owner)].where;
  for (const OpenBlock& block : open_) {
    if (!had_value || !is_outside(block) || !ir::is_loop(function[block.owner].op) || name.id_ >= block.owner) continue;
    ir::reject(where,
               concat("a Value from outside the loop at ", function[block.owner].where,
                      " is assigned to inside it, which would not reach the next iteration; declare it as a Var"));
  }
  branch_assignments_.push_back({open_.back().number, where, function[open_.back().owner].where});
  return static_cast<std::uint32_t>(branch_assignments_.size());
}

bool Trace::is_in_loop_since(ir::Id id) const {
  return std::ranges::any_of(
      open_, [&](const OpenBlock& block) { return block.owner > id && ir::is_loop(function[block.owner].op); });
}

Value<> Trace::value_of(ir::Id id) const {
  Value<> value;
  value.id_ = id;
  value.trace_ = serial_;
  value.type_ = function[id].type;
  return value;
}

lang::MemoryRef Trace::add_memory(ir::Memory memory) {
  function.memories.push_back(std::move(memory));
  return this->memory(function.memories.size() - 1);
}

lang::MemoryRef Trace::memory(std::uint64_t index, Bounds bounds) const {
  return {static_cast<std::uint32_t>(index), serial_, function.memories[index].type, bounds};
}

Value<> Trace::parameter(const ir::Parameter& parameter, const Where& where) {
  return emit({.op = ir::Op::Parameter,
               .type = parameter.type,
               .immediate = find_or_append(function.parameters, parameter),
               .where = where});
}

std::uint32_t Trace::message(const std::string& text) { return find_or_append(function.messages, text); }

}  // namespace treadle
