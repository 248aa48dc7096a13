// An edit distance is the last cell of a table with a row for each byte of one message and a column for each of the
// other. A rule holds a strip of rows in registers and moves it along the columns.
#pragma once

#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes {

/// In a kernel: the message of `others` that is paired with a message of the larger batch.
Stretch partner_of(const Messages& others, const Value<UIndex>& message);

struct EditRule {
  /// Of a strip.
  unsigned rows;
  /// The sizes of what a strip hands to the next column, and a column to the next strip. Both are u32.
  unsigned state_words;
  unsigned carry_words;
  /// What `step` needs of a strip's bytes.
  std::function<Tuple(const In<std::uint8_t>& data, const Stretch& strip)> letters;
  /// Before the first column, for the strip that has `top` rows above it.
  std::function<Tuple(const Word& top)> first_state;
  /// Above the first strip, for the column that has `left` before it.
  std::function<Tuple(const Word& left)> first_carry;
  std::function<void(const Tuple& letters, const Byte& byte, Tuple& state, Tuple& carry)> step;
  /// How much the column grows down the strip's first `rows`, modulo 2^32.
  std::function<Word(const Tuple& state, const Word& rows)> rise;
};

/// Myers's bit vectors, with Hyyrö's term for exchanges if asked.
EditRule bit_parallel_rule(bool exchanges);
/// Lowrance and Wagner's table, in the linear space of Zhao and Sahni.
EditRule damerau_rule();

}  // namespace treadle::bytes
