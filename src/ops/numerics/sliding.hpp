// Windows that slide over an array, for the moving statistics and the image filters.
#pragma once

#include "treadle/algorithms/image/neighbourhoods.hpp"
#include "treadle/array/array.hpp"

namespace treadle::ops {

/// The places at which a box lies wholly within an array, and which of the box's items count.
struct Stencil {
  /// `mask` has a flag for each item of the box, or is empty for all.
  Stencil(const Shape& shape, const Shape& box, const std::vector<bool>& mask = {});

  Shape results;
  image::Neighbourhood neighbourhood;
};

/// Combines the tuples under the stencil, in time proportional to their number. `heights` is added to them first.
std::vector<Array> combined_under(const char* name, const std::vector<Array>& tuple, const Stencil& stencil,
                                  const Monoid& op, const std::optional<Array>& heights = {});

/// An associative operation on tuples, with its identity as arrays.
struct Folding {
  Monoid op;
  std::vector<Array> identity;
};

Folding extreme_folding(bool least, ItemType type);

/// Windows along an axis, which may reach so many places beyond each of its ends.
struct Sliding {
  std::size_t axis;
  std::int64_t length;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

/// Combines the tuples in each window, at a cost that does not grow with its length.
std::vector<Array> folded_windows(const char* name, const std::vector<Array>& tuple, const Sliding& windows,
                                  const Folding& folding);

/// The item of a rank in each whole window along the last axis, and that of the next rank. The ranks are uint32, and
/// broadcast to the results. NaN is greatest.
std::pair<Array, Array> ranked_windows(const Array& x, std::int64_t length, const Array& ranks);

}  // namespace treadle::ops
