// BLAKE2b and BLAKE2s (RFC 7693), with digests of their full size.
#include <array>

#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

/// For each round, a hexadecimal digit for each word of the block, in the order of their use.
constexpr std::array<std::uint64_t, 10> blake2_orders = {
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
    0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};

using Turns = std::array<unsigned, 4>;

Tuple blake2_round(Tuple v, const Turns& turns, const std::function<Value<>(unsigned)>& word) {
  // Four columns, and then four diagonals.
  for (unsigned k = 0; k < 8; ++k) {
    const auto in_row = [&](unsigned row) -> Value<>& { return v[4 * row + (k + k / 4 * row) % 4]; };
    for (unsigned half = 0; half < 2; ++half) {
      in_row(0) = in_row(0) + word(2 * k + half) + in_row(1);
      in_row(3) = rotate_right(in_row(3) ^ in_row(0), turns[2 * half]);
      in_row(2) = in_row(2) + in_row(3);
      in_row(1) = rotate_right(in_row(1) ^ in_row(2), turns[2 * half + 1]);
    }
  }
  return v;
}

Tuple blake2_rounds(Tuple v, const Tuple& words, unsigned rounds, const Turns& turns, bool short_code) {
  if (!short_code) {
    for (unsigned round = 0; round < rounds; ++round) {
      v = blake2_round(v, turns, [&](unsigned k) { return words[(blake2_orders[round % 10] >> (60 - 4 * k)) % 16]; });
    }
    return v;
  }
  const Local<> block(words[0].type(), 16);
  for (unsigned k = 0; k < 16; ++k) block.store(k, words[k]);
  TupleVar mixed(v);
  for_({0, rounds, 1, Unroll::Never}, [&](const Word& round) {
    const Value<std::uint64_t> order = Table<std::uint64_t>({blake2_orders.begin(), blake2_orders.end()})[round % 10];
    mixed.set(blake2_round(mixed.get(), turns,
                           [&](unsigned k) { return block[cast<std::uint32_t>(order >> (60 - 4 * k)) % 16]; }));
  });
  return mixed.get();
}

/// It starts from the same numbers as the SHA-2 of its width.
SerialHash blake2(const std::vector<Scalar>& start, unsigned rounds, const Turns& turns) {
  const DType type = start[0].type;
  const unsigned width = size_of(type);
  const auto absorb = [=](Tuple state, const MessageBlock& block, bool short_code) {
    const Word parameters = 0x01010000 | block.key_bytes << 8 | 8 * width;
    state[0] = state[0] ^ cast(select(block.position == 0, parameters, 0), type);
    const Value<std::uint64_t> count = block.position + cast<std::uint64_t>(block.present);
    Tuple v = joined(state, constants(start));
    v[12] = v[12] ^ cast(count, type);
    if (width == 4) v[13] = v[13] ^ cast(count >> 32, type);
    v[14] = select(block.is_last, ~v[14], v[14]);
    v = blake2_rounds(v, width == 4 ? block.words : long_words(block.words), rounds, turns, short_code);
    return make_list(8, [&](unsigned k) -> Value<> { return state[k] ^ v[k] ^ v[k + 8]; });
  };
  return {16 * width, 0, start, absorb, false};
}

}  // namespace

SerialHash blake2b() { return blake2(sha512().initial, 12, {32, 24, 16, 63}); }
SerialHash blake2s() { return blake2(sha256().initial, 10, {16, 12, 8, 7}); }

}  // namespace treadle::bytes
