#include "algorithms/signal/factors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <ranges>
#include <span>

#include "base/text.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::signal {
namespace {

constexpr std::uint64_t largest_radix = 31;

/// The primes up to largest_radix in ascending order, and then whatever is left.
std::vector<std::uint64_t> small_primes_of(std::uint64_t length) {
  std::vector<std::uint64_t> primes;
  for (std::uint64_t prime = 2; prime <= largest_radix; ++prime) {
    for (; length % prime == 0; length /= prime) primes.push_back(prime);
  }
  if (length > 1 || primes.empty()) primes.push_back(length);
  return primes;
}

/// The least multiple of `product` from `target` on whose other factors are 2 and `primes`.
std::uint64_t least_multiple(std::uint64_t target, std::uint64_t product, std::span<const std::uint64_t> primes) {
  if (primes.empty()) return product * std::bit_ceil(ceil_div(target, product));
  const std::uint64_t without = least_multiple(target, product, primes.subspan(1));
  return product >= target ? without : std::min(without, least_multiple(target, product * primes[0], primes));
}

}  // namespace

bool is_smooth(std::uint64_t length) { return small_primes_of(length).back() <= largest_radix; }

std::vector<std::uint64_t> balanced_factors(std::uint64_t length, std::uint64_t most) {
  const std::vector<std::uint64_t> primes = small_primes_of(length);
  for (std::size_t count = 1;; ++count) {
    std::vector<std::uint64_t> factors(count, 1);
    bool fit = true;
    for (const std::uint64_t prime : std::views::reverse(primes)) {
      std::uint64_t& least = *std::ranges::min_element(factors);
      fit = fit && (least == 1 || least * prime <= most);
      least *= prime;
    }
    std::ranges::sort(factors, std::greater());
    if (fit) return factors;
  }
}

std::uint64_t next_fast_length(std::uint64_t target, bool real) {
  if (target > 1ULL << 56) throw ArgumentError(concat("next_fast_len: ", target, " is more than 2^56"));
  static constexpr std::array<std::uint64_t, 4> odd_primes = {3, 5, 7, 11};
  return target == 0 ? 0 : least_multiple(target, 1, std::span(odd_primes).first(real ? 2 : 4));
}

std::uint64_t next_common_length(std::uint64_t target) {
  return round_up(target, std::max<std::uint64_t>(std::bit_floor(target) / 4, 2));
}

}  // namespace treadle::signal
