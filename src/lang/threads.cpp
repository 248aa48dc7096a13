#include "treadle/lang/threads.hpp"

#include "lang/trace.hpp"

namespace treadle {
namespace {

Value<> thread_fact(ir::Op op, DType type, const Where& where) {
  return Trace::current(where).emit({.op = op, .type = type, .where = where});
}

void emit_barrier(ir::Fence fence, const Where& where) {
  Trace::current(where).emit({.op = ir::Op::Barrier, .immediate = static_cast<std::uint64_t>(fence), .where = where});
}

}  // namespace

Value<> lang::launch_fact(ir::Op op, const Where& where) { return thread_fact(op, DType::UIndex, where); }
Value<std::uint32_t> workgroup_size(const Where& where) {
  return thread_fact(ir::Op::WorkgroupSize, DType::U32, where);
}
Value<std::uint32_t> local_index(const Where& where) { return thread_fact(ir::Op::LocalIndex, DType::U32, where); }
Value<std::uint32_t> subgroup_size(const Where& where) { return thread_fact(ir::Op::SubgroupSize, DType::U32, where); }
Value<std::uint32_t> subgroup_lane(const Where& where) { return thread_fact(ir::Op::SubgroupLane, DType::U32, where); }
Value<std::uint32_t> subgroup_index(const Where& where) { return local_index(where) / subgroup_size(where); }

void barrier(const Where& where) { emit_barrier(ir::Fence::AllMemory, where); }
void shared_barrier(const Where& where) { emit_barrier(ir::Fence::SharedMemory, where); }

}  // namespace treadle
