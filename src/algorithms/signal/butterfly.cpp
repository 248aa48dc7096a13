#include "algorithms/signal/butterfly.hpp"

#include <cmath>
#include <numbers>

#include "base/lists.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::signal {
namespace {

double angle_of(std::size_t step, std::size_t arcs) {
  return 2 * std::numbers::pi * static_cast<double>(step % arcs) / static_cast<double>(arcs);
}

/// z exp(-2 pi i step / arcs)
Complex<> turned(const Complex<>& z, std::size_t step, std::size_t arcs) {
  if (step == 0) return z;
  if (4 * step == arcs) return {z.imag, -z.real};
  const double angle = angle_of(step, arcs);
  return times(z, {cast(std::cos(angle), z.type()), cast(-std::sin(angle), z.type())});
}

Complex<> scaled_and_added(const Complex<>& z, double factor, const Complex<>& sum) {
  return {multiply_add(z.real, factor, sum.real), multiply_add(z.imag, factor, sum.imag)};
}

// Points j and n - j meet the same cosines and opposite sines, which saves three quarters of the products.
Points odd_butterfly(const Points& points) {
  const std::size_t n = points.size();
  const Points sums = make_list(n / 2, [&](unsigned j) { return points[j + 1] + points[n - 1 - j]; });
  const Points differences = make_list(n / 2, [&](unsigned j) { return points[j + 1] - points[n - 1 - j]; });
  Points results(n, points[0]);
  for (const Complex<>& sum : sums) results[0] = results[0] + sum;
  for (std::size_t k = 1; k <= n / 2; ++k) {
    Complex<> even = scaled_and_added(sums[0], std::cos(angle_of(k, n)), points[0]);
    Complex<> odd = differences[0] * std::sin(angle_of(k, n));
    for (std::size_t j = 1; j < n / 2; ++j) {
      even = scaled_and_added(sums[j], std::cos(angle_of((j + 1) * k, n)), even);
      odd = scaled_and_added(differences[j], std::sin(angle_of((j + 1) * k, n)), odd);
    }
    results[k] = {even.real + odd.imag, even.imag - odd.real};
    results[n - k] = {even.real - odd.imag, even.imag + odd.real};
  }
  return results;
}

}  // namespace

Points butterfly(const Points& points) {
  const lang::RelaxedScope relaxed;
  const std::size_t n = points.size();
  if (n == 1) return points;
  if (n == 2) return {points[0] + points[1], points[0] - points[1]};
  std::size_t parts = n % 4 == 0 && n > 4 ? 4 : 2;
  while (n % parts != 0) ++parts;
  if (parts == n) return odd_butterfly(points);

  const std::size_t each = n / parts;
  const std::vector<Points> inner = make_list(parts, [&](unsigned part) {
    return butterfly(make_list(each, [&](unsigned j) { return points[j * parts + part]; }));
  });
  Points results(n);
  for (std::size_t k = 0; k < each; ++k) {
    const Points outer =
        butterfly(make_list(parts, [&](unsigned part) { return turned(inner[part][k], part * k, n); }));
    for (std::size_t part = 0; part < parts; ++part) results[k + part * each] = outer[part];
  }
  return results;
}

// Powers of one root would multiply its error by the radix, so the fourth is computed afresh.
Points twiddles(const Value<>& step, std::uint64_t radix, std::uint64_t arcs, DType type) {
  const Circle circle = Circle::fixed(arcs, type);
  Points roots;
  for (unsigned power = 1; power < radix; ++power) {
    unsigned part = power % 4;
    if (power < 4) part = 1;
    if (part == 0) part = 4;
    const bool afresh = power == part || power == 16;
    roots.push_back(afresh ? circle.root(step * power) : times(roots[part - 1], roots[power - part - 1]));
  }
  return roots;
}

Points twiddled(Points points, const Points& twiddles) {
  for (std::size_t k = 0; k < twiddles.size(); ++k) points[k + 1] = times(points[k + 1], twiddles[k]);
  return points;
}

std::array<Complex<>, 2> untangled(const Complex<>& low, const Complex<>& high, const Complex<>& root) {
  const lang::RelaxedScope relaxed;
  const Complex<> even = low + conj(high);
  const Complex<> odd = times({low.imag + high.imag, high.real - low.real}, root * 0.5);
  return {scaled_and_added(even, 0.5, odd), conj(scaled_and_added(even, 0.5, -odd))};
}

Complex<> tangled(const Complex<>& low, const Complex<>& high, const Complex<>& root) {
  const lang::RelaxedScope relaxed;
  const Complex<> even = low + conj(high);
  const Complex<> odd = times(low - conj(high), root);
  return {even.real - odd.imag, even.imag + odd.real};
}

}  // namespace treadle::signal
