#pragma once

#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {

/// transform() for buffers that may overlap in any way. The caller promises that no item which is written is read for
/// another index.
void transform_in_place(Stream& stream, const Source& source, const Sink& sink);

}  // namespace treadle::primitives
