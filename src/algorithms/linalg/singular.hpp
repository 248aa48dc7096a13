// An exact test of whether matrices are singular.
//
// Rounding leaves the last pivot of a singular matrix at 0 only by luck, and no threshold tells that noise from the
// true pivot of an ill-conditioned one. But every float is an integer times a power of two, and so has a residue modulo
// an odd prime, where elimination is exact. A singular matrix has the determinant 0 modulo every prime. Any other is
// taken for singular only if two primes of 31 bits both divide its determinant, which is a chance of 2^-62.
#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// Up to this side one team eliminates a whole matrix, so the test costs next to nothing if there is no suspect.
/// A larger matrix is spread over the device, which takes four launches a column with or without suspects.
inline constexpr std::int64_t largest_workgroup_side = 128;

/// Both buffers have a flag for each matrix. Only the `suspects` are examined, and they are square and finite.
void find_singular(Stream& stream, const Matrices& a, const Buffer<>& suspects, const Buffer<>& singular);

}  // namespace treadle::linalg
