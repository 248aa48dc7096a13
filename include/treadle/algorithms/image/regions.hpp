// Connected regions of a mask, and distances within one.
#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle::image {

/// For each axis -1, 0 or 1: the way from an item to a neighbour.
using Step = std::vector<std::int8_t>;

/// Numbers the connected regions of a row-major mask from 1, in the order of their first items. Other items get 0.
/// Each step joins items in both directions. The mask has at least one axis, and from 1 to under 2^31 items.
void label(Stream& stream, const Buffer<bool>& mask, const std::vector<std::uint64_t>& sides,
           const std::vector<Step>& steps, const Buffer<std::int32_t>& labels, const Buffer<std::int32_t>& count);

/// One pass of a Euclidean distance transform, along the middle axis of the shape (outer, length, inner). For each
/// coordinate i it finds the first j that minimises costs[j] + ((i - j) * spacing)^2, and that sum. The costs are f32
/// or f64, and from 0 to infinity. The work for a line is at most proportional to length * log(length).
void nearest_along(Stream& stream, const Buffer<>& costs, std::uint64_t length, std::uint64_t inner, double spacing,
                   const Buffer<std::uint32_t>& nearest, const Buffer<>& least);

}  // namespace treadle::image
