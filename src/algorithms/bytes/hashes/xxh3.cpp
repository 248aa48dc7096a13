// XXH3 of 64 and 128 bits, with a seed of 0 and the default secret. A message of up to 240 bytes is hashed whole, in a
// way that depends on its length. A longer one passes through eight sums in stripes of 64 bytes.
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "algorithms/bytes/hashes/xxh_primes.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

constexpr unsigned stripe_bytes = 64;
constexpr unsigned stripes_a_scramble = 16;
constexpr unsigned longest_whole = 240;
constexpr std::uint64_t xxh3_mixer1 = 0x165667919e3779f9;
constexpr std::uint64_t xxh3_mixer2 = 0x9fb21c651e98df25;

/// The 8 bytes of the secret from an offset on.
std::uint64_t secret_at(unsigned offset) {
  constexpr std::string_view digits =
      "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221"
      "b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8"
      "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb"
      "170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e";
  std::uint64_t number = 0;
  for (std::size_t k = 0; k < 8; ++k)
    number |= std::stoull(std::string(digits.substr(2 * (offset + k), 2)), nullptr, 16) << (8 * k);
  return number;
}

/// Gives the kth 8 bytes of the secret from some offset on.
using Secret = std::function<Long(unsigned k)>;

Secret fixed_secret(unsigned offset) {
  return [=](unsigned k) { return Long(secret_at(offset + 8 * k)); };
}

/// From a multiple of 8 bytes. Software Vulkan compiles a copy of the table for each use, so it is kept small.
Secret aligned_secret(const Word& first) {
  static const std::vector<std::uint64_t> all = make_list(24, [](unsigned k) { return secret_at(8 * k); });
  return [=](unsigned k) { return Table<std::uint64_t>(all)[first + k]; };
}

/// For up to `count` times 8 bytes.
Secret secret_from(const Word& offset, unsigned count) {
  const std::vector<Long> words = make_list(count + 1, aligned_secret(offset / 8));
  const Long skipped = cast<std::uint64_t>(offset % 8 * 8);
  return [=](unsigned k) { return (words[k] >> skipped) | (words[k + 1] << 1 << (63 - skipped)); };
}

Long secrets_at(unsigned offset) { return secret_at(offset) ^ secret_at(offset + 8); }
Long folded_product(const Long& a, const Long& b) { return (a * b) ^ multiply_high(a, b); }
Long low_half(const Long& x) { return x & 0xffffffffU; }

Long swap_long_bytes(const Long& x) {
  return long_words({swap_bytes(cast<std::uint32_t>(x >> 32)), swap_bytes(cast<std::uint32_t>(x))})[0];
}

Long xxh3_avalanche(Long h) {
  h = (h ^ (h >> 37)) * xxh3_mixer1;
  return h ^ (h >> 32);
}

Long mixed_pair(const Tuple& pair, const Secret& secret, unsigned first = 0) {
  return folded_product(pair[0] ^ secret(first), pair[1] ^ secret(first + 1));
}

/// Each result has the low 64 bits, and if it is wide, the high ones before them.
class WholeMessage {
 public:
  WholeMessage(const MessageBlock& block, bool is_wide) : block_(block), is_wide_(is_wide) {}

  Tuple hash() const {
    TupleVar result(is_wide_ ? Tuple{xxh64_avalanche(secrets_at(80)), xxh64_avalanche(secrets_at(64))}
                             : Tuple{xxh64_avalanche(secrets_at(56))});
    if_(size_ >= 1 && size_ <= 3, [&] { result.set(of_3_bytes()); });
    if_(size_ >= 4 && size_ <= 8, [&] { result.set(of_8_bytes()); });
    if_(size_ >= 9 && size_ <= 16, [&] { result.set(of_16_bytes()); });
    if_(size_ > 16, [&] { result.set(is_wide_ ? wide_of_pairs() : narrow_of_pairs()); });
    return result.get();
  }

 private:
  Tuple pair_at(const Word& offset) const { return long_words(block_.words_before_end(size_ - offset, 4)); }

