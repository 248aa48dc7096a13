#include "lang/tiles/distribution.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {
namespace {

constexpr int lane_bits = 5;
constexpr int block_bits = 4;
constexpr int own_bit = Distribution::Axis::in_thread;

/// The low bits as given, and then bits within the thread, but for `teams` bits from `place`, which are the thread's
/// from `first_team`.
std::vector<int> bits_of_axis(int count, std::vector<int> bits, int place, int first_team, int teams) {
  bits.resize(count, own_bit);
  for (int k = 0; k < teams; ++k) bits[place + k] = first_team + k;
  return bits;
}

}  // namespace

std::string text_of(Sides sides) { return concat("(", sides.rows, ", ", sides.columns, ")"); }

unsigned Distribution::Axis::own() const { return 1U << std::ranges::count(bits, in_thread); }

Word Distribution::Axis::coordinate(unsigned k) const { return coordinate(k, local_index()); }

Word Distribution::Axis::coordinate(unsigned k, const Word& thread) const {
  Word of_thread = 0;
  std::uint32_t within = 0;
  for (std::size_t bit = 0, end = 0; bit < bits.size(); bit = end) {
    end = bit + 1;
    if (bits[bit] == in_thread) {
      within |= (std::exchange(k, k / 2) % 2) << bit;
      continue;
    }
    while (end < bits.size() && bits[end] == bits[end - 1] + 1) ++end;
    of_thread = of_thread + (((thread >> bits[bit]) & ((1U << (end - bit)) - 1)) << bit);
  }
  return of_thread + within;
}

std::uint32_t Distribution::Axis::thread_mask() const {
  std::uint32_t mask = 0;
  for (const int bit : bits) mask |= bit == in_thread ? 0 : 1U << bit;
  return mask;
}

Distribution::Distribution(Sides sides, const Where& where) : threads(Trace::current(where).function.workgroup_size) {
  if (!std::has_single_bit(threads) || threads < team_size) {
    ir::reject(where,
               concat("tiles need a kernel whose workgroup has 32, 64, 128, 256, 512 or 1024 threads, not ", threads));
  }
  if (!std::has_single_bit(sides.rows) || !std::has_single_bit(sides.columns)) {
    ir::reject(where, concat("a tile's sides are powers of two, not ", text_of(sides),
                             "; a window may reach past its tensor"));
  }
  const int row_bits = std::countr_zero(sides.rows);
  const int column_bits = std::countr_zero(sides.columns);
  const int thread_bits = std::countr_zero(threads);
  if (row_bits < block_bits) {
    rows.bits.assign(row_bits, own_bit);
    columns.bits = make_list(column_bits, [&](int bit) { return bit < thread_bits ? bit : own_bit; });
  } else {
    const int row_teams = std::min(thread_bits - lane_bits, row_bits - block_bits);
    const int column_teams = std::clamp(column_bits - block_bits, 0, thread_bits - lane_bits - row_teams);
    rows.bits = bits_of_axis(row_bits, {2, 3, 4}, block_bits, lane_bits, row_teams);
    columns.bits =
        bits_of_axis(column_bits, {own_bit, 0, 1}, column_bits - column_teams, lane_bits + row_teams, column_teams);
  }
  if (const std::uint64_t each = std::uint64_t{rows.own()} * columns.own(); each > ir::most_tile_items_a_thread) {
    ir::reject(where, concat("a tile of ", text_of(sides), " gives each of ", threads, " threads ", each,
                             " items, and the limit is ", ir::most_tile_items_a_thread,
                             "; use a smaller tile or more threads"));
  }
}

Tuple Distribution::each_item(const std::function<Value<>(const Word&, const Word&)>& function) const {
  const auto own_rows = make_list(rows.own(), [&](unsigned k) { return rows.coordinate(k); });
  const auto own_columns = make_list(columns.own(), [&](unsigned k) { return columns.coordinate(k); });
  return make_list(size(),
                   [&](unsigned k) { return function(own_rows[k / columns.own()], own_columns[k % columns.own()]); });
}

void Distribution::for_each_once(const Tuple& items,
                                 const std::function<void(const Word&, const Word&, const Value<>&)>& visit) const {
  const std::uint32_t copies = (threads - 1) & ~(rows.thread_mask() | columns.thread_mask());
  if_((local_index() & copies) == 0, [&] {
    auto item = items.begin();
    each_item([&](const Word& row, const Word& column) {
      visit(row, column, *item++);
      return Value<>();
    });
  });
}

}  // namespace treadle::tiles
