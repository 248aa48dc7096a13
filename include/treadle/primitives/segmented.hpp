// Primitives on consecutive segments of a source. Segment s is the items from offsets[s] to below offsets[s + 1], and
// may be empty. The offsets are integers that ascend from 0 to the number of items; if they do not, the stream's next
// read or wait throws ExecutionError. Work is shared out by item, however long the segments are.
#pragma once

#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/sort.hpp"

namespace treadle {

/// Gives the sink, at each segment's number, the combination of its kept items, or the identity if there are none.
void segmented_reduce(Stream& stream, const Source& source, const Source& offsets, const Sink& sink,
                      const Monoid& op = Monoid::sum(), const ScanOptions& options = {});

/// Scans each segment of an unfiltered source. The sink may write the buffer that the source reads, item for item.
void segmented_inclusive_scan(Stream& stream, const Source& source, const Source& offsets, const Sink& sink,
                              const Monoid& op = Monoid::sum(), const ScanOptions& options = {});
void segmented_exclusive_scan(Stream& stream, const Source& source, const Source& offsets, const Sink& sink,
                              const Monoid& op = Monoid::sum(), const ScanOptions& options = {});

/// Sorts each segment of an unfiltered source as sort() would. The sink may write what the source reads.
///
/// Scratch is one copy of the items and up to a tenth more, or two copies if the sink is a function.
void segmented_sort(Stream& stream, const Source& items, const Source& offsets, const Sink& sink,
                    const SortOptions& options = {});

}  // namespace treadle