  /// Of a message of up to 16 bytes: the word that ends so many bytes before its end.
  Word word_before(unsigned bytes) const {
    const Word at = size_ - (bytes + 4);
    const Vector<std::uint32_t> words(sublist(block_.words, 0, 4));
    return bits_from(words[at / 4], words[minimum(at / 4 + 1, 3)], at % 4 * 8);
  }

  Tuple of_3_bytes() const {
    const auto byte = [&](const Word& k) { return (block_.words[0] >> (8 * k)) % 256; };
    const Word all = byte(size_ - 1) | size_ << 8 | byte(0) << 16 | byte(size_ / 2) << 24;
    const auto finished = [](const Word& word, unsigned offset) -> Value<> {
      return xxh64_avalanche(
          cast<std::uint64_t>(word ^ static_cast<std::uint32_t>(secret_at(offset) ^ secret_at(offset + 4))));
    };
    return is_wide_ ? Tuple{finished(rotate_left(swap_bytes(all), 13), 8), finished(all, 0)} : Tuple{finished(all, 0)};
  }

  Tuple of_8_bytes() const {
    const Word last = word_before(0);
    if (!is_wide_) {
      Long h = long_words({last, block_.words[0]})[0] ^ secrets_at(8);
      h = (h ^ rotate_left(h, 49) ^ rotate_left(h, 24)) * xxh3_mixer2;
      h = (h ^ ((h >> 35) + block_.length)) * xxh3_mixer2;
      return {h ^ (h >> 28)};
    }
    const Long keyed = long_words({block_.words[0], last})[0] ^ secrets_at(16);
    const Long factor = xxh_prime64[1] + 4 * block_.length;
    const Long high = multiply_high(keyed, factor) + 2 * (keyed * factor);
    Long low = (keyed * factor) ^ (high >> 3);
    low = (low ^ (low >> 35)) * xxh3_mixer2;
    return {xxh3_avalanche(high), low ^ (low >> 28)};
  }

  Tuple of_16_bytes() const {
    const Long first = long_words(block_.words)[0];
    const Long last = long_words({word_before(4), word_before(0)})[0];
    if (!is_wide_) {
      const Long a = first ^ secrets_at(24);
      const Long b = last ^ secrets_at(40);
      return {xxh3_avalanche(block_.length + swap_long_bytes(a) + b + folded_product(a, b))};
    }
    const Long a = first ^ last ^ secrets_at(32);
    const Long b = last ^ secrets_at(48);
    const Long high = multiply_high(a, Long(xxh_prime64[1])) + b + low_half(b) * (xxh_prime32[2] - 1);
    const Long low = (a * xxh_prime64[1] + ((block_.length - 1) << 54)) ^ swap_long_bytes(high);
    return {xxh3_avalanche(multiply_high(low, Long(xxh_prime64[2])) + high * xxh_prime64[2]),
            xxh3_avalanche(low * xxh_prime64[2])};
  }

  Tuple narrow_of_pairs() const {
    Var<std::uint64_t> sum(block_.length * xxh_prime64[1]);
    const Value<bool> is_short = size_ <= 128;
    // A short message gives pairs from its two ends in turn. A longer one gives them in order, and then its last.
    const Word count = select(is_short, (size_ + 31) / 32 * 2, size_ / 16 + 1);
    for_({0, count, 1, Unroll::Never}, [&](const Word& k) {
      const Value<bool> is_extra = !is_short && k + 1 == count;
      const Word alternating = select(k % 2 == 0, 8 * k, size_ - 8 * k - 8);
      const Word offset = select(is_short, alternating, select(is_extra, size_ - 16, 16 * k));
      if_(k == 8, [&] { sum = xxh3_avalanche(sum.get()); });
      sum += mixed_pair(pair_at(offset), secret_from(select(is_extra, 119, select(k < 8, 16 * k, 16 * k - 125)), 2));
    });
    return {xxh3_avalanche(sum.get())};
  }

