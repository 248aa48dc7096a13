#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Takes a row-major matrix of `rows` by `columns` and gives the sink its transpose, each item with its new place as
/// both rank and index. The source is unfiltered, and its count is on the host.
void transpose(Stream& stream, const Source& matrix, std::uint64_t rows, std::uint64_t columns, const Sink& sink);

}  // namespace treadle
