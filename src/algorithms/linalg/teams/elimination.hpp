// Solves, determinants and Cholesky factors of small matrices, each in one launch. The matrices are square, real or
// complex, and of f32 or f64.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// What pivots say about their matrix, in rising order.
enum class Doubt : std::uint8_t {
  None,
  MaybeSingular,  ///< A pivot is so small beside the rest of its line that it may be rounding error alone.
  Unreliable,     ///< A pivot has no digits left, or items are so far from 1 that a multiplier may have underflowed.
  NotFinite,
};

constexpr std::uint32_t number_of(Doubt doubt) { return static_cast<std::uint32_t>(doubt); }

struct PivotLimits {
  /// Of a pivot over the largest item of its line. That of a singular matrix is epsilon times a factor that grows with
  /// the side and with the spread of the null vectors, so this is generous. Being wrong costs only the exact test.
  double small;
  /// The same for a pivot that is all rounding error. There is no wider type in which to retry f64.
  double lost;
  /// Between this and its reciprocal, no quotient of two items leaves the range.
  double extreme;

  static PivotLimits of(DType type) {
    return type == DType::F32 ? PivotLimits{0x1p-8, 0x1p-20, 0x1p48} : PivotLimits{0x1p-26, 0, 0x1p480};
  }
};

/// A Doubt, from the sizes of a pivot and of an item of its line.
Word doubt_of(const Value<>& pivot, const Value<>& item, const Value<bool>& is_finite);

/// Gaussian elimination with partial pivoting.
struct SmallSystem {
  Matrices a;
  std::optional<Matrices> b{};  ///< Without it, the solution is the inverse.
  std::optional<Matrices> x{};
  /// A row for each matrix, whose product is the determinant.
  std::optional<Matrices> pivots{};
  /// A row of u32 for each matrix, with a Doubt for each of its right_side_groups(). A solution that is not finite
  /// counts as Unreliable.
  Matrices doubts;
};
void solve_small(Stream& stream, const SmallSystem& system);

/// How many teams share so many right sides. Each repeats the elimination, which costs less than waiting for it.
std::uint64_t right_side_groups(std::uint64_t side, std::uint64_t right_sides);

/// Reads the lower triangle, and writes all of `factor`, which is of no use if its u32 in `doubts` is Unreliable.
void factor_small_cholesky(Stream& stream, const Matrices& a, const Matrices& factor, const Buffer<>& doubts);

}  // namespace treadle::linalg
