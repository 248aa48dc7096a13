// Writes to the base of an ArrayRef. Each replaces `base` by a new value, and the caller holds the graph's lock.
//
// A write is recorded like any other work, so that by the time it runs the temporaries that read the old value are gone
// and it can overwrite that value's memory, and so that many small writes can share a launch. Memory that another
// library shares is the exception: it is overwritten at once, and `base` stays the same node.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// Replaces the items at the layout's positions. `values` has the base's type, and the layout's size or one item.
void write_strided(Array& base, const ArrayLayout& layout, const Array& values);

/// Replaces all items, by values of the base's shape or count.
void write_whole(Array& base, const Array& values);

/// Records a stage that overwrites the bases, which its `inputs` and `outputs` leave out. With `is_eager` it also runs.
/// Gives the stage's own outputs.
std::vector<Array> write_by_stage(std::span<Array* const> bases, OperationCall call, bool is_eager);

/// Evaluates the array and waits, if a check behind it may fail. Throws that failure.
void require_sound(const Array& array);

/// Starts the writes that this thread has recorded.
void start_pending_writes();

/// A stage's node, which takes its arrays over, and then the outputs. Recording those gives whether they must be
/// evaluated at once.
NodePtr stage_node(OperationCall call);
bool record_outputs(const NodePtr& node, std::vector<Array>& outputs);

}  // namespace treadle::lazy
