#pragma once

#include "treadle/ops/manipulation.hpp"

namespace treadle::ops {

/// Where an array of that shape lies in what pad() makes of it with those widths.
std::vector<Subscript> unpadded_part(const Shape& shape, const Shape& widths);

}  // namespace treadle::ops
