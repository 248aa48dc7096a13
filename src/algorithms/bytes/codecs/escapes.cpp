// Codecs that write some bytes as hex digits after a mark, and leave the others alone.
#include "algorithms/bytes/codecs/utf8.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint32_t not_hex = 1 << 16;
constexpr std::uint32_t high_surrogates = 0xd800;
constexpr std::uint32_t low_surrogates = 0xdc00;

/// A table's entry that, looked up, has all bits set.
constexpr std::int8_t absent = -1;

std::vector<std::int8_t> hex_values() { return places_in("0123456789abcdef", true, absent); }

/// At least `not_hex` if any of them is no digit.
Word read_hex(const Cursor& cursor, const Codec::Lookup& values, int distance, int digits) {
  Word number = 0;
  for (int k = 0; k < digits; ++k) number = (number << 4) | values[cursor[distance + k]];
  return number;
}

/// `ten` is the letter for that digit.
Word hex_characters(const Word& number, unsigned digits, unsigned ten) {
  Word characters = 0;
  for (unsigned k = 0; k < digits; ++k) {
    const Word digit = (number >> (4 * k)) & 15;
    characters = characters | (select(digit < 10, digit + unsigned{'0'}, digit + (ten - 10)) << (8 * k));
  }
  return characters;
}

Value<bool> is_backslash_u(const Cursor& cursor, int distance) {
  return is_character(cursor[distance], '\\') && is_character(cursor[distance + 1], 'u');
}

/// Whether an escape starts `back` bytes earlier. A backslash that is itself escaped starts none.
Value<bool> escape_starts(const Cursor& cursor, int back) {
  return and_(is_backslash_u(cursor, -back), [&] {
    Var<UIndex> first(cursor.at - back);
    while_([&] { return is_character(cursor.moved(first.get())[-1], '\\'); }, [&] { first -= 1; });
    return (cursor.at - back - first) % 2 == 0;
  });
}

Value<bool> is_among(const Word& unit, std::uint32_t surrogates) { return (unit >> 10) == (surrogates >> 10); }

void decode_escape(const Cursor& cursor, const Codec::Lookup& values, const CodecOutput& output) {
  const Word unit = read_hex(cursor, values, 2, 4);
  if_(is_among(unit, low_surrogates), [&] {
    output.refuse(!(escape_starts(cursor, 6) && is_among(read_hex(cursor, values, -4, 4), high_surrogates)));
  }).else_([&] {
    const Word low = read_hex(cursor, values, 8, 4);
    const Value<bool> is_high = is_among(unit, high_surrogates);
    output.refuse(unit >= not_hex || (is_high && !(is_backslash_u(cursor, 6) && is_among(low, low_surrogates))));
    put_utf8(output,
             select(is_high, 0x10000 + ((unit % 1024) << 10) + low % 1024, select(unit < not_hex, unit, cursor[0])));
  });
}

}  // namespace

Codec percent_encoder() {
  const auto rule = [](const Cursor& cursor, const Codec::Lookup& unreserved, const CodecOutput& output) {
    const Byte byte = cursor[0];
    if_(unreserved[byte] != static_cast<std::uint32_t>(absent), [&] { output.put(byte, 8); }).else_([&] {
      output.put(hex_characters(byte, 2, 'A') | (unsigned{'%'} << 16), 24);
    });
  };
  return {{1, 3}, places_in("-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~", false, absent), rule};
}

Codec percent_decoder() {
  const auto rule = [](const Cursor& cursor, const Codec::Lookup& values, const CodecOutput& output) {
    const auto escape_at = [&](int distance) {
      return and_(is_character(cursor[distance], '%'),
                  [&] { return read_hex(cursor, values, distance + 1, 2) < not_hex; });
    };
    if_(!escape_at(-1) && !escape_at(-2), [&] {
      const Word byte = select(is_character(cursor[0], '%'), read_hex(cursor, values, 1, 2), cursor[0]);
      output.refuse(byte >= not_hex);
      output.put(select(byte < not_hex, byte, cursor[0]), 8);
    });
  };
  return {{}, hex_values(), rule};
}

Codec backslash_u_encoder() {
  const auto rule = [](const Cursor& cursor, const Codec::Lookup& /*unused*/, const CodecOutput& output) {
    const auto put_unit = [&](const Word& unit) {
      output.put(unsigned{'\\' << 8 | 'u'}, 16);
      output.put(hex_characters(unit, 4, 'a'), 32);
    };
    const Utf8Sequence sequence = read_utf8(cursor);
    const Word code = sequence.code;
    output.refuse(sequence.bad);
    if_(sequence.bad || sequence.continues, [] { continue_(); });
    if_(code < 0x80 && !is_character(code, '\\'), [&] { output.put(code, 8); }).else_([&] {
      if_(code >= 0x10000, [&] { put_unit(high_surrogates + ((code - 0x10000) >> 10)); });
      put_unit(select(code >= 0x10000, low_surrogates + code % 1024, code));
    });
  };
  return {{1, 6}, {0}, rule};
}

Codec backslash_u_decoder() {
  const auto rule = [](const Cursor& cursor, const Codec::Lookup& values, const CodecOutput& output) {
    Value<bool> within = false;
    for (int back = 1; back < 6; ++back) {
      within =
          within || and_(escape_starts(cursor, back), [&] { return read_hex(cursor, values, 2 - back, 4) < not_hex; });
    }
    if_(within, [] { continue_(); });
    if_(escape_starts(cursor, 0), [&] { decode_escape(cursor, values, output); }).else_([&] {
      output.put(cursor[0], 8);
    });
  };
  return {{}, hex_values(), rule};
}

}  // namespace treadle::bytes
