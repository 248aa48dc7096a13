#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::graph {

/// Gives the sink, for each needle, the index of the first item that equals it in every value, as an i64, or -1 if
/// there is none. NaN equals nothing, and -0 equals 0. Both sources are unfiltered and have the same types.
///
/// It builds a hash table of indices, of 8 to 16 bytes an item and at most 256 KiB more.
void first_match(Stream& stream, const Source& items, const Source& needles, const Sink& sink);

}  // namespace treadle::graph
