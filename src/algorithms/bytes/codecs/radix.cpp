// Base64, base32 and hex, as in RFC 4648. They differ only in how many bits a character holds.
#include <bit>
#include <numeric>

#include "algorithms/bytes/codecs/codec.hpp"
#include "base/lists.hpp"

namespace treadle::bytes {
namespace {

// Entries of a decoder's table that are no digit. The first two have bit 6, and the last has bit 31 and the digit 0.
constexpr std::int8_t foreign_entry = 64;
constexpr std::int8_t padding_entry = 65;
constexpr std::int8_t blank_entry = -128;

Value<bool> in_byte_order_mark(const Cursor& cursor) {
  return and_(cursor.at - cursor.message.begin < 3, [&] {
    const Cursor start = cursor.moved(cursor.message.begin);
    return start[0] == 0xef && start[1] == 0xbb && start[2] == 0xbf;
  });
}

/// Takes `count` bits, under 32, out of some words from the bit `first` on.
Tuple without_bits(const Tuple& words, const Word& first, const Word& count) {
  return make_list(words.size(), [&](unsigned k) -> Value<> {
    const Word next = k + 1 < words.size() ? Word(words[k + 1]) : Word(0);
    const Word moved = bits_from(next, words[k], 32 - count);
    const Word moves = select(first >= 32 * (k + 1), 0, ~0U >> (maximum(first, 32 * k) - 32 * k));
    return (words[k] & ~moves) | (moved & moves);
  });
}

/// A piece is plain if it is all digits but for one short gap of blanks, such as a line's end.
Shortcut pack_digits(const std::vector<Byte>& characters, const Codec::Lookup& table, unsigned bits) {
  static_assert(codec_piece_bytes == 64, "two words mark the blanks");
  Tuple words(characters.size() * bits / 32, Word(0));
  Tuple blanks(2, Word(0));
  Word seen = 0;
  for (unsigned k = 0; k < characters.size(); ++k) {
    const Word entry = table[characters[k]];
    seen = seen | entry;
    blanks[k / 32] = (blanks[k / 32] << 1) | (entry >> 31);
    const unsigned word = k * bits / 32;
    const unsigned end = k * bits % 32 + bits;
    const Word digit = entry % (1U << bits);
    words[word] = words[word] + (end < 32 ? digit << (32 - end) : digit >> (end - 32));
    if (end > 32) words[word + 1] = entry << (64 - end);
  }
  const Word before = select(blanks[0] == 0, 32 + leading_zeros(blanks[1]), leading_zeros(blanks[0]));
  const Word after = select(blanks[1] == 0, 32 + trailing_zeros(blanks[0]), trailing_zeros(blanks[1]));
  const Word gap = popcount(blanks[0]) + popcount(blanks[1]);
  const Value<bool> one_gap = gap <= 4 && before + gap + after >= codec_piece_bytes;
  TupleVar packed(words);
  if_(gap != 0, [&] { packed.set(without_bits(words, before * bits, gap * bits)); });
  return {(seen & unsigned{foreign_entry}) == 0 && one_gap, packed.get(), (codec_piece_bytes - gap) * bits};
}

}  // namespace

Codec radix_encoder(std::string_view alphabet, const Coding& coding) {
  const unsigned bits = std::countr_zero(alphabet.size());
  const unsigned group_bytes = std::lcm(bits, 8U) / 8;
  const unsigned group = 8 * group_bytes / bits;
  // A byte writes the characters whose first bit it holds.
  const auto rule = [=, wrap = coding.wrap, pads = coding.pads](const Cursor& cursor, const Codec::Lookup& table,
                                                                const CodecOutput& output) {
    const Value<UIndex> offset = cursor.at - cursor.message.begin;
    const Word first_bit = 8 * cast<std::uint32_t>(offset % group_bytes);
    const Value<UIndex> earlier = offset / group_bytes * group;
    const Value<bool> is_last = cursor.at + 1 == cursor.message.end;
    const Word pair = (cursor[0] << 8) | cursor[1];
    const Word own_end = ceil_div(first_bit + 8, bits);
    const Word end = select(is_last && pads, group, own_end);
    for_({ceil_div(first_bit, bits), end}, [&](const Word& k) {
      const Word digit = (pair >> (16 - bits + first_bit - k * bits)) % (1U << bits);
      output.put(select(k < own_end, table[digit], unsigned{'='}), 8);
      if (wrap == 0) return;
      const Value<bool> ends_line = (cast<std::uint64_t>(earlier) + cast<std::uint64_t>(k + 1)) % wrap == 0;
      if_(ends_line || (is_last && k + 1 == end), [&] { output.put(unsigned{'\n'}, 8); });
    });
  };
  return {{group_bytes, group, group}, {alphabet.begin(), alphabet.end()}, rule};
}

Codec radix_decoder(std::string_view alphabet) {
  const unsigned bits = std::countr_zero(alphabet.size());
  std::vector<std::int8_t> entries = places_in(alphabet, bits < 6, foreign_entry);
  for (const std::uint8_t blank : {' ', '\t', '\r', '\n'}) entries[blank] = blank_entry;
  if (bits != 4) entries['='] = padding_entry;
  const auto rule = [bits](const Cursor& cursor, const Codec::Lookup& table, const CodecOutput& output) {
    const Word entry = table[cursor[0]];
    if_(entry < unsigned{foreign_entry}, [&] {
      output.put(entry, bits);
      output.misplace(output.bits_to_come() == 0 && output.total_bits % 8 >= bits);
    }).else_([&] {
      output.misplace(entry == unsigned{padding_entry} && (output.bits_to_come() != 0 || output.total_bits % 8 == 0));
      if_(entry == unsigned{foreign_entry}, [&] { output.refuse(!in_byte_order_mark(cursor)); });
    });
  };
  const auto shortcut = [bits](const std::vector<Byte>& characters, const Codec::Lookup& table) {
    return pack_digits(characters, table, bits);
  };
  return {{8, bits}, entries, rule, shortcut};
}

}  // namespace treadle::bytes
