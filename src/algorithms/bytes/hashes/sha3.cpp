// SHA-3 (FIPS 202). Lane x + 5y of the state is in column x and row y.
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

constexpr unsigned keccak_rounds = 24;

/// A shift register gives the bits, one for each place of the form 2^k - 1.
std::vector<std::uint64_t> keccak_constants() {
  unsigned shifted = 1;
  return make_list(keccak_rounds, [&](unsigned /*round*/) {
    std::uint64_t constant = 0;
    for (unsigned k = 0; k < 7; ++k, shifted = (shifted << 1) ^ (shifted >> 7) * 0x171) {
      constant |= std::uint64_t{shifted & 1} << ((1U << k) - 1);
    }
    return constant;
  });
}

Tuple keccak_round(Tuple a, const Value<>& constant) {
  const Tuple parities =
      make_list(5, [&](unsigned x) -> Value<> { return a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]; });
  for (unsigned k = 0; k < 25; ++k) a[k] = a[k] ^ (parities[(k + 4) % 5] ^ rotate_left(parities[(k + 1) % 5], 1));
  // All lanes but the first move round one cycle, and turn by the triangular numbers.
  Tuple b = a;
  for (unsigned step = 1, x = 1, y = 0; step <= 24; ++step) {
    const Value<> lane = a[x + 5 * y];
    std::tie(x, y) = std::pair(y, (2 * x + 3 * y) % 5);
    b[x + 5 * y] = rotate_left(lane, step * (step + 1) / 2 % 64);
  }
  for (unsigned k = 0; k < 25; ++k) a[k] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
  a[0] = a[0] ^ constant;
  return a;
}

}  // namespace

SerialHash sha3(unsigned digest_bytes) {
  const auto absorb = [](Tuple state, const MessageBlock& block, bool /*short_code*/) {
    const Word mark = select(block.is_last, 6U << (8 * (block.present % 4)), 0);
    Tuple words = make_list(block.words.size(), [&](unsigned k) -> Value<> {
      return block.words[k] | select(block.present / 4 == k, mark, 0);
    });
    words.back() = words.back() | cast<std::uint32_t>(block.is_last) << 31;
    const Tuple lanes = long_words(words);
    for (unsigned k = 0; k < lanes.size(); ++k) state[k] = state[k] ^ lanes[k];
    TupleVar mixed(state);
    const Table<std::uint64_t> round_constants(keccak_constants());
    for_({0, keccak_rounds, 1, Unroll::Never},
         [&](const Word& round) { mixed.set(keccak_round(mixed.get(), round_constants[round])); });
    return mixed.get();
  };
  return {200 - 2 * digest_bytes, 1, std::vector<Scalar>(25, std::uint64_t{0}), absorb, false};
}

}  // namespace treadle::bytes
