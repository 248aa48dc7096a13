#pragma once

#include "treadle/primitives/sort.hpp"

namespace treadle::primitives {

/// Sorts in one launch of one workgroup, with no scratch, if the count is on the host and that small. Returns whether
/// it did. `options` has its end_bit.
bool sort_in_one_tile(Stream& stream, const Source& items, const Sink& sink, const SortOptions& options);

}  // namespace treadle::primitives
