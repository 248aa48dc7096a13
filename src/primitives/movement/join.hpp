#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Writes matrices of `rows` rows side by side, as one matrix. A source's values are the parts of an item, which lie
/// together in `to`. No source is empty. One launch takes as many as the device can bind, up to a hundred.
void join(Stream& stream, std::span<const Source> pieces, std::uint64_t rows, const Buffer<>& to);

}  // namespace treadle::primitives
