// MD5, SHA-1 and SHA-2. All end a message with a 1 bit and its length, and add each block's result into their state.
#include <array>
#include <cmath>

#include "algorithms/bytes/hashes/roots.hpp"
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

/// Takes the state, a block's 16 numbers, and whether the code is to be short.
using Rounds = std::function<Tuple(Tuple, Tuple, bool)>;

Tuple padded_numbers(const MessageBlock& block, bool big_endian) {
  TupleVar padded(block.words);
  const std::size_t count = block.words.size();
  if_(block.has_end || block.is_last, [&] {
    const Word mark = select(block.has_end, 0x80U << (8 * (block.present % 4)), 0);
    Tuple words = make_list(
        count, [&](unsigned k) -> Value<> { return block.words[k] | select(block.present / 4 == k, mark, 0); });
    const Value<std::uint64_t> bits = select(block.is_last, block.length << 3, 0);
    const Word low = cast<std::uint32_t>(bits);
    const Word high = cast<std::uint32_t>(bits >> 32);
    words[count - 2] = words[count - 2] | (big_endian ? swap_bytes(high) : low);
    words[count - 1] = words[count - 1] | (big_endian ? swap_bytes(low) : high);
    padded.set(words);
  });
  Tuple words = padded.get();
  if (big_endian) words = map_list(words, [](const Value<>& word) -> Value<> { return swap_bytes(word); });
  if (count == 16) return words;
  return make_list(16, [&](unsigned k) -> Value<> {
    return (cast<std::uint64_t>(words[2 * k]) << 32) | cast<std::uint64_t>(words[2 * k + 1]);
  });
}

SerialHash padded_hash(std::vector<Scalar> initial, bool big_endian, const Rounds& rounds) {
  const unsigned width = size_of(initial[0].type);
  const auto absorb = [=](const Tuple& state, const MessageBlock& block, bool short_code) {
    const Tuple mixed = rounds(state, padded_numbers(block, big_endian), short_code);
    return make_list(state.size(), [&](unsigned k) -> Value<> { return state[k] + mixed[k]; });
  };
  return {16 * width, 1 + 2 * width, std::move(initial), absorb, big_endian};
}

Value<> choose_bits(const Value<>& x, const Value<>& y, const Value<>& z) { return z ^ (x & (y ^ z)); }
Value<> majority_bits(const Value<>& x, const Value<>& y, const Value<>& z) { return (x & y) | (z & (x | y)); }

Tuple md5_rounds(Tuple s, const Tuple& w, bool /*short_code*/) {
  constexpr std::array<unsigned, 16> turns = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  for (unsigned k = 0; k < 64; ++k) {
    const Tuple mixes = {choose_bits(s[1], s[2], s[3]), choose_bits(s[3], s[1], s[2]), s[1] ^ s[2] ^ s[3],
                         s[2] ^ (s[1] | ~s[3])};
    const std::array places = {k, 5 * k + 1, 3 * k + 5, 7 * k};
    const auto sine = static_cast<std::uint32_t>(std::ldexp(std::abs(std::sin(k + 1.0)), 32));
    const Value<> sum = s[0] + mixes[k / 16] + sine + w[places[k / 16] % 16];
    s = {s[3], s[1] + rotate_left(sum, turns[k / 16 * 4 + k % 4]), s[1], s[2]};
  }
  return s;
}

Tuple sha1_rounds(Tuple s, Tuple w, bool /*short_code*/) {
  constexpr std::array<double, 4> squares = {2, 3, 5, 10};
  for (unsigned k = 0; k < 80; ++k) {
    if (k >= 16) w.push_back(rotate_left(w[k - 3] ^ w[k - 8] ^ w[k - 14] ^ w[k - 16], 1));
    const Value<> parity = s[1] ^ s[2] ^ s[3];
    const Tuple mixes = {choose_bits(s[1], s[2], s[3]), parity, majority_bits(s[1], s[2], s[3]), parity};
    const auto root = static_cast<std::uint32_t>(std::ldexp(std::sqrt(squares[k / 20]), 30));
    s = {rotate_left(s[0], 5) + mixes[k / 20] + s[4] + root + w[k], s[0], rotate_left(s[1], 30), s[2], s[3]};
  }
  return s;
}

