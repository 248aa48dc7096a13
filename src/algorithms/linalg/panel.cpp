// Crout's order: a column is brought up to date only when its turn comes, so each item is stored twice.
#include "algorithms/linalg/panel.hpp"

#include <cmath>

#include "algorithms/linalg/arguments.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

class Panel {
 public:
  Panel(const MatrixArgument& a, const Position& first, const Position& end, const WorkgroupShape& shape,
        unsigned width)
      : a_(a),
        start_(a.start(workgroup_index<UIndex>())),
        first_(first),
        end_(end),
        shape_(shape),
        width_(width),
        none_(no_pivot(a.items().type())),
        best_(none_),
        upper_(types_of(a.zero()), 1ULL * width * width) {}

  void factor_lu(const Pivoting& pivoting) {
    const SharedTuples pivot_row(types_of(a_.zero()), width_);
    for_rows(first_, [&](const Position& row) { consider(row, a_.load(at(row, first_))); });
    barrier();
    for_(first_, end_, [&](const Position& turn) {
      const Position chosen = maximum(cast<UIndex>(chosen_row()), turn);
      for_columns(first_, end_, [&](const Position& column) {
        const Item pivot = a_.load(at(chosen, column));
        a_.store(at(chosen, column), a_.load(at(turn, column)));
        a_.store(at(turn, column), pivot);
        pivot_row.store(column - first_, pivot);
      });
      if_(local_index() == shape_.threads - 1, [&] { record(pivoting, turn, chosen); });
      barrier();
      for_columns(turn + 1, end_, [&](const Position& column) {
        TupleVar item(pivot_row[column - first_]);
        for_(first_, turn, [&](const Position& k) {
          item.set(plus_product(item.get(), negated(pivot_row[k - first_]), upper_[in_upper(k, column)]));
        });
        upper_.store(in_upper(turn, column), item.get());
        a_.store(at(turn, column), item.get());
      });
      shared_barrier();
      // Below a pivot of 0 all items are 0, and stay so.
      Item pivot = pivot_row[turn - first_];
      pivot[0] = select(magnitude(pivot) == 0, 1, pivot[0]);
      best_.set(none_);
      advance(turn, pivot);
    });
  }

  void factor_cholesky() {
    for_(first_, end_, [&](const Position& column) {
      const Value<> square = a_.load(at(column, column))[0];
      Item diagonal = a_.zero();
      diagonal[0] = select(square > 0, sqrt(square), 0);
      const Position next = minimum(column + 1, end_ - 1);
      for_columns(first_, column + 1, [&](const Position& k) {
        const Item item = conjugate_item(a_.load(at(next, k)));
        upper_.store(in_upper(k, next), select(k == column, quotient(item, {diagonal[0]}), item));
      });
      barrier();
      if_(local_index() == 0, [&] { a_.store(at(column, column), diagonal); });
      advance(column, {diagonal[0]});
    });
  }

 private:
  using Visit = std::function<void(const Value<>&)>;

  Position at(const Position& row, const Position& column) const { return start_ + a_.step(row, column); }
  Position in_upper(const Position& row, const Position& column) const {
    return (row - first_) * width_ + (column - first_);
  }

  void for_columns(const Position& first, const Position& end, const Visit& body) const {
    for_({first + local_index(), end, shape_.threads}, body);
  }
  void for_rows(const Position& first, const Visit& body) const { for_columns(first, a_.rows(), body); }

  void consider(const Position& row, const Item& item) {
    best_.set(better_pivot(best_.get(), pivot_candidate(item, cast<std::uint32_t>(row))));
  }

  Value<> chosen_row() const {
    return scan_subgroups(shape_, subgroup_reduce(best_.get(), better_pivot), none_, better_pivot).total[1];
  }

  void record(const Pivoting& pivoting, const Position& row, const Position& chosen) const {
    const InOut<> order = pivoting.order.view().unchecked();
    const Position start = workgroup_index<UIndex>() * a_.rows();
    const Value<> moved = order[start + chosen];
    order.store(start + chosen, order[start + row]);
    order.store(start + row, moved);
    pivoting.pivots.store(workgroup_index<UIndex>() * minimum(a_.rows(), a_.columns()) + row,
                          cast<std::uint32_t>(chosen));
  }

  /// Scales the column below the diagonal, brings the next one up to date, and seeks its pivot.
  void advance(const Position& column, const Item& pivot) {
    const auto scale = [&](const Position& row) {
      a_.store(at(row, column), quotient(a_.load(at(row, column)), pivot));
    };
    if_(column + 1 == end_, [&] { for_rows(column + 1, scale); }).else_([&] {
      if (shape_.threads == 1) {
        for_rows(column + 1, scale);
        return update_by_columns(column);
      }
      // A tall panel is bound by its loads, so there it pays to have a loop for every few counts of them.
      const unsigned step = shape_.threads > 256 ? 4 : width_;
      for (unsigned loads = step; loads <= width_; loads += step)
        if_((column - first_) / step == loads / step - 1, [&] { scale_and_update_by_rows(column, pivot, loads - 1); });
    });
    barrier();
  }

