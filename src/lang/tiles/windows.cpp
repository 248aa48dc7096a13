// Moving tiles between tensors and the workgroup.
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/placement.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {

Placement::Placement(const lang::TensorLayout& layout, const lang::MemoryRef& memory, const Tuple& corner, Sides sides)
    : items(InOut<>(memory).clipped()), start_(layout.offset()) {
  const std::size_t rank = corner.size();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Value<Index> first = corner[axis];
    const Value<Index> length = layout.shape(axis);
    const Value<UIndex> stride = cast<UIndex>(layout.stride(axis));
    start_ = start_ + cast<UIndex>(first) * stride;
    if (axis + 2 < rank) {
      is_in_batch_ = is_in_batch_ && lang::is_within({first}, {length});
      continue;
    }
    // Clamped to the tile, so that the tests of each item are 32 bits wide.
    const unsigned side = axis + 1 == rank ? sides.columns : sides.rows;
    const auto clamped = [&](const Value<Index>& edge) { return cast<std::uint32_t>(minimum(maximum(edge, 0), side)); };
    Span& span = axis + 1 == rank ? columns_ : rows_;
    span = {clamped(-first), clamped(length - first), stride};
  }
}

Placement::Placement(const lang::MemoryRef& memory, const Tuple& numbers)
    : items(InOut<>(memory).clipped()),
      start_(numbers[0]),
      rows_{numbers[1], numbers[2], numbers[3]},
      columns_{numbers[4], numbers[5], numbers[6]} {}

Tuple Placement::numbers() const {
  return {start_,       rows_.begin,    treadle::select(is_in_batch_, rows_.end, 0), rows_.stride, columns_.begin,
          columns_.end, columns_.stride};
}

Tuple Placement::numbers_of_nothing() {
  const Value<UIndex> zero = 0;
  return {zero, Word(0), Word(0), zero, Word(0), Word(0), Value<UIndex>(1)};
}

Value<bool> Placement::has_runs(unsigned run) const {
  return columns_.stride == 1 && (start_ | rows_.stride) % run == 0 && (columns_.begin | columns_.end) % run == 0;
}

Placement Placement::rounded_to_runs(unsigned run) const {
  Placement rounded = *this;
  rounded.start_ = start_ / run * run;
  rounded.rows_.stride = rows_.stride / run * run;
  return rounded;
}

void require_readable(const Window& window) {
  if (!window.is_readable) ir::reject(window.where, "a window of a TensorOut cannot be loaded");
}

Window::Window(lang::TensorLayout layout, const lang::MemoryRef& memory, const lang::Place& corner, Sides sides)
    : layout(std::move(layout)), memory(memory), sides(sides), where(corner.where) {
  const std::size_t rank = this->layout.rank();
  if (rank == 0 || corner.coordinates.size() != rank) {
    ir::reject(where, concat("a window's corner has a coordinate for each axis of a tensor that has at least one, not ",
                             corner.coordinates.size(), " for ", rank));
  }
  if (rank == 1 && sides.rows != 1)
    ir::reject(where, concat("a tensor with one axis is a row, so it has no window of ", text_of(sides)));
  for (const Operand& coordinate : corner.coordinates) {
    if (!is_integer(coordinate.type()))
      ir::reject(where, concat("a window's corner is ", name_of(coordinate.type()), ", not an integer"));
    this->corner.push_back(cast<Index>(coordinate));
    // This branch is never taken and is optimised away, but the proof of uniformity refuses it if threads may disagree.
    const Value<>& own = this->corner.back();
    if_({lang::binary(ir::Op::NotEqual, own, own, where), where}, [&] { shared_barrier(where); });
  }
}

Tile load(const Window& window, const Operand& outside) {
  require_readable(window);
  const Placement from(window);
  const bool loads_zero = outside.is_literal && outside.literal.bits == 0;
  const auto item_at = [&](const Word& row, const Word& column) {
    const Value<> item = from.items[{from.checked_position(row, column), window.where}];
    return loads_zero ? item : treadle::select(from.holds(row, column), item, outside.as(item.type()));
  };
  return {window.sides, Distribution(window.sides, window.where).each_item(item_at), window.where};
}

void store(const Window& window, const Tile& tile) {
  if (!window.is_writable) ir::reject(window.where, "a window of a TensorIn cannot be stored to");
  // Threads that hold copies of an item may still be loading it from the same place.
  barrier(window.where);
  const Placement to(window);
  Distribution(window.sides, window.where)
      .for_each_once(tile.broadcast_to(window.sides, window.where).items(),
                     [&](const Word& row, const Word& column, const Value<>& item) {
                       to.items.store({to.checked_position(row, column), window.where}, {item, window.where});
                     });
}

}  // namespace treadle::tiles
