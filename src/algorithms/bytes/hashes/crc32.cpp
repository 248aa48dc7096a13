// A message's CRC is the XOR of its pieces' CRCs, each times x to the number of bits that follow it. Polynomials have
// x^0 in their highest bit.
#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

// It serves the host's numbers and a kernel's.
template <class T>
T crc_times_x(const T& a, std::uint32_t polynomial = crc32_polynomial) {
  return (a >> 1) ^ ((0U - (a & 1U)) & polynomial);
}

std::uint32_t crc_square(std::uint32_t a) {
  std::uint32_t product = 0;
  for (std::uint32_t bits = a; bits != 0; bits <<= 1, a = crc_times_x(a)) product ^= (bits >> 31) * a;
  return product;
}

Word crc_product(const Word& a, const Word& b) {
  Var<std::uint32_t> product(0);
  Var<std::uint32_t> shifted(a);
  for_({0, 32, 1, Unroll::Never}, [&](const Word& bit) {
    product ^= ((b << bit) >> 31) * shifted;
    shifted = crc_times_x(shifted.get());
  });
  return product.get();
}

Word crc_followed_by(const Word& crc, const Value<UIndex>& zero_bytes) {
  std::vector<std::uint32_t> squares = {1U << (31 - 8)};
  while (squares.size() < 64) squares.push_back(crc_square(squares.back()));
  const Table<std::uint32_t> powers(squares);
  Var<std::uint32_t> product(crc);
  Var<std::uint64_t> left(cast<std::uint64_t>(zero_bytes));
  while_([&] { return left != 0; },
         [&] {
           product = crc_product(product.get(), powers[cast<std::uint32_t>(trailing_zeros(left.get()))]);
           left &= left - 1;
         });
  return product.get();
}

}  // namespace

Word crc_remainder(const Word& entry, std::uint32_t polynomial) {
  Var<std::uint32_t> remainder(entry % 256);
  for_(0, 8 * (entry / 256 + 1), [&](const Word&) { remainder = crc_times_x(remainder.get(), polynomial); });
  return remainder.get();
}

void hash_crc32(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests) {
  fill(stream, digests, 0);
  const Pieces pieces(stream, messages, 4096);
  const unsigned run = wants_short_code(stream) ? 16 : 64;
  KernelCall("crc32").with(pieces, digests).launch(stream, pieces.capacity(), {}, [&] {
    const In<std::uint32_t> remainders =
        shared_table(4 * 256, [](const Word& entry) { return crc_remainder(entry, crc32_polynomial); });
    const Piece piece = pieces.claim(global_index<UIndex>());
    const In<std::uint8_t> data = messages.data().view();
    const Value<UIndex> rest = piece.end - (piece.end - piece.begin) % run;
    Var<std::uint32_t> crc(~0U);
    for_({piece.begin, rest, run}, [&](const Value<UIndex>& at) {
      for (const Value<>& word : load_block(data, at, piece.end, run / 4)) {
        const std::vector<Byte> b = bytes_of({crc ^ word});
        crc = remainders[768 + b[0]] ^ remainders[512 + b[1]] ^ remainders[256 + b[2]] ^ remainders[b[3]];
      }
    });
    for_each_byte(data, rest, piece.end, false,
                  [&](const Byte& byte) { crc = (crc >> 8) ^ remainders[(crc ^ byte) & 255]; });
    digests.view().atomic_xor(piece.message, swap_bytes(crc_followed_by(~crc.get(), piece.whole.end - piece.end)));
  });
}

void append_crc32(Stream& stream, const Buffer<std::uint32_t>& digest, const Buffer<std::uint32_t>& next,
                  std::uint64_t size) {
  const Param shift = Param::uindex(size);
  KernelCall("append_crc32").with(digest, next, shift).launch(stream, 1, {1}, [&] {
    digest.store(0, swap_bytes(crc_followed_by(swap_bytes(digest[0]), shift.get())) ^ next[0]);
  });
}

}  // namespace treadle::bytes
