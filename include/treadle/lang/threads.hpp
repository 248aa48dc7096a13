// Where a thread stands in its launch, and how it waits for its workgroup.
#pragma once

#include "treadle/lang/subgroups.hpp"

namespace treadle {

/// The thread's number in the launch. Whole workgroups run, so it may be past extent().
Value<Index> global_index(const Where& where = Where::current());
/// The number of items that the launch covers.
Value<Index> extent(const Where& where = Where::current());
/// The workgroup's number in the whole launch, however many dispatches that takes; and its threads.
Value<Index> workgroup_index(const Where& where = Where::current());
Value<std::uint32_t> workgroup_size(const Where& where = Where::current());
/// The thread's number in its workgroup.
Value<std::uint32_t> local_index(const Where& where = Where::current());

/// Waits for the whole workgroup and makes its writes visible within it. All its threads must reach the same call.
void barrier(const Where& where = Where::current());
/// A cheaper barrier() that orders Shared memory only.
void shared_barrier(const Where& where = Where::current());

}  // namespace treadle
