// Matrix products of any item type. The operands have one type and batches of one shape. Narrow floats are summed in
// f32, integers wrap, and a product of bools is an "or" of "and"s.
#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// What a product may do otherwise.
struct ProductOptions {
  /// Whether the result stays in the 32 bits in which narrow factors are summed. By default it has their type.
  bool keeps_sums = false;
  /// Whether a device may cut factors of f32 to 11 significant bits, and so use its tensor cores.
  bool allows_tf32 = false;
};

/// Gives the sink each item of a b, at its position in row-major order.
void matrix_product(Stream& stream, const Matrices& a, const Matrices& b, const Sink& sink,
                    const ProductOptions& options = {});

/// c -= a b. All three may be in one buffer, but `c` shares no item with the others.
void subtract_product(Stream& stream, const Matrices& c, const Matrices& a, const Matrices& b);

}  // namespace treadle::linalg
