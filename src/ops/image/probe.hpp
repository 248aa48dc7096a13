#pragma once

#include "ops/numerics/sliding.hpp"
#include "treadle/ops/ndimage.hpp"

namespace treadle::ndimage {

/// A Footprint that has been checked against an image and read. Its lists have an entry for each of the image's axes.
struct Probe {
  /// `is_separable` says whether the caller treats a whole box one axis at a time.
  Probe(const char* caller, const Array& x, const Footprint& footprint, bool is_separable = true);

  /// How many neighbours count.
  std::int64_t count() const;
  /// Through its centre, as for a dilation.
  Probe reflected() const;
  /// The image with as much of its surroundings as the box reaches.
  Array padded(const Array& x) const;

  /// The least neighbour less its height, or the greatest plus its height.
  Array extreme(const Array& x, bool least) const;
  Array ranked(const Array& x, std::int64_t rank) const;

  const char* caller;
  Shape sides;
  Shape centres;
  std::vector<std::string> modes;
  double constant;
  std::vector<bool> mask;       ///< Empty for the whole box.
  std::vector<double> heights;  ///< One for each neighbour that counts, or none.
};

}  // namespace treadle::ndimage
