// Moving tiles between tensors and the workgroup.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/staged.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/async_copy.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {
namespace {

constexpr unsigned most_stages = 8;

/// A window's place in its buffer, with all that its items share worked out once.
class Placement {
 public:
  explicit Placement(const Window& window) : items(InOut<>(window.memory).clipped()), rank_(window.corner.size()) {
    start_ = window.layout.offset();
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      const Value<Index> corner = window.corner[axis];
      const Value<Index> length = window.layout.shape(axis);
      const Value<UIndex> stride = cast<UIndex>(window.layout.stride(axis));
      start_ = start_ + cast<UIndex>(corner) * stride;
      if (axis + 2 < rank_) {
        is_in_batch_ = is_in_batch_ && lang::is_within({corner}, {length});
        continue;
      }
      // Clamped to the tile, so that the tests of each item are 32 bits wide.
      const unsigned side = axis + 1 == rank_ ? window.sides.columns : window.sides.rows;
      const auto clamped = [&](const Value<Index>& edge) {
        return cast<std::uint32_t>(minimum(maximum(edge, 0), side));
      };
      Span& span = axis + 1 == rank_ ? columns_ : rows_;
      span = {clamped(-corner), clamped(length - corner), stride};
    }
  }

  Value<bool> holds(const Word& row, const Word& column) const {
    return is_in_batch_ && rows_.holds(row) && columns_.holds(column);
  }
  Value<UIndex> position(const Word& row, const Word& column) const {
    return start_ + row * rows_.stride + column * columns_.stride;
  }
  /// The same, or one that is out of range if the tensor does not hold the item.
  Value<UIndex> checked_position(const Word& row, const Word& column) const {
    return treadle::select(holds(row, column), position(row, column), items.size<UIndex>());
  }
  Value<bool> has_consecutive_columns() const { return columns_.stride == 1; }

  InOut<> items;

 private:
  /// The tile's rows or columns that are within the tensor.
  struct Span {
    Word begin = 0;
    Word end = 1;
    Value<UIndex> stride = 0;

    Value<bool> holds(const Word& coordinate) const { return coordinate >= begin && coordinate < end; }
  };

  std::size_t rank_;
  Value<UIndex> start_;
  Value<bool> is_in_batch_ = true;
  Span rows_;
  Span columns_;
};

void require_readable(const Window& window) {
  if (!window.is_readable) ir::reject(window.where, "a window of a TensorOut cannot be loaded");
}

/// Neighbouring threads take neighbouring runs of 16 bytes. Only a run that is whole, consecutive and aligned can be
/// copied asynchronously, and the others go item by item.
void start_copying(const Window& window, const Staged& target, std::uint32_t threads) {
  const Placement from(window);
  const unsigned full_run = 16 / size_of(from.items.type());
  const unsigned run = std::min(full_run, window.sides.columns);
  const unsigned runs_a_row = window.sides.columns / run;
  const unsigned runs = window.sides.rows * runs_a_row;
  for (unsigned done = 0; done < runs; done += threads) {
    const Word row = (local_index() + done) / runs_a_row;
    const Word column = (local_index() + done) % runs_a_row * run;
    const auto item_by_item = [&] {
      for_({0, run, 1, Unroll::Never}, [&](const Word& k) {
        target.items.store(target.place(row, column) + k, from.items[from.checked_position(row, column + k)]);
      });
    };
    if_(local_index() + done < runs, [&] {
      if (run != full_run) return item_by_item();
      const Value<UIndex> first = from.position(row, column);
      const Value<bool> is_whole = from.holds(row, column) && from.holds(row, column + (run - 1));
      if_(is_whole && from.has_consecutive_columns() && first % run == 0, [&] {
        copy_async(target.items, {target.place(row, column), window.where}, from.items, first);
      }).else_(item_by_item);
    });
  }
}

}  // namespace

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

Pipeline::Pipeline(const Operand& steps, Windows windows, unsigned stages)
    : steps_(cast<Index>(steps)), windows_(std::move(windows)), stages_(stages), taken_({Word(0)}) {
  if (stages < 2 || stages > most_stages)
    ir::reject(steps.where, concat("a pipeline has 2 to ", most_stages, " stages, not ", stages));
  for (const Window& window : windows_(0)) {
    require_readable(window);
    rings_.push_back(std::make_shared<const Staged>(window.memory.type, window.sides, stages, steps.where));
  }
  // An outer loop's last iteration may have left copies in flight, and other threads reading.
  wait_for_copies(0, steps.where);
  shared_barrier(steps.where);
  for (unsigned step = 0; step + 1 < stages; ++step) fetch(step);
}

void Pipeline::fetch(const Value<Index>& step) const {
  if_(step < steps_, [&] {
    const std::vector<Window> windows = windows_(step);
    for (std::size_t k = 0; k < windows.size(); ++k) {
      const Window& window = windows[k];
      if (windows.size() != rings_.size() || window.sides != rings_[k]->sides() ||
          window.memory.type != rings_[k]->items.type()) {
        ir::reject(window.where, "a pipeline's windows must have the same sides and types in each iteration");
      }
      const Staged target = rings_[k]->at_stage(cast<std::uint32_t>(step) % stages_);
      start_copying(window, target, Distribution(window.sides, window.where).threads);
    }
  });
  commit_copies();
}

std::vector<Tile> Pipeline::take(const Operand& step) const {
  // The pipeline's own count chooses the memory, so that a wrong step cannot reach outside it.
  const Word present = taken_.get(step.where)[0];
  taken_.set({present + 1}, step.where);
  check({cast<Index>(step) == present && present < steps_, step.where},
        "a pipeline's steps are taken in order from 0, each once, and with none skipped");
  wait_for_copies(stages_ - 2, step.where);
  // Past it, this iteration's tiles have arrived, and every thread is done with the stage that the next copies fill.
  shared_barrier(step.where);
  fetch(present + (stages_ - 1));
  *last_take_ = Trace::position_of(present);
  return map_list(rings_, [&](const auto& ring) {
    const auto stage = std::make_shared<Staged>(ring->at_stage(present % stages_));
    stage->last_take = last_take_;
    stage->own_take = *last_take_;
    return Tile(stage);
  });
}

}  // namespace treadle::tiles
