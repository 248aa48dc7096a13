// The items that a sort would put at given places, found by selection in time linear in their number.
#pragma once

#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Finds, in each line along the axis, the item that has each of some ranks in ascending order. Items are single
/// numbers, among which -0 is below 0 and NaN is greatest. The source is unfiltered, and its count may be on the device
/// if there is one line.
///
/// `ranks` has as many integers for each line: first one for every line, then a second for every line, and so on. One
/// past a line's end means its last. At each rank's position the sink gets three values: the item, the number of lesser
/// items in its line as a u64, and whether the line has a NaN. A line with no items gives zeros.
void order_statistics(Stream& stream, const Source& items, const Axis& axis, const Source& ranks, const Sink& sink);

/// Reorders each line along the axis by the items' first values, so that each of the `ranks` has the item that sort()
/// would put there, with none greater before it and none less after it. The other items keep their order. The ranks
/// ascend, and the cost grows with their number. The sink gets each item with its new position as the rank, and does
/// not write what the unfiltered source reads.
void partition_along(Stream& stream, const Source& items, const Axis& axis, const std::vector<std::uint64_t>& ranks,
                     const Sink& sink);

}  // namespace treadle
