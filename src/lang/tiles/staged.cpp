#include "lang/tiles/staged.hpp"

#include <algorithm>

#include "lang/trace.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {

Staged::Staged(DType type, Sides sides, unsigned stages, const Where& where)
    : items(Shared<>(type, std::uint64_t{stages} * sides.rows * sides.columns, where).unchecked()), stored_(sides) {}

Staged Staged::copy_of(Sides sides, const Tuple& items, bool by_columns, const Where& where) {
  Staged copy(items[0].type(), by_columns ? Sides{sides.columns, sides.rows} : sides, 1, where);
  copy.is_transposed = by_columns;
  copy.assign(items, where);
  return copy;
}

void Staged::assign(const Tuple& held_items, const Where& where) const {
  const Distribution held(sides(), where);
  const bool has_pairs = !is_transposed && stored_.columns > 1 && held.columns.bits[0] == Distribution::Axis::in_thread;
  // In a loop, other threads may still be reading the last iteration's.
  shared_barrier(where);
  Tuple pending;
  Tuple places;
  held.for_each_once(held_items, [&](const Word& row, const Word& column, const Value<>& item) {
    if (pending.empty()) places.push_back(place_of(row, column));
    pending.push_back(item);
    if (!has_pairs || pending.size() == 2) items.store_run(places.back(), Vector<>(std::exchange(pending, {})));
  });
  shared_barrier(where);
}

bool Staged::is_current() const {
  return !last_take || (*last_take == own_take && !Trace::current().is_in_loop_since(own_take));
}

Staged Staged::transposed() const {
  Staged other = *this;
  other.is_transposed = !is_transposed;
  return other;
}

Tuple Staged::read(Sides wanted, const Where& where) const {
  return Distribution(wanted, where).each_item([&](const Word& row, const Word& column) {
    return (*this)(sides().rows == 1 ? Word(0) : row, sides().columns == 1 ? Word(0) : column);
  });
}

Word Staged::place(const Word& row, const Word& column) const {
  return Trace::current().emit(
      {.op = ir::Op::TilePlace, .bounds = Bounds::Unchecked, .immediate = items.memory().memory},
      {row, column, stage_, Word(stored_.rows), Word(stored_.columns)});
}

unsigned Staged::run() const { return std::min(16 / size_of(items.type()), stored_.columns); }

void Staged::for_each_run(unsigned length, Unroll unroll, const RunVisitor& visit) const {
  const std::uint32_t threads = Trace::current().function.workgroup_size;
  const unsigned across = stored_.columns / length;
  const unsigned runs = stored_.rows * across;
  // A thread keeps its columns where it can, so that what depends on them alone is worked out once.
  const auto visit_from = [&](const Word& done) {
    if (across <= threads) return visit(local_index() / across + done / across, local_index() % across * length);
    visit(done / across, (local_index() + done % across) * length);
  };
  if (runs < threads) {
    if_(local_index() < runs, [&] { visit_from(0); });
  } else if (unroll == Unroll::Always) {
    for (unsigned done = 0; done < runs; done += threads) visit_from(done);
  } else {
    for_({0, runs / threads, 1, unroll}, [&](const Word& turn) { visit_from(turn * threads); });
  }
}

}  // namespace treadle::tiles
