// Matrix products of any item type. The operands have one type and batches of one shape. 16-bit floats are summed in
// f32, integers wrap, and a product of bools is an "or" of "and"s.
#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// Gives the sink each item of a b, at its position in row-major order.
void matrix_product(Stream& stream, const Matrices& a, const Matrices& b, const Sink& sink);

/// c -= a b. All three may be in one buffer, but `c` shares no item with the others.
void subtract_product(Stream& stream, const Matrices& c, const Matrices& a, const Matrices& b);

}  // namespace treadle::linalg
