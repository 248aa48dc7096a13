#pragma once

#include "treadle/primitives/scan.hpp"

namespace treadle::primitives {

/// Scans from the last item back in two passes, in which each tile touches only its own items. So it may work in place,
/// and goes through buffers a binding at a time. `swapped` takes the later operand first.
void scan_reverse_by_tiles(Stream& stream, const Source& source, const Function& writer, const TypedMonoid& swapped,
                           bool inclusive);

}  // namespace treadle::primitives
