// Ways to a part of the full convolution of arrays that have one type and as many axes, and are not empty.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::ops {

/// `size` results from `start`, along each axis.
struct Crop {
  Shape start;
  Shape size;
};

/// Beyond its edges `a` is extended by one of pad()'s modes. With "none", taps there add nothing, even NaN.
Array convolved_directly(const Array& a, const Array& b, const Crop& crop, std::string_view extension = "none",
                         const Array& fill = false);

/// Along the listed axes; the others broadcast. Integers give floats.
Array convolved_by_fft(const Array& a, const Array& b, const Crop& crop, std::vector<std::size_t> axes);

/// The same by overlap-save: along an axis where one array is much the longer, it is transformed in short blocks.
Array convolved_in_blocks(const Array& a, const Array& b, const Crop& crop, std::vector<std::size_t> axes);

/// Over all axes, for floats. An infinity or NaN reaches only the results that it does in a direct sum. This waits to
/// learn whether there is any.
Array convolved_by_fft_as_directly(const Array& a, const Array& b, const Crop& crop);

bool is_fft_faster(const Array& a, const Array& b, const Crop& crop);

}  // namespace treadle::ops
