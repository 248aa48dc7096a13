// Keeps small results from holding large memory.
//
// A pending `x[0]` or `x.sum()` keeps x alive after the program has dropped it, and `x[mask]` takes room for all of x until
// its length is read. Such arrays are noted. Whenever more large memory is taken, their small readers are run and their
// counts read, so a loop over chunks holds about three of them however long it runs.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// Called when a large array is stored, and when the last Array that stands for one goes. They need no lock.
void note_large_array(const NodePtr& node);
void note_dropped_array(const NodePtr& node) noexcept;

/// Frees what it can, if a large array has been stored since it last did. The caller holds the graph's lock.
void reclaim_after_evaluation();
/// The same, before a large upload. That waits anyway, so this may too.
void reclaim_before_upload();

/// Moves a stored array whose count has been read into smaller memory, if that frees much.
void shrink_to_fit(Node& node);

}  // namespace treadle::lazy
