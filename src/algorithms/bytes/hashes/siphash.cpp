// SipHash with a result of 64 bits. Its key is its first block.
#include <array>

#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

Tuple sip_rounds(Tuple v, unsigned count) {
  const auto mix = [&](unsigned sum, unsigned turned, unsigned turn) {
    v[sum] = v[sum] + v[turned];
    v[turned] = rotate_left(v[turned], turn) ^ v[sum];
  };
  for (unsigned round = 0; round < count; ++round) {
    mix(0, 1, 13);
    mix(2, 3, 16);
    v[0] = rotate_left(v[0], 32);
    mix(0, 3, 21);
    mix(2, 1, 17);
    v[2] = rotate_left(v[2], 32);
  }
  return v;
}

Tuple sip_compress(Tuple v, const Value<>& word, unsigned rounds) {
  v[3] = v[3] ^ word;
  v = sip_rounds(v, rounds);
  v[0] = v[0] ^ word;
  return v;
}

}  // namespace

SerialHash siphash(unsigned rounds, unsigned last_rounds) {
  constexpr unsigned key_bytes = 16;
  const auto absorb = [=](const Tuple& state, const MessageBlock& block, bool /*short_code*/) {
    const Tuple words = long_words(block.words);
    TupleVar next(state);
    if_(block.position == 0, [&] {
      next.set(make_list(4, [&](unsigned k) -> Value<> { return state[k] ^ words[k % 2]; }));
    }).else_([&] {
      const Value<bool> has_two = block.present >= 8;
      const Value<> last =
          select(has_two, words[1], words[0]) | select(block.is_last, (block.length - key_bytes) << 56, 0);
      if_(has_two, [&] { next.set(sip_compress(state, words[0], rounds)); });
      next.set(sip_compress(next.get(), last, rounds));
    });
    if_(block.is_last, [&] {
      Tuple v = next.get();
      v[2] = v[2] ^ 255;
      v = sip_rounds(v, last_rounds);
      next.set(Tuple(4, v[0] ^ v[1] ^ v[2] ^ v[3]));
    });
    return next.get();
  };
  const auto start = [](unsigned k) -> Scalar {
    std::uint64_t number = 0;
    for (const char c : std::string_view("somepseudorandomlygeneratedbytes").substr(std::size_t{8} * k, 8))
      number = number << 8 | c;
    return number;
  };
  return {key_bytes, 1, make_list(4, start), absorb, false};
}

}  // namespace treadle::bytes
