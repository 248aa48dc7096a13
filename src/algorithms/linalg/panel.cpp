#include "algorithms/linalg/panel.hpp"

#include "algorithms/linalg/arguments.hpp"
#include "base/lists.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

/// The larger magnitude with its row, and of equal ones the earlier.
Tuple better_pivot(const Tuple& a, const Tuple& b) {
  return select(b[0] > a[0] || (b[0] == a[0] && b[1] < a[1]), b, a);
}

Position first_pivot(const MatrixArgument& a, const Position& matrix) {
  return matrix * minimum(a.rows(), a.columns());
}

class Panel {
 public:
  Panel(const MatrixArgument& a, const Position& first, const Position& end, const WorkgroupShape& shape,
        unsigned width)
      : a_(a),
        start_(a.start(workgroup_index())),
        first_(first),
        end_(end),
        shape_(shape),
        width_(width),
        none_({cast(-1, a.items().type()), cast<std::uint32_t>(0)}),
        best_(none_),
        pivot_row_(types_of(a.zero()), width) {}

  void factor_lu(const Pivoting& pivoting) {
    for_rows(first_, [&](const Position& row) { consider(row, a_.load(at(row, first_))); });
    for_(first_, end_, [&](const Position& column) {
      const Position chosen = maximum(cast<Index>(chosen_row()), column);
      for_columns(first_, [&](const Position& other) {
        const Item pivot = a_.load(at(chosen, other));
        a_.store(at(chosen, other), a_.load(at(column, other)));
        a_.store(at(column, other), pivot);
        pivot_row_.store(other - first_, pivot);
      });
      if_(local_index() == shape_.threads - 1, [&] { record(pivoting, column, chosen); });
      barrier();
      // Below a pivot of 0 all items are 0, and stay so.
      Item pivot = pivot_row_[column - first_];
      pivot[0] = select(magnitude(pivot) == 0, 1, pivot[0]);
      best_.set(none_);
      eliminate(column, pivot);
    });
  }

  void factor_cholesky() {
    for_(first_, end_, [&](const Position& column) {
      const Value<> square = a_.load(at(column, column))[0];
      const Value<> root = select(square > 0, sqrt(square), 0);
      for_columns(column + 1, [&](const Position& other) {
        pivot_row_.store(other - first_, quotient(conjugate_item(a_.load(at(other, column))), {root}));
      });
      barrier();
      Item diagonal = a_.zero();
      diagonal[0] = root;
      if_(local_index() == 0, [&] { a_.store(at(column, column), diagonal); });
      eliminate(column, {root});
    });
  }

 private:
  Position at(const Position& row, const Position& column) const { return start_ + a_.step(row, column); }

  void for_rows(const Position& first, const std::function<void(const Value<>&)>& body) const {
    for_({first + local_index(), a_.rows(), shape_.threads}, body);
  }
  void for_columns(const Position& first, const std::function<void(const Value<>&)>& body) const {
    for_({first + local_index(), end_, shape_.threads}, body);
  }

  void consider(const Position& row, const Item& item) {
    best_.set(better_pivot(best_.get(), {magnitude(item), cast<std::uint32_t>(row)}));
  }

  Value<> chosen_row() const {
    return scan_subgroups(shape_, subgroup_reduce(best_.get(), better_pivot), none_, better_pivot).total[1];
  }

  void record(const Pivoting& pivoting, const Position& row, const Position& chosen) const {
    const InOut<> order = pivoting.order.view().unchecked();
    const Position start = workgroup_index() * a_.rows();
    const Value<> moved = order[start + chosen];
    order.store(start + chosen, order[start + row]);
    order.store(start + row, moved);
    pivoting.pivots.store(first_pivot(a_, workgroup_index()) + row, cast<std::uint32_t>(chosen));
  }

  /// Scales the column below the diagonal and takes it out of the later ones. The next pivot is sought on the way.
  void eliminate(const Position& column, const Item& pivot) {
    const auto exists = [&](unsigned k) { return column + (k + 1) < end_; };
    const auto later = [&](unsigned k) { return minimum(column + (k + 1), end_ - 1); };
    for_rows(column + 1, [&](const Position& row) {
      // All loads come before any store, so that they wait together.
      const Item own = a_.load(at(row, column));
      const auto items = make_list(width_ - 1, [&](unsigned k) { return a_.load(at(row, later(k))); });
      const Item factor = quotient(own, pivot);
      a_.store(at(row, column), factor);
      for (unsigned k = 0; k < items.size(); ++k) {
        if_(exists(k), [&] {
          const Item item = plus_product(items[k], negated(factor), pivot_row_[column - first_ + (k + 1)]);
          a_.store(at(row, later(k)), item);
          if (k == 0) consider(row, item);
        });
      }
    });
    barrier();
  }

  const MatrixArgument& a_;
  Position start_;
  Position first_;
  Position end_;
  WorkgroupShape shape_;
  unsigned width_;
  Tuple none_;
  TupleVar best_;
  SharedTuples pivot_row_;
};

/// A thread repeats a panel's exchanges in one of the other columns.
void exchange_rows(const MatrixArgument& a, const Buffer<>& pivots, const Position& first, const Position& end) {
  const Position matrix = global_index() / a.columns();
  const Position column = global_index() % a.columns();
  if_(global_index() < extent() && (column < first || column >= end), [&] {
    const Position start = a.start(matrix) + a.step(0, column);
    for_(first, end, [&](const Position& row) {
      const Position other = start + a.step(cast<Index>(pivots[first_pivot(a, matrix) + row]), 0);
      const Item moved = a.load(other);
      a.store(other, a.load(start + a.step(row, 0)));
      a.store(start + a.step(row, 0), moved);
    });
  });
}

unsigned panel_threads(const DeviceProperties& device, const Matrices& a) {
  if (device.kind == DeviceKind::Cpu) return 1;
  if (a.rows <= 64) return 32;
  const bool is_tall = a.rows > 512 && device.kind == DeviceKind::Gpu && size_of(a.items.type()) * a.parts() <= 8;
  return std::min(is_tall ? 1024U : 256U, device.target.max_workgroup_size);
}

}  // namespace

void factor_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                  const std::optional<Pivoting>& pivoting) {
  const DeviceProperties& device = stream.device().properties();
  const WorkgroupShape shape(panel_threads(device, a), device.target.subgroup_size);
  const unsigned capacity = a.columns <= 4 ? 4 : widest_panel;
  const MatrixArgument matrices(a);
  const Param begin = Param::index(first);
  const Param end = Param::index(first + width);
  KernelCall call(pivoting ? "lu_panel" : "cholesky_panel");
  if (pivoting) call.with(pivoting->order, pivoting->pivots);
  call.with(matrices, begin, end, shape.threads, capacity).launch(stream, a.count(), {shape.threads, 1}, [&] {
    Panel panel(matrices, begin.get(), end.get(), shape, capacity);
    pivoting ? panel.factor_lu(*pivoting) : panel.factor_cholesky();
  });
  if (!pivoting || width == a.columns) return;
  KernelCall("exchange_rows")
      .with(matrices, pivoting->pivots, begin, end)
      .launch(stream, a.count() * a.columns, {64},
              [&] { exchange_rows(matrices, pivoting->pivots, begin.get(), end.get()); });
}

}  // namespace treadle::linalg
