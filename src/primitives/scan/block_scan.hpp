// A scan for one thread of a CPU that has no chain of dependent steps, and so can be made of vectors.
#pragma once

#include "treadle/primitives/monoid.hpp"

namespace treadle::primitives {

/// Whether the operation's latency outweighs the five times as many steps that scan_in_blocks() takes.
bool suits_block_scan(const TypedMonoid& op);

/// In a kernel: scans the items from `first` to below `end`, starting from `prefix`, and gives each to the writer.
void scan_in_blocks(const TypedMonoid& op, const Function& reader, const Function& writer, bool inclusive,
                    const Value<UIndex>& first, const Value<UIndex>& end, const Tuple& prefix);

}  // namespace treadle::primitives
