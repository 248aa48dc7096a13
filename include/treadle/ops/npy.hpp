// NumPy's .npy files.
#pragma once

#include <string>

#include "treadle/array/array.hpp"

namespace treadle {

/// Reads format 1, 2 or 3, in either order of axes and of bytes. Throws std::system_error if the file cannot be read,
/// and ArgumentError, with the cause, if it is damaged or holds something other than bools or numbers.
Array load(const std::string& path, const Place& place = {});

/// Replaces the file whole or not at all. Throws std::system_error, or TypeError for a float that NumPy lacks.
void save(const std::string& path, const Array& array);

/// What comes before the items, which are little-endian and in row-major order. For one axis its length does not depend
/// on the shape, so a writer may replace it once it knows how many items there were.
std::string npy_header(ItemType type, const Shape& shape);

}  // namespace treadle
