// The product of a sparse matrix in compressed rows with a dense one, balanced however long the rows are.
//
// Think of one list that has each row's entries followed by a mark for the end of that row, as in Merrill and Garland's
// merge-based product. A tile is a fixed length of that list, so it bounds both the entries and the rows. The order of
// each sum depends only on the matrix and the kind of device.
#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::sparse {

inline constexpr std::uint32_t tile_length = 1024;

/// Its buffers hold int32. Nothing checks that they are consistent, and entries and rows together are below 2^31.
struct TiledRows {
  Source values;  ///< One number of at least 32 bits, or the two parts of a complex one.
  Buffer<> indices;
  Buffer<> indptr;
  /// For each tile, and for the end of the last, how many rows end before it.
  Buffer<> tiles;
};

/// y = a x, where `x` and `y` have the values' type and are row-major, with `width` columns.
void multiply_dense(Stream& stream, const TiledRows& a, const Buffer<>& x, const Buffer<>& y, std::uint64_t width);

}  // namespace treadle::sparse
