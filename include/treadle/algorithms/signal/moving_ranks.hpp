#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// Finds an order statistic of every window of `window` consecutive items, in rows of `length`. `sorted` has each row's
/// items in ascending order, and `origins` where each of those was in its row.
///
/// `ranks` has a u32 below `window` for each of a row's length - window + 1 windows. The sink gets the item of that
/// rank, and the one of the next rank, or the same again if there is none.
///
/// A cursor in the sorted row follows the rank as the window slides. It passes over the items outside the window, so
/// a step is short if a row is not much longer than a window and its ranks change slowly.
void moving_ranks(Stream& stream, const Buffer<>& sorted, const Buffer<std::uint32_t>& origins, std::uint64_t length,
                  std::uint64_t window, const Source& ranks, const Sink& sink);

}  // namespace treadle::signal
