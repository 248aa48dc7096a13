#include "algorithms/bytes/codecs/utf8.hpp"

#include "algorithms/bytes/codecs/faults.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {

Utf8Sequence read_utf8(const Cursor& cursor) {
  const Byte lead = cursor[0];
  const Word length = leading_zeros(~(lead << 24));
  Var<bool> bad(false);
  Var<std::uint32_t> code(lead);
  // If the lead that is found does not cover this byte after all, that lead is bad, and comes earlier.
  if_(length == 1, [&] { bad = cursor[-1] < 0xc0 && cursor[-2] < 0xe0 && cursor[-3] < 0xf0; });
  if_(length > 1, [&] {
    code = lead & (0x7fU >> length);
    for (int k = 1; k < 4; ++k) {
      const Byte next = cursor[k];
      bad = bad || (length > k && next >> 6 != 2);
      code = select(length > k, (code << 6) | (next & 63), code.get());
    }
    const Word least = select(length == 2, 0x80, 1U << (5 * length - 4));
    bad = bad || length > 4 || code < least || code > 0x10ffff || code >> 11 == 0xd800 >> 11;
  });
  return {length == 1, bad.get(), code.get()};
}

void put_utf8(const CodecOutput& output, const Word& code) {
  const Word more =
      cast<std::uint32_t>(code >= 0x80) + cast<std::uint32_t>(code >= 0x800) + cast<std::uint32_t>(code >= 0x10000);
  output.put(select(more == 0, code, (0xff80U >> more & 0xf0) | code >> (6 * more)), 8);
  for_(0, more, [&](const Word& k) { output.put(0x80 | (code >> (6 * (more - 1 - k)) & 63), 8); });
}

void validate_utf8(Stream& stream, const Messages& messages, const Buffer<std::int64_t>& first_bad) {
  require_results("validate_utf8", first_bad, messages.count());
  const Pieces pieces(stream, messages, codec_piece_bytes);
  const Faults faults(stream, messages, pieces);
  KernelCall("validate_utf8").with(pieces, faults).launch(stream, pieces.capacity(), {}, [&] {
    const Piece piece = pieces.claim(global_index());
    const In<std::uint8_t> data = messages.data().view();
    Word seen = 0;
    for (const Value<>& word : load_block(data, piece.begin, piece.end, codec_piece_bytes / 4)) seen = seen | word;
    if_((seen & 0x80808080U) == 0, [] { return_(); });
    for_(piece.begin, piece.end, [&](const Value<Index>& at) {
      if_(read_utf8({data, piece.whole, at}).bad, [&] {
        faults.report(piece, cast<std::uint32_t>(at - piece.begin));
        break_();
      });
    });
  });
  faults.store_first(stream, first_bad);
}

}  // namespace treadle::bytes
