// Primitives on items that are in the ascending order of sort(). Their sources are unfiltered.
#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Gives the sink, for each needle, the number of `sorted` items that come before it. Tuples compare value by value. A
/// buffer holds any integer that is wide enough, and a function gets u64.
void lower_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink);
/// The same, also counting the items that equal the needle.
void upper_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink);

/// Merges two sources that are sorted by their first value; the others move with it. Among equal keys those of `first`
/// come first. The sink gets each item as its input and its result, with its place as both rank and index, and
/// Sink::counting() receives how many there are.
void merge(Stream& stream, const Source& first, const Source& second, const Sink& sink);

}  // namespace treadle
