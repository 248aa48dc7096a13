#include "algorithms/linalg/arguments.hpp"
#include "algorithms/linalg/panel.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::linalg {
namespace {

/// A panel's exchanges in one column of one matrix.
struct ColumnExchanges {
  ColumnExchanges(const MatrixArgument& a, const Buffer<>& pivots, const Position& number, const Position& first,
                  const Position& end)
      : a(a), pivots(pivots), matrix(number / a.columns()), column(number % a.columns()), first(first), end(end) {}

  Value<bool> is_outside_panel() const { return column < first || column >= end; }
  Position at(const Position& row) const { return a.start(matrix) + a.step(row, column); }
  Position pivot_of(const Position& row) const {
    return cast<UIndex>(pivots.view().clipped()[matrix * minimum(a.rows(), a.columns()) + row]);
  }

  void make_in_turn() const {
    for_(first, end, [&](const Position& row) {
      const Item moved = a.load(at(pivot_of(row)));
      a.store(at(pivot_of(row)), a.load(at(row)));
      a.store(at(row), moved);
    });
  }

  /// Each of the panel's rows has a thread, and so has each pivot. It follows the exchanges back to find its item.
  void make_at_once(const Word& thread, const Value<bool>& exists) const {
    const Position own = first + thread % widest_panel;
    const Value<bool> takes_pivot = thread >= widest_panel;
    const Position target = select(takes_pivot, pivot_of(minimum(own, end - 1)), own);
    Value<bool> moves = exists && is_outside_panel() && own < end && (!takes_pivot || target >= end);
    Position source = target;
    for (unsigned k = widest_panel; k-- > 0;) {
      const Position row = first + k;
      const Position pivot = select(row < end, pivot_of(minimum(row, end - 1)), row);
      source = select(source == row, pivot, select(source == pivot, row, source));
      // A row that is the pivot twice is written once.
      moves = moves && !(takes_pivot && row > own && row < end && pivot == target);
    }
    TupleVar item(a.zero());
    if_(moves, [&] { item.set(a.load(at(source))); });
    barrier();
    if_(moves, [&] { a.store(at(target), item.get()); });
  }

  const MatrixArgument& a;
  const Buffer<>& pivots;
  Position matrix;
  Position column;
  Position first;
  Position end;
};

}  // namespace

void exchange_rows(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                   const Buffer<>& pivots) {
  const MatrixArgument matrices(a);
  const Param begin = Param::uindex(first);
  const Param end = Param::uindex(first + width);
  const unsigned team = primitives::workgroup_threads(stream.device().properties(), 2 * widest_panel);
  KernelCall("exchange_rows").with(matrices, pivots, begin, end).launch(stream, a.count() * a.columns * team, {}, [&] {
    const ColumnExchanges exchanges(matrices, pivots, global_index<UIndex>() / team, begin.get(), end.get());
    if (team > 1) return exchanges.make_at_once(local_index() % team, global_index<UIndex>() < extent<UIndex>());
    if_(global_index<UIndex>() < extent<UIndex>() && exchanges.is_outside_panel(), [&] { exchanges.make_in_turn(); });
  });
}

}  // namespace treadle::linalg
