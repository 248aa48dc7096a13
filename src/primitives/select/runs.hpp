// What the primitives that work on runs of equal keys share.
#pragma once

#include "primitives/scan/scan_job.hpp"
#include "treadle/primitives/select.hpp"

namespace treadle::primitives {

/// The values and then the keys of each index. Throws ArgumentError unless both are unfiltered and have one count.
Source values_and_keys(std::string_view caller, const Source& values, const Source& keys);

/// Compares the keys of neighbouring `items`, which are their values from position `first_key` on.
NeighbourTest key_test(std::string_view caller, const Source& items, std::size_t first_key, const SameKey& same,
                       bool with_next);

}  // namespace treadle::primitives
