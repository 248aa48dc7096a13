// Keeps small results from holding large memory.
//
// A pending `x[0]` or `x.sum()` keeps x alive after the program has dropped it, and `x[mask]` takes room for all of x
// until its length is read. Such arrays are candidates for reclaiming. Whenever more large memory is taken, the small
// readers of large candidates are run and their counts read, so a loop over chunks holds about three of them however
// long it runs. Candidates of medium size are left until they add up to a few megabytes.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// For an array of at least medium size: when it is stored, and when the last Array for it goes. They need no lock.
void note_stored_array(const NodePtr& node);
void note_dropped_array(const NodePtr& node) noexcept;

/// Counts the large arrays that have lost their last Array while pending work read them. It wraps around.
std::uint32_t large_arrays_dropped();

/// Frees what it can, if enough memory has been taken since it last did. The caller holds the graph's lock.
void reclaim_after_evaluation();
/// The same before an upload. A large one waits anyway, so this may then wait too.
void reclaim_before_upload(std::uint64_t bytes);

/// Moves a stored array whose count has been read into smaller memory, if that frees much.
void shrink_to_fit(Node& node);

}  // namespace treadle::lazy