/// The turns of FIPS 180-4's four sigma functions: the two of a round, and the two of the schedule.
using Sigmas = std::array<std::array<unsigned, 3>, 4>;

/// One round, on the 8 numbers of the state and then the next 16 of the schedule.
Tuple sha2_round(const Tuple& s, const Sigmas& sigmas, const Value<>& constant) {
  const auto sigma = [&](unsigned which, const Value<>& x) -> Value<> {
    const auto [a, b, c] = sigmas[which];
    return rotate_right(x, a) ^ rotate_right(x, b) ^ (which < 2 ? rotate_right(x, c) : x >> c);
  };
  const Tuple w = sublist(s, 8);
  const Value<> sum = s[7] + constant + w[0] + choose_bits(s[4], s[5], s[6]) + sigma(1, s[4]);
  const Tuple state = {
      sum + sigma(0, s[0]) + majority_bits(s[0], s[1], s[2]), s[0], s[1], s[2], s[3] + sum, s[4], s[5], s[6]};
  return joined(joined(state, sublist(w, 1)), {w[0] + sigma(2, w[1]) + w[9] + sigma(3, w[14])});
}

template <class T>
std::vector<T> root_constants(unsigned degree, unsigned count) {
  return map_list(prime_root_fractions(degree, count),
                  [](std::uint64_t bits) { return static_cast<T>(bits >> (64 - 8 * sizeof(T))); });
}

/// Its first state comes from the primes from number `first_prime` on.
template <class T>
SerialHash sha2(unsigned rounds, const Sigmas& sigmas, unsigned first_prime = 0) {
  const std::vector<T> initial = sublist(root_constants<T>(2, first_prime + 8), first_prime);
  return padded_hash({initial.begin(), initial.end()}, true,
                     [=](const Tuple& state, const Tuple& block, bool short_code) {
                       static const std::vector<T> roots = root_constants<T>(3, 80);
                       Tuple all = joined(state, block);
                       if (!short_code && sizeof(T) == 4) {
                         for (unsigned k = 0; k < rounds; ++k) all = sha2_round(all, sigmas, Value<T>(roots[k]));
                         return all;
                       }
                       // After 16 rounds every number is back in its register.
                       const unsigned unrolled = short_code ? 1 : 16;
                       const Table<T> table(roots);
                       TupleVar carried(all);
                       for_({0, rounds, unrolled, Unroll::Never}, [&](const Word& done) {
                         all = carried.get();
                         for (unsigned k = 0; k < unrolled; ++k) all = sha2_round(all, sigmas, table[done + k]);
                         carried.set(all);
                       });
                       return carried.get();
                     });
}

constexpr Sigmas narrow_sigmas = {{{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}}};
constexpr Sigmas wide_sigmas = {{{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}}};

}  // namespace

SerialHash md5() { return padded_hash({0x67452301U, 0xefcdab89U, 0x98badcfeU, 0x10325476U}, false, md5_rounds); }

SerialHash sha1() { return padded_hash(joined(md5().initial, {0xc3d2e1f0U}), true, sha1_rounds); }

SerialHash sha224() {
  SerialHash hash = sha256();
  hash.initial =
      map_list(sha384().initial, [](const Scalar& wide) -> Scalar { return static_cast<std::uint32_t>(wide.bits); });
  return hash;
}

SerialHash sha256() { return sha2<std::uint32_t>(64, narrow_sigmas); }
SerialHash sha384() { return sha2<std::uint64_t>(80, wide_sigmas, 8); }
SerialHash sha512() { return sha2<std::uint64_t>(80, wide_sigmas); }

}  // namespace treadle::bytes
