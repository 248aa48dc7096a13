// The meaning of each arithmetic operation. The interpreter and constant folding share it.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "treadle/ir/op.hpp"
#include "treadle/ir/scalar.hpp"

namespace treadle::ir {

/// One column of bits for each operand. Those that the operation lacks repeat the first.
using Columns = std::array<const std::uint64_t*, 3>;

/// Applies `op` row by row. `operand` is the type of its first operand.
void evaluate(Op op, DType operand, DType result, const Columns& columns, std::span<std::uint64_t> out);

/// What Op::Cast gives.
Scalar convert(Scalar value, DType type);

}  // namespace treadle::ir
