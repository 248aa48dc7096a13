#include "algorithms/bytes/hashes/roots.hpp"

#include <algorithm>
#include <array>

namespace treadle::bytes {
namespace {

/// In base 2^32, lowest digit first.
using LongNumber = std::array<std::uint32_t, 8>;

LongNumber long_product(const LongNumber& a, const LongNumber& b) {
  LongNumber product{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::uint64_t carry = 0;
    for (std::size_t j = 0; i + j < a.size(); ++j) {
      carry += std::uint64_t{a[i]} * b[j] + product[i + j];
      product[i + j] = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
  }
  return product;
}

// Sets each bit that keeps the power below the prime. The root has two digits after the point.
std::uint64_t root_fraction(std::uint32_t prime, unsigned degree) {
  LongNumber root{};
  for (unsigned bit = 72; bit-- > 0;) {
    LongNumber tried = root;
    tried[bit / 32] |= 1U << (bit % 32);
    LongNumber power = tried;
    for (unsigned k = 1; k < degree; ++k) power = long_product(power, tried);
    if (power[2 * degree] < prime) root = tried;
  }
  return std::uint64_t{root[1]} << 32 | root[0];
}

}  // namespace

std::vector<std::uint64_t> prime_root_fractions(unsigned degree, unsigned count) {
  std::vector<std::uint32_t> primes;
  std::vector<std::uint64_t> fractions;
  for (std::uint32_t n = 2; primes.size() < count; ++n) {
    if (std::ranges::any_of(primes, [n](std::uint32_t prime) { return n % prime == 0; })) continue;
    primes.push_back(n);
    fractions.push_back(root_fraction(n, degree));
  }
  return fractions;
}

}  // namespace treadle::bytes
