// Primitives that keep some items, in order. Sink::counting() receives how many.
#pragma once

#include "treadle/primitives/scan.hpp"

namespace treadle {

/// Gives the sink each item that the source keeps. Its SinkItem::index says where the item was.
void select(Stream& stream, const Source& source, const Sink& sink, const ScanOptions& options = {});

/// The items for which `predicate` holds, in a new buffer. Their number stays on the device.
Counted select(Stream& stream, const Buffer<>& items, const Callable& predicate);

/// Says whether two neighbouring keys belong to one run: it takes the earlier key's values and then the later's. By
/// default all must be equal, so each NaN is a run of its own.
using SameKey = std::optional<Callable>;

/// Gives the sink the first item of each run. The source is unfiltered, here and below.
void unique(Stream& stream, const Source& items, const Sink& sink, const SameKey& same = {},
            const ScanOptions& options = {});

/// Gives the sink, for each run of keys, the key and then the combination of the run's values. The key, and the
/// SinkItem's index, are those of the run's last item. Both sources have one count.
void reduce_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink,
                   const Monoid& op = Monoid::sum(), const SameKey& same = {}, const ScanOptions& options = {});

/// Gives the sink each run's item and then its length, as a `length_type`.
void run_length_encode(Stream& stream, const Source& items, const Sink& sink, DType length_type = DType::U32,
                       const ScanOptions& options = {});

}  // namespace treadle
