// A strip's column is two vectors of 64 bits: the rows that are one more than the row above, and those one less.
#include "algorithms/bytes/similarity/edit_rules.hpp"
#include "base/lists.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::bytes {
namespace {

using RowBits = Value<std::uint64_t>;

RowBits row_bits(const Tuple& words, unsigned k) {
  return cast<std::uint64_t>(words[2 * k]) | (cast<std::uint64_t>(words[2 * k + 1]) << 32);
}

Tuple words_of_rows(const std::vector<RowBits>& vectors) {
  return make_list(2 * vectors.size(),
                   [&](unsigned k) -> Value<> { return cast<std::uint32_t>(vectors[k / 2] >> (32 * (k % 2))); });
}

/// Plane b has bit b of each row's byte. Eight of them stand in for a table of 256 masks, and stay in registers.
Tuple bit_planes(const In<std::uint8_t>& data, const Stretch& strip) {
  TupleVar planes(Tuple(8, RowBits(0)));
  for_({strip.begin, strip.end, 16}, [&](const Value<UIndex>& at) {
    const Tuple words = load_block(data, at, strip.end, 4);
    const Tuple before = planes.get();
    planes.set(make_list(8, [&](unsigned bit) -> Value<> {
      Word gathered = 0;
      // The product moves the lowest bit of each byte into the highest four.
      for (unsigned k = 0; k < 4; ++k) {
        gathered = gathered | ((((words[k] >> bit) & 0x01010101U) * 0x10204080U) >> 28 << (4 * k));
      }
      return before[bit] | (cast<std::uint64_t>(gathered) << cast<std::uint64_t>(at - strip.begin));
    }));
  });
  return planes.get();
}

RowBits rows_equal_to(const Tuple& planes, const Byte& byte) {
  RowBits equal = ~std::uint64_t{0};
  for (unsigned bit = 0; bit < 8; ++bit) equal = equal & (planes[bit] ^ (cast<std::uint64_t>((byte >> bit) & 1) - 1));
  return equal;
}

/// The carry's bits say of the row above: it grew from the last column, it shrank, and it may start an exchange.
void step_bits(const RowBits& equal, Tuple& state, Tuple& carry, bool exchanges) {
  const auto carried = [&](unsigned bit) { return cast<std::uint64_t>((carry[0] >> bit) & 1); };
  const auto last_row = [](const RowBits& bits) -> Word { return cast<std::uint32_t>(bits >> 63); };
  const RowBits more = row_bits(state, 0);
  const RowBits less = row_bits(state, 1);
  const RowBits seeds = equal | carried(1);
  RowBits as_diagonal = (((seeds & more) + more) ^ more) | seeds | less;
  const RowBits starts = exchanges ? RowBits(~row_bits(state, 2) & equal) : RowBits(0);
  if (exchanges) as_diagonal = as_diagonal | (((starts << 1) | carried(2)) & row_bits(state, 3));
  const RowBits grew = less | ~(as_diagonal | more);
  const RowBits shrank = as_diagonal & more;
  const RowBits above_grew = (grew << 1) | carried(0);
  std::vector<RowBits> next = {(shrank << 1) | carried(1) | ~(as_diagonal | above_grew), above_grew & as_diagonal};
  if (exchanges) next.insert(next.end(), {as_diagonal, equal});
  state = words_of_rows(next);
  carry = {last_row(grew) | (last_row(shrank) << 1) | (last_row(starts) << 2)};
}

Word rise_of_bits(const Tuple& state, const Word& rows) {
  const RowBits present = ~RowBits(0) >> cast<std::uint64_t>(64 - rows);
  return cast<std::uint32_t>(popcount(row_bits(state, 0) & present) - popcount(row_bits(state, 1) & present));
}

}  // namespace

EditRule bit_parallel_rule(bool exchanges) {
  const unsigned words = exchanges ? 8 : 4;
  return {.rows = 64,
          .state_words = words,
          .carry_words = 1,
          .letters = bit_planes,
          .first_state = [words](const Word&) { return joined(Tuple(2, Word(~0U)), Tuple(words - 2, Word(0))); },
          .first_carry = [](const Word&) { return Tuple{Word(1)}; },
          .step = [exchanges](const Tuple& planes, const Byte& byte, Tuple& state,
                              Tuple& carry) { step_bits(rows_equal_to(planes, byte), state, carry, exchanges); },
          .rise = rise_of_bits};
}

}  // namespace treadle::bytes
