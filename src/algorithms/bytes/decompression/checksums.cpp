#include "algorithms/bytes/decompression/checksums.hpp"

#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes::decompression {
namespace {

constexpr std::uint32_t adler_modulus = 65521;

constexpr std::uint32_t xxh_prime1 = 0x9e3779b1;
constexpr std::uint32_t xxh_prime2 = 0x85ebca77;
constexpr std::uint32_t xxh_prime3 = 0xc2b2ae3d;
constexpr std::uint32_t xxh_prime4 = 0x27d4eb2f;
constexpr std::uint32_t xxh_prime5 = 0x165667b1;

Word rest_of(const Value<Index>& length) { return cast<std::uint32_t>(length % step_bytes); }

Word xxh32_finish(const Tuple& sums, const Tuple& rest, const Value<Index>& length) {
  const Word joined =
      rotate_left(sums[0], 1) + rotate_left(sums[1], 7) + rotate_left(sums[2], 12) + rotate_left(sums[3], 18);
  const Word count = rest_of(length);
  Word h = select(length >= step_bytes, joined, xxh_prime5) + cast<std::uint32_t>(length);
  for (unsigned k = 0; k < 3; ++k) h = select(k < count / 4, rotate_left(h + rest[k] * xxh_prime3, 17) * xxh_prime4, h);
  for (unsigned k = 0; k < 3; ++k) {
    h = select(k < count % 4, rotate_left(h + byte_among(rest, count / 4 * 4 + k) * xxh_prime5, 11) * xxh_prime1, h);
  }
  h = (h ^ (h >> 15)) * xxh_prime2;
  h = (h ^ (h >> 13)) * xxh_prime3;
  return h ^ (h >> 16);
}

}  // namespace

Buffer<std::uint32_t> crc32_remainders(Stream& stream) {
  const Buffer<std::uint32_t> remainders(stream.device(), std::uint64_t{256} * step_bytes);
  const auto remainder = [](const Value<Index>& entry) { return crc_remainder(cast<std::uint32_t>(entry)); };
  transform(stream, Source::generate(remainders.size(), remainder), remainders);
  return remainders;
}

Checksum crc32(const In<std::uint32_t>& remainders) {
  const auto absorb = [=](const Tuple& state, Tuple words) {
    words[0] = words[0] ^ state[0];
    const std::vector<Byte> all = bytes_of(words);
    // The bytes that wait for the last step's result come last.
    Word crc = 0;
    for (unsigned row = 0; row < step_bytes; ++row) crc = crc ^ remainders[256 * row + all[step_bytes - 1 - row]];
    return Tuple{crc};
  };
  const auto finish = [=](const Tuple& state, const Tuple& rest, const Value<Index>& length) {
    Var<std::uint32_t> crc(state[0]);
    for_(0, rest_of(length), [&](const Word& k) { crc = (crc >> 8) ^ remainders[(crc ^ byte_among(rest, k)) & 255]; });
    return ~crc.get();
  };
  return {{~0U}, absorb, finish};
}

Checksum adler32() {
  const auto absorb_first = [](const Tuple& state, const Tuple& words, const Word& count) {
    Word sum = state[0];
    Word sums = state[1];
    const std::vector<Byte> all = bytes_of(words);
    for (unsigned k = 0; k < step_bytes; ++k) {
      sum = select(k < count, sum + all[k], sum);
      sums = select(k < count, sums + sum, sums);
    }
    return Tuple{sum % adler_modulus, sums % adler_modulus};
  };
  const auto absorb = [=](const Tuple& state, const Tuple& words) { return absorb_first(state, words, step_bytes); };
  const auto finish = [=](const Tuple& state, const Tuple& rest, const Value<Index>& length) -> Word {
    const Tuple last = absorb_first(state, rest, rest_of(length));
    return last[0] | (last[1] << 16);
  };
  return {{1U, 0U}, absorb, finish};
}

Checksum xxh32() {
  const auto absorb = [](const Tuple& sums, const Tuple& words) {
    return make_list(
        4, [&](unsigned k) -> Value<> { return rotate_left(sums[k] + words[k] * xxh_prime2, 13) * xxh_prime1; });
  };
  return {{xxh_prime1 + xxh_prime2, xxh_prime2, 0U, 0 - xxh_prime1}, absorb, xxh32_finish};
}

}  // namespace treadle::bytes::decompression
