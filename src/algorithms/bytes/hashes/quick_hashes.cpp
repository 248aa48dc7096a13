// FNV-1a, and XXH64 with a seed of 0.
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

using Long = Value<std::uint64_t>;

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

constexpr std::uint64_t xxh_prime1 = 0x9e3779b185ebca87;
constexpr std::uint64_t xxh_prime2 = 0xc2b2ae3d27d4eb4f;
constexpr std::uint64_t xxh_prime3 = 0x165667b19e3779f9;
constexpr std::uint64_t xxh_prime4 = 0x85ebca77c2b2ae63;
constexpr std::uint64_t xxh_prime5 = 0x27d4eb2f165667c5;

Long xxh_round(const Long& sum, const Long& lane) { return rotate_left(sum + lane * xxh_prime2, 31) * xxh_prime1; }

Long xxh_lane(const MessageBlock& block, unsigned k) {
  return cast<std::uint64_t>(block.words[2 * k]) | (cast<std::uint64_t>(block.words[2 * k + 1]) << 32);
}

Long xxh_finish(const Tuple& sums, const MessageBlock& block) {
  Long h = rotate_left(sums[0], 1) + rotate_left(sums[1], 7) + rotate_left(sums[2], 12) + rotate_left(sums[3], 18);
  for (const Value<>& sum : sums) h = (h ^ xxh_round(0, sum)) * xxh_prime1 + xxh_prime4;
  h = select(block.length >= 32, h, xxh_prime5) + block.length;
  Long rest = xxh_lane(block, 0);
  for (unsigned k = 0; k < 3; ++k) {
    const Value<bool> whole = block.present >= 8 * (k + 1);
    h = select(whole, rotate_left(h ^ xxh_round(0, rest), 27) * xxh_prime1 + xxh_prime4, h);
    rest = select(whole, xxh_lane(block, k + 1), rest);
  }
  const Value<bool> has_word = block.present % 8 >= 4;
  h = select(has_word, rotate_left(h ^ ((rest & 0xffffffffU) * xxh_prime1), 23) * xxh_prime2 + xxh_prime3, h);
  rest = select(has_word, rest >> 32, rest);
  for (unsigned k = 0; k < 3; ++k) {
    h = select(block.present % 4 > k, rotate_left(h ^ (((rest >> (8 * k)) & 255) * xxh_prime5), 11) * xxh_prime1, h);
  }
  h = (h ^ (h >> 33)) * xxh_prime2;
  h = (h ^ (h >> 29)) * xxh_prime3;
  return h ^ (h >> 32);
}

}  // namespace

SerialHash fnv1a32() { return fnv1a(0x811c9dc5U, (1U << 24) + 0x193); }
SerialHash fnv1a64() { return fnv1a(std::uint64_t{0xcbf29ce484222325}, (1ULL << 40) + 0x1b3); }

SerialHash xxh64() {
  const auto absorb = [](const Tuple& state, const MessageBlock& block, bool /*short_code*/) {
    TupleVar next(make_list(4, [&](unsigned k) -> Value<> { return xxh_round(state[k], xxh_lane(block, k)); }));
    if_(block.is_last, [&] { next.set(Tuple(4, xxh_finish(state, block))); });
    return next.get();
  };
  return {32, 1, {xxh_prime1 + xxh_prime2, xxh_prime2, std::uint64_t{0}, 0 - xxh_prime1}, absorb};
}

}  // namespace treadle::bytes
