#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Whether add_by_bin_ranges() beats atomics, given that an item's bin is quick to find.
bool suits_bin_ranges(const Device& device, std::uint64_t bins);

/// Does what add_to_bins() does, on a CPU. Each core reads every item and adds those in its own range of the bins, so
/// no addition is locked and their cache misses overlap.
void add_by_bin_ranges(Stream& stream, const Source& binned, const Buffer<>& totals);

}  // namespace treadle::primitives
