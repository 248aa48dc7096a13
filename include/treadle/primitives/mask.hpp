#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Gives the sink a bool for every item: whether the source keeps it and `predicate` holds for it.
void mask(Stream& stream, const Source& source, const Callable& predicate, const Sink& sink);

}  // namespace treadle
