// Stable partition by a source's filter, and the reverse of run-length encoding. No sink writes what a source reads.
#pragma once

#include "treadle/primitives/scan.hpp"

namespace treadle {

/// Gives `kept` the items that the filter keeps and `dropped` the others, each in order and ranked from 0. Both have
/// room for all items, and either may count its own.
void partition(Stream& stream, const Source& source, const Sink& kept, const Sink& dropped,
               const ScanOptions& options = {});

/// Gives the sink the kept items and then the others. Sink::counting() receives the number of kept ones.
void partition(Stream& stream, const Source& source, const Sink& sink, const ScanOptions& options = {});

/// Gives the sink each item as many times as its length says, which may be 0. Both sources are unfiltered and have one
/// count. A SinkItem's index is the run's, and its input is the item followed by its place in the run, as an Index.
///
/// The sink has room for `capacity` items, and Sink::counting() receives their number. If the lengths add up to more,
/// or one is negative, the stream's next read or wait throws ExecutionError.
void run_length_decode(Stream& stream, const Source& items, const Source& lengths, std::uint64_t capacity,
                       const Sink& sink);

}  // namespace treadle
