// Scans that run backwards, by key or along an axis. Their sources are unfiltered, and they give no count.
#pragma once

#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/select.hpp"

namespace treadle {

/// Gives the sink, for each item, the combination of that item and all after it. The operands keep the items' order.
/// The sink may write the buffer that the source reads, item for item. That takes two passes, as do buffers larger
/// than a binding; `options` then has no effect.
void inclusive_scan_reverse(Stream& stream, const Source& source, const Sink& sink, const Monoid& op = Monoid::sum(),
                            const ScanOptions& options = {});
/// The same, leaving each item itself out. The last result is the identity.
void exclusive_scan_reverse(Stream& stream, const Source& source, const Sink& sink, const Monoid& op = Monoid::sum(),
                            const ScanOptions& options = {});

/// Scans the values, starting afresh with each run of keys. Both sources have one count. The sink may write the
/// values, item for item, but not the keys.
void inclusive_scan_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink,
                           const Monoid& op = Monoid::sum(), const SameKey& same = {}, const ScanOptions& options = {});
void exclusive_scan_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink,
                           const Monoid& op = Monoid::sum(), const SameKey& same = {}, const ScanOptions& options = {});

/// Scans each line along the axis. The shape holds as many items as the source's capacity; a count on the device cuts
/// the array short. The sink may write the buffer that the source reads, item for item.
///
/// Along an outer axis, `options` has no effect.
void inclusive_scan_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink,
                          const Monoid& op = Monoid::sum(), const ScanOptions& options = {});
void exclusive_scan_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink,
                          const Monoid& op = Monoid::sum(), const ScanOptions& options = {});

}  // namespace treadle
