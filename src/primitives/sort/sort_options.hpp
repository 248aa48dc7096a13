#pragma once

#include "treadle/primitives/sort.hpp"

namespace treadle::primitives {

/// A sort's options, with their end_bit. Throws ArgumentError, starting with `caller`, unless the items can be stored,
/// the bits are within their key and the tile can sort.
SortOptions checked_options(std::string_view caller, const Source& items, SortOptions options);

}  // namespace treadle::primitives
