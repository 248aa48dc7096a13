#pragma once

#include "primitives/common/matrices.hpp"
#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// partition_along() at one rank of contiguous lines, for a CPU. The general form works out each item's place from a
/// scan, which a GPU needs. A thread that walks along a line needs only the next place on each side of the cut.
void cut_in_sequence(Stream& stream, const Source& items, const Matrices& lines, std::uint64_t rank,
                     const Function& writer);

}  // namespace treadle::primitives
