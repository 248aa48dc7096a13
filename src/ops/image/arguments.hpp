// The arguments that the functions on images share. An error's message starts with `caller`.
#pragma once

#include "base/text.hpp"
#include "treadle/algorithms/image/filter.hpp"
#include "treadle/array/array.hpp"
#include "treadle/base/error.hpp"

namespace treadle::ndimage {

/// By SciPy's name of a mode.
image::Boundary boundary_named(std::string_view caller, std::string_view mode);

/// From one entry for all axes, or one for each.
template <class T>
std::vector<T> for_each_axis(std::string_view caller, std::string_view what, const std::vector<T>& given,
                             std::size_t axes) {
  if (given.size() == 1) return std::vector<T>(axes, given[0]);
  if (given.size() != axes) throw ArgumentError(concat(caller, ": ", given.size(), " ", what, " for ", axes, " axes"));
  return given;
}

/// An origin of 0 is the middle weight, or the later of two.
image::FilterAxis filter_axis(std::string_view caller, std::int64_t items, std::int64_t weights, std::int64_t origin);

/// Throws TypeError for complex numbers.
void require_real(std::string_view caller, const Array& x);

}  // namespace treadle::ndimage
