#include "backends/interpreter/checker.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace treadle::interpreter {
namespace {

constexpr unsigned writes_kind = 1;
constexpr unsigned atomic_kind = 2;

unsigned kind_of(ir::Op op) {
  return (ir::writes_memory(op) ? writes_kind : 0) | (ir::is_atomic(op) ? atomic_kind : 0);
}

std::string_view verb_of(ir::Op op) {
  if (ir::is_store(op)) return "writes";
  return ir::writes_memory(op) ? "updates" : "reads";
}

std::string memory_text(const ir::Memory& memory) {
  if (!memory.name.empty()) return concat("`", memory.name, "`");
  if (memory.space == ir::Space::Buffer) return concat("the kernel's buffer ", memory.argument + 1);
  if (memory.space == ir::Space::Table) return "a Table";
  return memory.space == ir::Space::Shared ? "a Shared array" : "a Local array";
}

}  // namespace

Checker::Checker(const ir::Function& function, const host::HostDispatch& dispatch)
    : function_(function), uses_(ir::memory_uses(function)), own_written_(function.memories.size()) {
  std::size_t shadow = dispatch.buffers.size() / 2;
  for (std::size_t k = 0; k < function.memories.size(); ++k) {
    const ir::Memory& memory = function.memories[k];
    const std::uint64_t copies = memory.space == ir::Space::Local ? function.workgroup_size : 1;
    own_written_[k].resize(copies * memory.count * size_of(memory.type), 1);
    written_.push_back(memory.space == ir::Space::Buffer ? static_cast<std::uint8_t*>(dispatch.buffers[shadow++])
                                                         : own_written_[k].data());
  }
}

void Checker::begin_workgroup(std::uint32_t workgroup) {
  workgroup_ = workgroup;
  for (std::size_t k = 0; k < own_written_.size(); ++k) {
    if (function_.memories[k].space != ir::Space::Table) std::ranges::fill(own_written_[k], 0);
  }
  shared_items_.clear();
  in_flight_.clear();
  copy_groups_.assign(function_.workgroup_size, {{}});
}

void Checker::barrier(ir::Fence fence) {
  ++shared_barriers_;
  if (fence == ir::Fence::AllMemory) ++full_barriers_;
}

Checker::Visit Checker::visit_by(ir::Id id, std::uint32_t thread) const {
  const bool shared = function_.memory_of(function_[id]).space == ir::Space::Shared;
  return {id, workgroup_, thread, shared ? shared_barriers_ : full_barriers_};
}

void Checker::access(ir::Id id, std::uint32_t thread, std::uint64_t index, const std::byte* item) {
  const ir::Node& node = function_[id];
  const ir::Memory& memory = function_.memory_of(node);
  const Visit visit = visit_by(id, thread);
  if (const auto copy = in_flight_.find(item); copy != in_flight_.end()) {
    report(visit, index,
           concat("which the copy_async() at ", function_[copy->second].where, " may still be writing; wait for it"));
  }
  if (memory.space == ir::Space::Shared) check_race(visit, index, shared_items_[item]);
  if (memory.space == ir::Space::Buffer && (uses_[node.immediate].written || memory.aliased)) {
    check_race(visit, index, buffer_items_[item]);
  }
  check_written(visit, index);
  if (node.op != ir::Op::AsyncStore) return;
  in_flight_[item] = id;
  copy_groups_[thread].back().push_back({id, item});
}

void Checker::check_written(const Visit& visit, std::uint64_t index) {
  const ir::Node& node = function_[visit.node];
  const ir::Memory& memory = function_.memory_of(node);
  const std::uint64_t own_first = memory.space == ir::Space::Local ? visit.thread * memory.count : 0;
  const std::span marks(written_[node.immediate] + (own_first + index) * size_of(memory.type), size_of(memory.type));
  if (!ir::is_store(node.op) && std::ranges::count(marks, 0) != 0) report(visit, index, "which nothing has written");
  if (ir::writes_memory(node.op)) std::ranges::fill(marks, 1);
}

void Checker::check_race(const Visit& visit, std::uint64_t index, History& history) {
  const unsigned own = kind_of(function_[visit.node].op);
  for (unsigned kind = 0; kind < history.size(); ++kind) {
    if (((own | kind) & writes_kind) == 0 || (own & kind & atomic_kind) != 0) continue;
    for (const Visit& other : history.at(kind)) {
      const bool near = other.workgroup == visit.workgroup;
      if (other.node == no_node || (near && (other.thread == visit.thread || other.barriers != visit.barriers)))
        continue;
      const ir::Node& node = function_[other.node];
      report(visit, index,
             concat("in a race with thread ", other.thread, " of workgroup ", other.workgroup, ", which ",
                    verb_of(node.op), " it at ", node.where,
                    near ? "; put a barrier() between them" : "; only atomics are safe between workgroups"));
    }
  }
  remember(visit, history.at(own));
}

// An access of an earlier workgroup races with all that come later, so it stays.
void Checker::remember(const Visit& visit, std::array<Visit, 2>& seen) {
  const Visit& first = seen[0];
  if (first.node == no_node || (first.workgroup == visit.workgroup && first.barriers != visit.barriers)) {
    seen = {visit, {}};
  } else if (first.thread != visit.thread) {
    seen[1] = visit;
  }
}

void Checker::out_of_range(ir::Id id, std::uint32_t thread, std::uint64_t index, std::uint64_t size) {
  report(visit_by(id, thread), index, concat("which has ", size, " items; test the index, or use a clipped() view"));
}

void Checker::commit_copies(std::uint32_t thread) { copy_groups_[thread].emplace_back(); }

// For other threads, the items are written now.
void Checker::wait_for_copies(std::uint32_t thread, std::size_t pending) {
  for (auto& groups = copy_groups_[thread]; groups.size() > pending + 1; groups.pop_front()) {
    for (const Copy& copy : groups.front()) {
      in_flight_.erase(copy.item);
      remember(visit_by(copy.node, thread), shared_items_[copy.item][writes_kind]);
    }
  }
}

void Checker::report(const Visit& visit, std::uint64_t index, std::string_view mistake) {
  if (!fault_.empty()) return;
  const ir::Node& node = function_[visit.node];
  fault_ =
      concat(node.where, ": in kernel ", function_.name, ", thread ", visit.thread, " of workgroup ", visit.workgroup,
             " ", verb_of(node.op), " item ", index, " of ", memory_text(function_.memory_of(node)), ", ", mistake);
}

}  // namespace treadle::interpreter
