// An exchange pays only if its two bytes are neighbours in one of the messages. So each row and each column keeps one
// number: the cost of an exchange that starts at its last match, which grows by 1 with each byte between.
#include "algorithms/bytes/similarity/edit_rules.hpp"
#include "base/lists.hpp"

namespace treadle::bytes {
namespace {

constexpr unsigned damerau_rows = 16;
constexpr std::uint32_t unreachable_cost = 1U << 30;

struct DamerauState {
  Tuple last;       ///< The last column, from two rows above the strip.
  Tuple earlier;    ///< The column before it, from one row above.
  Tuple exchanges;  ///< Of each row.
  Value<> last_byte;

  static DamerauState of(const Tuple& words) {
    return {sublist(words, 0, damerau_rows + 2), sublist(words, damerau_rows + 2, damerau_rows),
            sublist(words, 2 * damerau_rows + 2, damerau_rows), words.back()};
  }
  Tuple words() const { return joined(joined(last, earlier), joined(exchanges, {last_byte})); }
};

/// The byte above the strip, and then its own.
Tuple damerau_letters(const In<std::uint8_t>& data, const Stretch& strip) {
  const std::vector<Byte> own = bytes_of(load_block(data, strip.begin, strip.end, damerau_rows / 4));
  return joined(Tuple{cast<std::uint32_t>(data[maximum(strip.begin, 1) - 1])}, Tuple(own.begin(), own.end()));
}

Tuple first_damerau_state(const Word& top) {
  const Tuple none(damerau_rows, Word(unreachable_cost));
  Tuple column = make_list(damerau_rows + 2, [&](unsigned k) -> Value<> { return top + k - 1; });
  column[0] = minimum(column[0], unreachable_cost);
  return DamerauState{column, none, none, Word(0)}.words();
}

/// The carry is the column's two cells above the strip, and its exchange.
void step_damerau(const Tuple& letters, const Byte& byte, Tuple& words, Tuple& carry) {
  DamerauState state = DamerauState::of(words);
  Tuple column = {carry[0], carry[1]};
  Word down = carry[2];
  for (unsigned row = 0; row < damerau_rows; ++row) {
    const Value<bool> equal = letters[row + 1] == byte;
    const Word across = state.exchanges[row] + 1;
    down = down + 1;
    Word cell = select(equal, state.last[row + 1],
                       minimum(minimum(state.last[row + 1], state.last[row + 2]), column.back()) + 1);
    cell = select(letters[row + 1] == state.last_byte, minimum(cell, down), cell);
    cell = select(letters[row] == byte, minimum(cell, across), cell);
    column.push_back(cell);
    down = select(equal, state.earlier[row], down);
    state.exchanges[row] = select(equal, state.last[row], across);
  }
  words = DamerauState{column, sublist(state.last, 1, damerau_rows), state.exchanges, byte}.words();
  carry = {column[damerau_rows], column.back(), down};
}

Word rise_of_cells(const Tuple& state, const Word& rows) {
  Word bottom = state[1];
  for (unsigned row = 1; row <= damerau_rows; ++row) bottom = select(rows == row, state[row + 1], bottom);
  return bottom - state[1];
}

}  // namespace

EditRule damerau_rule() {
  return {
      .rows = damerau_rows,
      .state_words = 3 * damerau_rows + 3,
      .carry_words = 3,
      .letters = damerau_letters,
      .first_state = first_damerau_state,
      .first_carry = [](const Word& left) { return Tuple{Word(unreachable_cost), left + 1, Word(unreachable_cost)}; },
      .step = step_damerau,
      .rise = rise_of_cells};
}

}  // namespace treadle::bytes
