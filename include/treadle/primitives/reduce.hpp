#pragma once

#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Gives the sink one result, at rank 0: the combination of all kept items, or the identity if there are none. On one
/// device it has the same bits on every run. Floats are added as a tree, so their error grows slowly with the count.
void reduce(Stream& stream, const Source& source, const Sink& sink, const Monoid& op = Monoid::sum());

/// Gives the sink the combination of each line along the axis, at the line's place in the shape without that axis. The
/// shape holds the source's items, whose count is on the host. The bits repeat, as they do for reduce().
void reduce_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink,
                  const Monoid& op = Monoid::sum());

/// Finds the first item whose first value is least. The result is its index, as a u64, and then all its values, so the
/// rest of an item comes along with its key. NaN counts as least. Without items the index is 2^64 - 1.
void argmin(Stream& stream, const Source& source, const Sink& sink);
/// The same for the greatest. NaN counts as greatest.
void argmax(Stream& stream, const Source& source, const Sink& sink);

}  // namespace treadle
