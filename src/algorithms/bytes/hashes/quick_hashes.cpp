// Adler-32, FNV-1a, and XXH64 with a seed of 0.
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "algorithms/bytes/hashes/xxh_primes.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

SerialHash fnv1a(Scalar basis, std::uint64_t prime) {
  const auto absorb = [prime](Tuple state, const MessageBlock& block, bool /*short_code*/) {
    const std::vector<Byte> all = bytes_of(block.words);
    for (unsigned k = 0; k < all.size(); ++k) {
      state[0] = select(block.present > k, (state[0] ^ cast(all[k], state[0].type())) * prime, state[0]);
    }
    return state;
  };
  return {16, 1, {basis}, absorb};
}

Long xxh_round(const Long& sum, const Long& lane) {
  return rotate_left(sum + lane * xxh_prime64[2], 31) * xxh_prime64[1];
}

Long xxh_lane(const MessageBlock& block, unsigned k) {
  return cast<std::uint64_t>(block.words[2 * k]) | (cast<std::uint64_t>(block.words[2 * k + 1]) << 32);
}

Long xxh_finish(const Tuple& sums, const MessageBlock& block) {
  Long h = rotate_left(sums[0], 1) + rotate_left(sums[1], 7) + rotate_left(sums[2], 12) + rotate_left(sums[3], 18);
  for (const Value<>& sum : sums) h = (h ^ xxh_round(0, sum)) * xxh_prime64[1] + xxh_prime64[4];
  h = select(block.length >= 32, h, xxh_prime64[5]) + block.length;
  Long rest = xxh_lane(block, 0);
  for (unsigned k = 0; k < 3; ++k) {
    const Value<bool> whole = block.present >= 8 * (k + 1);
    h = select(whole, rotate_left(h ^ xxh_round(0, rest), 27) * xxh_prime64[1] + xxh_prime64[4], h);
    rest = select(whole, xxh_lane(block, k + 1), rest);
  }
  const Value<bool> has_word = block.present % 8 >= 4;
  h = select(has_word, rotate_left(h ^ ((rest & 0xffffffffU) * xxh_prime64[1]), 23) * xxh_prime64[2] + xxh_prime64[3],
             h);
  rest = select(has_word, rest >> 32, rest);
  for (unsigned k = 0; k < 3; ++k) {
    h = select(block.present % 4 > k,
               rotate_left(h ^ (((rest >> (8 * k)) & 255) * xxh_prime64[5]), 11) * xxh_prime64[1], h);
  }
  return xxh64_avalanche(h);
}

}  // namespace

SerialHash adler32() {
  constexpr std::uint32_t modulus = 65521;
  const auto absorb = [](const Tuple& state, const MessageBlock& block, bool /*short_code*/) {
    const std::vector<Byte> all = bytes_of(block.words);
    Word sum = state[0] & 0xffff;
    Word sums = state[0] >> 16;
    for (unsigned k = 0; k < all.size(); ++k) {
      sum = select(k < block.present, sum + all[k], sum);
      sums = select(k < block.present, sums + sum, sums);
    }
    return Tuple{sum % modulus | sums % modulus << 16};
  };
  return {16, 0, {1U}, absorb};
}

SerialHash fnv1a32() { return fnv1a(0x811c9dc5U, (1U << 24) + 0x193); }
SerialHash fnv1a64() { return fnv1a(std::uint64_t{0xcbf29ce484222325}, (1ULL << 40) + 0x1b3); }

SerialHash xxh64() {
  const auto absorb = [](const Tuple& state, const MessageBlock& block, bool /*short_code*/) {
    TupleVar next(make_list(4, [&](unsigned k) -> Value<> { return xxh_round(state[k], xxh_lane(block, k)); }));
    if_(block.is_last, [&] { next.set(Tuple(4, xxh_finish(state, block))); });
    return next.get();
  };
  return {32, 1, {xxh_prime64[1] + xxh_prime64[2], xxh_prime64[2], std::uint64_t{0}, 0 - xxh_prime64[1]}, absorb};
}

}  // namespace treadle::bytes
