// Part of what sort() would give, without sorting all items. They are ordered by their first value, NaN is greatest,
// and among equal keys the earlier item comes first.
#pragma once

#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Whether the least key comes first, or the greatest.
enum class Order : std::uint8_t { Ascending, Descending };

/// Gives the sink the first `k` kept items of the order, sorted, or all if there are fewer. Sink::counting() receives
/// how many. By default they are the greatest.
void top_k(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order = Order::Descending);

/// The same for each line along the axis of an unfiltered source, whose count is on the host. The sink gets one line's
/// `k` items after another's. `k` is at most their length.
void top_k_along(Stream& stream, const Source& items, const Axis& axis, std::uint64_t k, const Sink& sink,
                 Order order = Order::Descending);

/// Gives the sink one result, at rank 0: the kept item that has `k` others before it. Its SinkItem::index says where it
/// was. If only the device can tell that there is none, the stream's next read or wait throws ExecutionError.
void kth_element(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order = Order::Ascending);

}  // namespace treadle
