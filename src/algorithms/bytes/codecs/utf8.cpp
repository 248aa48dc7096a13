#include "algorithms/bytes/codecs/utf8.hpp"

#include "algorithms/bytes/codecs/faults.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

/// Not 0 if some byte of a word may not follow those before it. Each byte's highest bit stands for a fact about it.
Word utf8_misfits(const Word& earlier, const Word& word) {
  const auto back = [&](unsigned bytes) { return (word << (8 * bytes)) | (earlier >> (32 - 8 * bytes)); };
  const auto leads = [](const Word& bytes, unsigned length) {
    Word all = bytes;
    for (unsigned k = 1; k < length; ++k) all = all & (bytes << k);
    return all;
  };
  const Word last = back(1);
  const Word expected = leads(last, 2) | leads(back(2), 3) | leads(back(3), 4);
  // The lead's own bits and the next byte's first show overlong forms, surrogates and what is past U+10FFFF.
  const Word first_five = ((last << 1) & 0x1e1e1e1e) | ((word >> 5) & 0x01010101);
  const Word first_six = ((last << 2) & 0x3c3c3c3c) | ((word >> 4) & 0x03030303);
  const auto above = [](const Word& fields, std::uint32_t limit) { return fields + (127 - limit) * 0x01010101U; };
  const Word bad_two = ~above(last & 0x3e3e3e3e, 0);
  const Word bad_three = ~(last << 3) & ~(above(first_five, 0) & above(first_five ^ 0x1b1b1b1b, 0));
  const Word bad_four = (last << 3) & (~above(first_six, 0) | above(first_six, 16));
  const Word bad_value = leads(last, 2) & (bad_two | ((last << 2) & (bad_three | bad_four)));
  return ((expected ^ (word & ~(word << 1))) | bad_value) & 0x80808080U;
}

/// Whether a piece with these words, and the sequences that cross its ends, are well-formed.
Value<bool> is_utf8(const In<std::uint8_t>& data, const Piece& piece, const Tuple& words) {
  Var<std::uint32_t> before(0);
  if_(piece.begin != piece.whole.begin, [&] { before = load_block(data, piece.begin - 16, piece.begin, 4)[3]; });
  const Word after = load_block(data, piece.begin + codec_piece_bytes, piece.whole.end, 4)[0];
  Word misfits = utf8_misfits(before.get(), words.front()) | utf8_misfits(words.back(), after);
  for (unsigned k = 1; k < words.size(); ++k) misfits = misfits | utf8_misfits(words[k - 1], words[k]);
  return misfits == 0;
}

}  // namespace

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
      bad = bad || (length > k && (next >> 6) != 2);
      code = select(length > k, (code << 6) | (next & 63), code.get());
    }
    const Word least = select(length == 2, 0x80, 1U << (5 * length - 4));
    bad = bad || length > 4 || code < least || code > 0x10ffff || (code >> 11) == (0xd800 >> 11);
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
    const Piece piece = pieces.claim(global_index<UIndex>());
    const In<std::uint8_t> data = messages.data().view();
    const Tuple words = load_block(data, piece.begin, piece.end, codec_piece_bytes / 4);
    Word seen = 0;
    for (const Value<>& word : words) seen = seen | word;
    if_((seen & 0x80808080U) == 0, [] { return_(); });
    if (!wants_short_code(stream)) if_(is_utf8(data, piece, words), [] { return_(); });
    for_(piece.begin, piece.end, [&](const Value<UIndex>& at) {
      if_(read_utf8({data, piece.whole, at}).bad, [&] {
        faults.report(piece, cast<std::uint32_t>(at - piece.begin));
        break_();
      });
    });
  });
  faults.store_first(stream, first_bad);
}

}  // namespace treadle::bytes
