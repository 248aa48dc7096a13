// A panel of LU that its workgroup holds in registers. Rows stay with their threads and exchange only their numbers.
// Each turn rotates the columns by one, so that one loop body serves them all.
#include <bit>

#include "algorithms/linalg/arguments.hpp"
#include "algorithms/linalg/panel.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

class HeldPanel {
 public:
  HeldPanel(const MatrixArgument& a, const Position& first, const WorkgroupShape& threads, const HeldShape& shape)
      : a_(a),
        start_(a.start(workgroup_index<UIndex>())),
        first_(cast<std::uint32_t>(first)),
        height_(cast<std::uint32_t>(a.rows())),
        threads_(threads),
        width_(shape.width),
        pivot_row_(types_of(a.zero()), width_),
        numbers_(make_list(shape.rows, [&](unsigned k) -> Value<> { return home_of(k); })) {}

  void factor(const Word& columns, const Pivoting& pivoting) {
    load(columns);
    for_({0, columns, 1, Unroll::Never}, [&](const Word& turn) {
      const Word chosen = chosen_row(first_ + turn);
      if_(local_index() == 0, [&] {
        pivoting.pivots.store(workgroup_index<UIndex>() * minimum(a_.rows(), a_.columns()) + first_ + turn, chosen);
      });
      share_pivot_row(turn, chosen);
      eliminate(first_ + turn, chosen);
    });
    store(columns);
    reorder(pivoting.order.view().unchecked());
  }

 private:
  Word home_of(unsigned k) const { return first_ + k * threads_.threads + local_index(); }
  Position at(const Word& row, const Word& column) const {
    return start_ + a_.step(cast<UIndex>(row), cast<UIndex>(first_ + column));
  }
  Item item(unsigned k, unsigned column) const {
    return sublist(rows_[k].get(), std::size_t{column} * a_.parts(), a_.parts());
  }

  /// Rows and columns past the ends repeat the last.
  void load(const Word& columns) {
    rows_ = make_list(numbers_.get().size(), [&](unsigned k) {
      Tuple row;
      for (unsigned column = 0; column < width_; ++column)
        row = joined(std::move(row), a_.load(at(minimum(home_of(k), height_ - 1), minimum(columns - 1, column))));
      return TupleVar(row);
    });
  }

  Word chosen_row(const Word& diagonal) const {
    const Tuple none = no_pivot(a_.items().type());
    const Tuple numbers = numbers_.get();
    Tuple best = none;
    for (unsigned k = 0; k < rows_.size(); ++k) {
      const Value<bool> is_open = numbers[k] >= diagonal && numbers[k] < height_;
      best = better_pivot(best, select(is_open, pivot_candidate(item(k, 0), numbers[k]), none));
    }
    return maximum(scan_subgroups(threads_, subgroup_reduce(best, better_pivot), none, better_pivot).total[1],
                   diagonal);
  }

  /// Columns that are finished count as 0.
  void share_pivot_row(const Word& turn, const Word& chosen) const {
    for (unsigned k = 0; k < rows_.size(); ++k) {
      if_(numbers_.get()[k] == chosen, [&] {
        for (unsigned column = 0; column < width_; ++column)
          pivot_row_.store(column, select(turn + column < width_, item(k, column), a_.zero()));
      });
    }
    shared_barrier();
  }

  void eliminate(const Word& diagonal, const Word& chosen) {
    const std::vector<Item> upper = make_list(width_, [&](unsigned column) { return pivot_row_[column]; });
    // Below a pivot of 0 all items are 0, and stay so.
    Item pivot = upper[0];
    pivot[0] = select(magnitude(pivot) == 0, 1, pivot[0]);
    numbers_.set(map_list(numbers_.get(), [&](const Value<>& number) -> Value<> {
      return select(number == chosen, diagonal, select(number == diagonal, chosen, number));
    }));
    for (unsigned k = 0; k < rows_.size(); ++k) {
      const Value<bool> is_below = numbers_.get()[k] > diagonal;
      const Item lower = select(is_below, quotient(item(k, 0), pivot), item(k, 0));
      const Item factor = select(is_below, negated(lower), a_.zero());
      Tuple row;
      for (unsigned column = 1; column < width_; ++column)
        row = joined(std::move(row), plus_product(item(k, column), factor, upper[column]));
      rows_[k].set(joined(std::move(row), lower));
    }
  }

  void store(const Word& columns) const {
    barrier();
    for (unsigned k = 0; k < rows_.size(); ++k) {
      for (unsigned place = 0; place < width_; ++place) {
        const Word column = (columns + place) % width_;
        if_(home_of(k) < height_ && column < columns, [&] { a_.store(at(numbers_.get()[k], column), item(k, place)); });
      }
    }
  }

  void reorder(const InOut<>& order) const {
    const Position start = workgroup_index<UIndex>() * a_.rows();
    const auto moved =
        make_list(rows_.size(), [&](unsigned k) { return order[start + minimum(home_of(k), height_ - 1)]; });
    barrier();
    for (unsigned k = 0; k < rows_.size(); ++k)
      if_(numbers_.get()[k] != home_of(k), [&] { order.store(start + numbers_.get()[k], moved[k]); });
  }

  const MatrixArgument& a_;
  Position start_;
  Word first_;
  Word height_;
  WorkgroupShape threads_;
  unsigned width_;
  SharedTuples pivot_row_;
  TupleVar numbers_;  ///< The row that each of the thread's rows has become.
  std::vector<TupleVar> rows_;
};

}  // namespace

std::optional<HeldShape> held_shape(const DeviceProperties& device, const Matrices& a, std::uint64_t first) {
  constexpr std::uint64_t bytes_a_thread = 256;
  const unsigned threads =
      primitives::workgroup_threads(device, std::min(a.rows > 512 ? 512U : 256U, device.target.max_workgroup_size));
  if (threads == 1 || a.rows <= 64) return std::nullopt;
  const std::uint64_t rows = std::bit_ceil(ceil_div(a.rows - first, threads));
  const std::uint64_t width = bytes_a_thread / (rows * a.parts() * size_of(a.items.type()));
  if (width < widest_panel / 2) return std::nullopt;
  return HeldShape{threads, static_cast<unsigned>(rows), std::min(static_cast<unsigned>(width), widest_panel)};
}

void factor_held_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                       const Pivoting& pivoting, const HeldShape& shape) {
  const WorkgroupShape threads(shape.threads, stream.device().properties().target.subgroup_size);
  const MatrixArgument matrices(a);
  const Param begin = Param::uindex(first);
  const Param columns(static_cast<std::uint32_t>(width));
  KernelCall("lu_held_panel")
      .with(matrices, pivoting.order, pivoting.pivots, begin, columns, shape.threads, shape.rows, shape.width)
      .launch(stream, a.count(), {shape.threads, 1},
              [&] { HeldPanel(matrices, begin.get(), threads, shape).factor(columns.get(), pivoting); });
}

}  // namespace treadle::linalg
