#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Gives the sink each item of an unfiltered source as its result. From one buffer to another it is a copy.
void transform(Stream& stream, const Source& source, const Sink& sink);

/// Sets every item to `value`, which the buffer's type must hold.
void fill(Stream& stream, const Buffer<>& buffer, Scalar value);

}  // namespace treadle
