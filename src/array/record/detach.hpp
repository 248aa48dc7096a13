#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// The same items, which no other library's write can reach. Work on shared memory is never put off.
Array detach(const Array& array);

}  // namespace treadle