  void update_by_columns(const Position& column) {
    const Position next = column + 1;
    for_(first_, next, [&](const Position& k) {
      const Item factor = negated(upper_[in_upper(k, next)]);
      for_rows(next, [&](const Position& row) {
        a_.store(at(row, next), plus_product(a_.load(at(row, next)), a_.load(at(row, k)), factor));
      });
    });
    for_rows(next, [&](const Position& row) { consider(row, a_.load(at(row, next))); });
  }

  /// At most `earlier` of the panel's columns come before this one.
  void scale_and_update_by_rows(const Position& column, const Item& pivot, unsigned earlier) {
    const Position next = column + 1;
    const auto held = make_list(earlier + 1, [&](unsigned k) -> Position { return minimum(first_ + k, column); });
    const auto factors = make_list(earlier + 1, [&](unsigned k) {
      return select(k == earlier ? Value<bool>(true) : first_ + k < column, negated(upper_[in_upper(held[k], next)]),
                    a_.zero());
    });
    for_rows(next, [&](const Position& row) {
      // All loads come before any store, so that they wait together.
      auto items = map_list(held, [&](const Position& k) { return a_.load(at(row, k)); });
      Item item = a_.load(at(row, next));
      items.back() = quotient(items.back(), pivot);
      for (unsigned k = 0; k <= earlier; ++k) item = plus_product(item, items[k], factors[k]);
      a_.store(at(row, column), items.back());
      a_.store(at(row, next), item);
      consider(row, item);
    });
  }

  const MatrixArgument& a_;
  Position start_;
  Position first_;
  Position end_;
  WorkgroupShape shape_;
  unsigned width_;
  Tuple none_;
  TupleVar best_;
  SharedTuples upper_;  ///< The panel's rows of U, or of the conjugate transpose of L.
};

unsigned panel_threads(const DeviceProperties& device, const Matrices& a) {
  const bool is_tall = a.rows > 512 && size_of(a.items.type()) * a.parts() <= 8;
  const unsigned most = std::min(is_tall ? 1024U : 256U, device.target.max_workgroup_size);
  return primitives::workgroup_threads(device, a.rows <= 64 ? 32 : most);
}

void factor_in_memory(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                      const std::optional<Pivoting>& pivoting) {
  const DeviceProperties& device = stream.device().properties();
  const WorkgroupShape shape(panel_threads(device, a), device.target.subgroup_size);
  const unsigned capacity = a.columns <= 4 ? 4 : widest_panel;
  const MatrixArgument matrices(a);
  const Param begin = Param::uindex(first);
  const Param end = Param::uindex(first + width);
  KernelCall call(pivoting ? "lu_panel" : "cholesky_panel");
  if (pivoting) call.with(pivoting->order, pivoting->pivots);
  call.with(matrices, begin, end, shape.threads, capacity).launch(stream, a.count(), {shape.threads, 1}, [&] {
    Panel panel(matrices, begin.get(), end.get(), shape, capacity);
    pivoting ? panel.factor_lu(*pivoting) : panel.factor_cholesky();
  });
}

}  // namespace

Tuple pivot_candidate(const Item& item, const Word& row) {
  const Value<> size = magnitude(item);
  return {select(isnan(size), cast(INFINITY, size.type()), size), row};
}

Tuple better_pivot(const Tuple& a, const Tuple& b) {
  return select(b[0] > a[0] || (b[0] == a[0] && b[1] < a[1]), b, a);
}

Tuple no_pivot(DType type) { return {cast(-1, type), cast<std::uint32_t>(0)}; }

unsigned panel_width(const DeviceProperties& device, const Matrices& a, std::uint64_t first, bool pivots) {
  const std::optional<HeldShape> held = held_shape(device, a, first);
  return pivots && held ? held->width : widest_panel;
}

void factor_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                  const std::optional<Pivoting>& pivoting) {
  const std::optional<HeldShape> held = held_shape(stream.device().properties(), a, first);
  if (pivoting && held) {
    factor_held_panel(stream, a, first, width, *pivoting, *held);
  } else {
    factor_in_memory(stream, a, first, width, pivoting);
  }
  if (pivoting && width != a.columns) exchange_rows(stream, a, first, width, pivoting->pivots);
}

}  // namespace treadle::linalg
