// The matrix exponential by scaling and squaring, after Al-Mohy and Higham (2009), with the Pade approximant of degree
// 13 throughout, so that a batch takes one path.
#include <cmath>

#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

constexpr int pade_degree = 13;
/// Up to this norm the approximant's backward error is below the rounding of f64.
constexpr double pade_reach = 4.25;

/// Of the power `k` in the numerator, whose constant term is 1.
double pade_coefficient(int k) {
  double coefficient = 1;
  for (int j = 0; j < k; ++j) coefficient *= (pade_degree - j) / ((j + 1.0) * (2 * pade_degree - j));
  return coefficient;
}

/// With both axes kept.
Array one_norm(const Array& x) { return max(sum(abs(x), -2, true), -1, true); }

struct EvenPowers {
  explicit EvenPowers(const Array& x)
      : second(matmul(x, x)), fourth(matmul(second, second)), sixth(matmul(fourth, second)) {}

  /// The terms of the numerator from the power `first` on, in steps of 2, over x^first.
  Array series(int first) const {
    const auto terms = [&](int k) {
      return second * pade_coefficient(k + 2) + fourth * pade_coefficient(k + 4) + sixth * pade_coefficient(k + 6);
    };
    const Array ones = identity(rows_of(second), second.dtype(), second.place());
    return matmul(sixth, terms(first + 6)) + terms(first) + ones * pade_coefficient(first);
  }

  Array second;
  Array fourth;
  Array sixth;
};

/// How many times each matrix must be halved. The norms of its powers may be far less than the powers of its norm, and
/// each needless squaring costs accuracy. Where those overflow, its own norm decides.
Array halvings(const Array& x, const EvenPowers& powers) {
  const auto to_reach = [](const Array& size) { return maximum(ceil(log2(size / pade_reach)), 0); };
  const Array norm = one_norm(x);
  const Array most = to_reach(norm);
  const Array least =
      fmin(to_reach(maximum(pow(one_norm(powers.fourth), 1.0 / 4), pow(one_norm(powers.sixth), 1.0 / 6))), most);
  // Cancellation in those powers does not lessen the rounding errors. The leading term of the error is that of the
  // power 27 of the items' sizes.
  const Array sizes = abs(x) * exp2(-least);
  const Array cube = matmul(matmul(sizes, sizes), sizes);
  Array sums = sum(cube, -2, true);
  for (int power = 3; power < 2 * pade_degree + 1; power += 3) sums = matmul(sums, cube);
  const double leading = pade_coefficient(pade_degree) * pade_coefficient(pade_degree) / (2 * pade_degree + 1);
  const double rounding = x.dtype().part == DType::F32 ? 0x1p-24 : 0x1p-53;
  const Array excess = log2(max(sums, -1, true) / norm) + least + std::log2(leading / rounding);
  const Array needed = fmin(least + maximum(ceil(excess / (2 * pade_degree)), 0), most);
  // A sum of finite items may overflow too. Other matrices give NaN however they are scaled.
  const double widest = x.dtype().part == DType::F32 ? 160 : 1056;
  return astype(where(all(isfinite(x), {-2, -1}, true), minimum(needed, widest), 0), int32);
}

}  // namespace

Array expm(const Array& x) {
  require_square("expm", x);
  Array a = astype(x, decomposed_type(x));
  if (a.size() == 0) return a;
  if (rows_of(a) == 1) return exp(a);
  EvenPowers powers(a);
  const Array steps = halvings(a, powers);
  const auto most_steps = max(steps).item<std::int32_t>();
  if (most_steps != 0) {
    a = Scaled{a, -steps}.value();
    powers = EvenPowers(a);
  }
  const Array odd = matmul(a, powers.series(1));
  const Array even = powers.series(0);
  // (even + odd) / (even - odd), with the identity taken out, so that a small matrix keeps its digits.
  Array result = unchecked_solution(even - odd, 2 * odd) + identity(rows_of(a), a.dtype(), a.place());
  for (std::int32_t step = 0; step < most_steps; ++step) result = where(step < steps, matmul(result, result), result);
  return result;
}

}  // namespace treadle::linalg
