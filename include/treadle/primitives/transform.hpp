#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Gives the sink each item of an unfiltered source as its result. From one buffer to another it is a copy.
/// A source that reads a matrix down its columns may give its `row_length`, so that the CPU goes a block at a time.
void transform(Stream& stream, const Source& source, const Sink& sink, std::uint64_t row_length = 0);

/// Sets every item to `value`, which the buffer's type must hold.
void fill(Stream& stream, const Buffer<>& buffer, Scalar value);

}  // namespace treadle