  Tuple wide_of_pairs() const {
    Var<std::uint64_t> low(block_.length * xxh_prime64[1]);
    Var<std::uint64_t> high(0);
    const Value<bool> is_short = size_ <= 128;
    // A short message gives two pairs at a time from its middle outwards.
    const Word count = select(is_short, (size_ + 31) / 32, size_ / 32 + 1);
    for_({0, count, 1, Unroll::Never}, [&](const Word& k) {
      const Value<bool> is_extra = !is_short && k + 1 == count;
      const Word depth = 16 * (count - 1 - k);
      const Tuple a = pair_at(select(is_short, depth, select(is_extra, size_ - 16, 32 * k)));
      const Tuple b = pair_at(select(is_short, size_ - 16 - depth, select(is_extra, size_ - 32, 32 * k + 16)));
      const Word offset = select(is_short, 2 * depth, select(is_extra, 103, select(k < 4, 32 * k, 32 * k - 125)));
      if_(k == 4, [&] {
        low = xxh3_avalanche(low.get());
        high = xxh3_avalanche(high.get());
      });
      const Secret secret = secret_from(offset, 4);
      low = (low + mixed_pair(a, secret)) ^ (b[0] + b[1]);
      high = (high + mixed_pair(b, secret, 2)) ^ (a[0] + a[1]);
    });
    return {0 - xxh3_avalanche(low * xxh_prime64[1] + high * xxh_prime64[4] + block_.length * xxh_prime64[2]),
            xxh3_avalanche(low + high)};
  }

  const MessageBlock& block_;
  bool is_wide_;
  Word size_ = cast<std::uint32_t>(block_.length);
};

Tuple with_stripe(const Tuple& sums, const Tuple& words, const Secret& secret) {
  const Tuple lanes = long_words(words);
  return make_list(8, [&](unsigned k) -> Value<> {
    const Long keyed = lanes[k] ^ secret(k);
    return sums[k] + lanes[k ^ 1] + low_half(keyed) * (keyed >> 32);
  });
}

Value<> merged_sums(const Tuple& sums, Long start, unsigned offset) {
  for (unsigned k = 0; k < 8; k += 2) start = start + mixed_pair(sublist(sums, k, 2), fixed_secret(offset), k);
  return xxh3_avalanche(start);
}

Tuple xxh3_result(const Tuple& state, const MessageBlock& block, bool is_wide) {
  TupleVar result(Tuple(is_wide ? 2 : 1, Long(0)));
  if_(block.length <= longest_whole, [&] { result.set(WholeMessage(block, is_wide).hash()); }).else_([&] {
    const Tuple sums = with_stripe(state, block.words_before_end(stripe_bytes, stripe_bytes / 4), fixed_secret(121));
    const Value<> low = merged_sums(sums, block.length * xxh_prime64[1], 11);
    result.set(is_wide ? Tuple{merged_sums(sums, ~(block.length * xxh_prime64[2]), 117), low} : Tuple{low});
  });
  return joined(result.get(), sublist(state, is_wide ? 2 : 1));
}

}  // namespace

SerialHash xxh3(unsigned digest_bytes) {
  const auto absorb = [=](const Tuple& state, const MessageBlock& block, bool /*short_code*/) {
    TupleVar next(state);
    if_(block.is_last, [&] { next.set(xxh3_result(state, block, digest_bytes == 16)); }).else_([&] {
      const Word stripe = cast<std::uint32_t>(block.position) / stripe_bytes % stripes_a_scramble;
      const Tuple sums = with_stripe(state, block.words, aligned_secret(stripe));
      next.set(sums);
      if_(stripe + 1 == stripes_a_scramble, [&] {
        next.set(make_list(8, [&](unsigned k) -> Value<> {
          return (sums[k] ^ (sums[k] >> 47) ^ secret_at(128 + 8 * k)) * xxh_prime32[1];
        }));
      });
    });
    return next.get();
  };
  const std::vector<std::uint64_t> initial = {xxh_prime32[3], xxh_prime64[1], xxh_prime64[2], xxh_prime64[3],
                                              xxh_prime64[4], xxh_prime32[2], xxh_prime64[5], xxh_prime32[1]};
  return {stripe_bytes, 0, {initial.begin(), initial.end()}, absorb, true, stripe_bytes};
}

}  // namespace treadle::bytes
