// Where a thread stands in its launch, and how it waits for its workgroup.
#pragma once

#include "treadle/lang/subgroups.hpp"

namespace treadle {

namespace lang {

/// A leaf of the IR that is a UIndex.
Value<> launch_fact(ir::Op op, const Where& where);

}  // namespace lang

/// The thread's number in the launch. In a kernel that cooperates within its workgroup, it may be past extent().
template <lang::PositionType T = Index>
Value<T> global_index(const Where& where = Where::current()) {
  return {lang::launch_fact(ir::Op::GlobalIndex, where), where};
}
/// The number of items that the launch covers.
template <lang::PositionType T = Index>
Value<T> extent(const Where& where = Where::current()) {
  return {lang::launch_fact(ir::Op::Extent, where), where};
}
/// The workgroup's number in the whole launch, however many dispatches that takes; and its threads.
template <lang::PositionType T = Index>
Value<T> workgroup_index(const Where& where = Where::current()) {
  return {lang::launch_fact(ir::Op::WorkgroupIndex, where), where};
}
Value<std::uint32_t> workgroup_size(const Where& where = Where::current());
/// The thread's number in its workgroup.
Value<std::uint32_t> local_index(const Where& where = Where::current());

/// Waits for the whole workgroup and makes its writes visible within it. All its threads must reach the same call.
void barrier(const Where& where = Where::current());
/// A cheaper barrier() that orders Shared memory only.
void shared_barrier(const Where& where = Where::current());

}  // namespace treadle
