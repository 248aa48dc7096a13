// Simhash and minhash. A thread takes the shingles that start in one piece of a message.
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

/// A count of its shingles fits a byte.
constexpr std::uint32_t shingle_piece = 128;
/// With the piece, this bounds a thread's loop turns.
constexpr std::uint32_t permutations_a_launch = 128;
constexpr std::uint64_t mersenne_prime = (1ULL << 61) - 1;

Value<UIndex> shingle_count(const Stretch& message, unsigned n) {
  const Value<UIndex> size = message.end - message.begin;
  return minimum(size, maximum(size, n) - (n - 1));
}

/// Gives `visit` the XXH64 of each shingle of a piece, and its number in the piece. Gives how many there are.
Word for_each_shingle(const Messages& messages, const Piece& piece, unsigned n,
                      const std::function<void(const Value<std::uint64_t>&, const Word&)>& visit) {
  const SerialHash hash = xxh64();
  const Value<UIndex> end = minimum(piece.end, piece.whole.begin + shingle_count(piece.whole, n));
  const Word count = cast<std::uint32_t>(maximum(end, piece.begin) - piece.begin);
  const Word length = cast<std::uint32_t>(minimum(piece.whole.end - piece.whole.begin, n));
  for_({0, count, 1, Unroll::Never}, [&](const Word& k) {
    Tuple words = load_block(messages.data().view(), piece.begin + k, piece.whole.end, n <= 16 ? 4 : 8);
    words.resize(8, Word(0));
    visit(hash.absorb(constants(hash.initial), {words, length, true, true, cast<std::uint64_t>(length)}, false)[0], k);
  });
  return count;
}

/// Number k of SplitMix64's sequence from a seed, counting from 0.
Value<std::uint64_t> split_mix(const Value<std::uint64_t>& seed, const Word& k) {
  Value<std::uint64_t> x = seed + cast<std::uint64_t>(k + 1) * std::uint64_t{0x9e3779b97f4a7c15};
  x = (x ^ (x >> 30)) * std::uint64_t{0xbf58476d1ce4e5b9};
  x = (x ^ (x >> 27)) * std::uint64_t{0x94d049bb133111eb};
  return x ^ (x >> 31);
}

}  // namespace

void require_shingle_length(unsigned n) {
  if (n < 1 || n > 31) throw ArgumentError(concat("a shingle has from 1 to 31 bytes, not ", n));
}

void simhash(Stream& stream, const Messages& messages, unsigned n, const Buffer<std::uint64_t>& fingerprints) {
  require_shingle_length(n);
  require_results("simhash", fingerprints, messages.count());
  if (messages.count() == 0) return;
  const Buffer<std::uint32_t> ones(stream.device(), 64 * messages.count());
  fill(stream, ones, 0);
  const Pieces pieces(stream, messages, shingle_piece);
  KernelCall("count_shingle_bits").with(pieces, ones, n).launch(stream, pieces.capacity(), {}, [&] {
    const Piece piece = pieces.claim(global_index<UIndex>());
    // Byte j of word k counts bit 8j + k.
    TupleVar counts(Tuple(8, Value<std::uint64_t>(0)));
    for_each_shingle(messages, piece, n, [&](const Value<std::uint64_t>& hash, const Word& /*number*/) {
      const Tuple before = counts.get();
      counts.set(make_list(
          8, [&](unsigned k) -> Value<> { return before[k] + ((hash >> k) & std::uint64_t{0x0101010101010101}); }));
    });
    const Tuple all = counts.get();
    for (unsigned bit = 0; bit < 64; ++bit) {
      ones.view().atomic_add(64 * piece.message + bit, cast<std::uint32_t>(all[bit % 8] >> (bit / 8 * 8)) % 256);
    }
  });
  KernelCall call("simhash");
  call.with(messages.data(), messages.offsets(), ones, fingerprints, n).launch(stream, messages.count(), {}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Value<std::uint64_t> shingles =
        cast<std::uint64_t>(shingle_count(stretch_of(messages, global_index<UIndex>()), n));
    check((shingles >> 32) == 0, "simhash takes messages of under 4 GiB");
    Var<std::uint64_t> bits(0);
    for_(0, 64, [&](const Word& bit) {
      bits |= cast<std::uint64_t>(cast<std::uint64_t>(ones[64 * global_index<UIndex>() + bit]) > shingles / 2)
              << cast<std::uint64_t>(bit);
    });
    fingerprints.store(global_index<UIndex>(), bits);
  });
}

void minhash(Stream& stream, const Messages& messages, unsigned n, std::uint64_t seed,
             const Buffer<std::uint32_t>& signatures) {
  require_shingle_length(n);
  if (messages.count() == 0) return;
  const std::uint64_t width = signatures.size() / messages.count();
  require_results("minhash", signatures, width * messages.count());
  fill(stream, signatures, ~0U);
  const Pieces pieces(stream, messages, shingle_piece);
  const Param start(seed);
  const Param row = Param::uindex(width);
  for (std::uint32_t done = 0; done < width; done += permutations_a_launch) {
    const Param first(done);
    KernelCall("minhash").with(pieces, signatures, n, start, row, first).launch(stream, pieces.capacity(), {64}, [&] {
      const Piece piece = pieces.claim(global_index<UIndex>());
      const InOut<std::uint32_t> hashes = Local<std::uint32_t>(shingle_piece).unchecked();
      const Word count = for_each_shingle(messages, piece, n, [&](const Value<std::uint64_t>& hash, const Word& k) {
        hashes.store(k, cast<std::uint32_t>(hash));
      });
      const Word end = minimum(first.get() + permutations_a_launch, cast<std::uint32_t>(row.get()));
      for_({first.get(), end, 1, Unroll::Never}, [&](const Word& permutation) {
        const Value<std::uint64_t> factor = split_mix(start.get(), 2 * permutation) >> 3 | 1;
        const Value<std::uint64_t> term = split_mix(start.get(), 2 * permutation + 1) >> 3;
        Var<std::uint32_t> least(~0U);
        for_({0, count, 1, Unroll::Never}, [&](const Word& k) {
          const Value<std::uint64_t> x = factor * cast<std::uint64_t>(hashes[k]) + term;
          const Value<std::uint64_t> folded = (x & mersenne_prime) + (x >> 61);
          least = minimum(least.get(), cast<std::uint32_t>(folded + ((folded + 1) >> 61)));
        });
        const Value<UIndex> place = piece.message * row.get() + permutation;
        if_(least < signatures.view().atomic_load(place), [&] { signatures.view().atomic_min(place, least); });
      });
    });
  }
}

}  // namespace treadle::bytes
