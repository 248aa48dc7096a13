#include "algorithms/bytes/decompression/checksums.hpp"

#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "algorithms/bytes/hashes/xxh_primes.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes::decompression {
namespace {

Word rest_of(const Value<UIndex>& length) { return cast<std::uint32_t>(length % step_bytes); }

Word xxh32_finish(const Tuple& sums, const Tuple& rest, const Value<UIndex>& length) {
  const Word joined =
      rotate_left(sums[0], 1) + rotate_left(sums[1], 7) + rotate_left(sums[2], 12) + rotate_left(sums[3], 18);
  const Word count = rest_of(length);
  Word h = select(length >= step_bytes, joined, xxh_prime32[5]) + cast<std::uint32_t>(length);
  for (unsigned k = 0; k < 3; ++k)
    h = select(k < count / 4, rotate_left(h + rest[k] * xxh_prime32[3], 17) * xxh_prime32[4], h);
  for (unsigned k = 0; k < 3; ++k) {
    h = select(k < count % 4,
               rotate_left(h + byte_among(rest, count / 4 * 4 + k) * xxh_prime32[5], 11) * xxh_prime32[1], h);
  }
  h = (h ^ (h >> 15)) * xxh_prime32[2];
  h = (h ^ (h >> 13)) * xxh_prime32[3];
  return h ^ (h >> 16);
}

}  // namespace

Buffer<std::uint32_t> crc32_remainders(Stream& stream, std::uint32_t polynomial) {
  const Buffer<std::uint32_t> remainders(stream.device(), std::uint64_t{256} * step_bytes);
  const auto remainder = [&](const Value<UIndex>& entry) {
    return crc_remainder(cast<std::uint32_t>(entry), polynomial);
  };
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
  const auto finish = [=](const Tuple& state, const Tuple& rest, const Value<UIndex>& length) {
    Var<std::uint32_t> crc(state[0]);
    for_(0, rest_of(length), [&](const Word& k) { crc = (crc >> 8) ^ remainders[(crc ^ byte_among(rest, k)) & 255]; });
    return ~crc.get();
  };
  return {{~0U}, absorb, finish};
}

Checksum adler32() {
  const SerialHash hash = bytes::adler32();
  const auto step = [=](const Tuple& state, const Tuple& words, const Word& count) {
    return hash.absorb(state, {words, count, false, false, 0}, false);
  };
  return {hash.initial, [=](const Tuple& state, const Tuple& words) { return step(state, words, step_bytes); },
          [=](const Tuple& state, const Tuple& rest, const Value<UIndex>& length) -> Word {
            return step(state, rest, rest_of(length))[0];
          }};
}

Checksum xxh32() {
  const auto absorb = [](const Tuple& sums, const Tuple& words) {
    return make_list(4, [&](unsigned k) -> Value<> {
      return rotate_left(sums[k] + words[k] * xxh_prime32[2], 13) * xxh_prime32[1];
    });
  };
  return {{xxh_prime32[1] + xxh_prime32[2], xxh_prime32[2], 0U, 0 - xxh_prime32[1]}, absorb, xxh32_finish};
}

Checksum xxh64_low() {
  const SerialHash hash = xxh64();
  const auto step = [=](const Tuple& halves, const MessageBlock& block) {
    return hash.absorb(long_words(halves), block, false);
  };
  const auto absorb = [=](const Tuple& state, const Tuple& words) {
    const Tuple sums = step(state, {words, hash.block_bytes, false, false, 0});
    return make_list(8, [&](unsigned k) -> Value<> { return cast<std::uint32_t>(sums[k / 2] >> (k % 2 * 32)); });
  };
  const auto finish = [=](const Tuple& state, const Tuple& rest, const Value<UIndex>& length) -> Word {
    const Word present = cast<std::uint32_t>(length % hash.block_bytes);
    return cast<std::uint32_t>(step(state, {rest, present, true, true, cast<std::uint64_t>(length)})[0]);
  };
  const auto half = [&](unsigned k) -> Scalar {
    return static_cast<std::uint32_t>(hash.initial[k / 2].bits >> (k % 2 * 32));
  };
  return {make_list(8, half), absorb, finish, hash.block_bytes / 4};
}

}  // namespace treadle::bytes::decompression
