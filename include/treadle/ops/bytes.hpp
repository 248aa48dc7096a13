// Algorithms on arrays of uint8 with one axis.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::bytes {

/// The Shannon entropy of each window that starts at a multiple of `stride`, in bits a byte, as float32.
Array sliding_entropy(const Array& data, std::uint64_t window, std::uint64_t stride = 1);

}  // namespace treadle::bytes
