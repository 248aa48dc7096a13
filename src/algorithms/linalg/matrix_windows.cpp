#include "algorithms/linalg/matrix_windows.hpp"

#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::linalg {

bool has_aligned_rows(const Matrices& matrices) {
  Matrices whole_runs = matrices;
  whole_runs.columns = 0;
  return has_runs(whole_runs, 16 / size_of(matrices.items.type()));
}

Matrices with_aligned_rows(Stream& stream, const Matrices& matrices, DType type) {
  const unsigned run = 16 / size_of(type);
  Matrices distinct = matrices;
  Matrices copy = {
      .items = {}, .rows = matrices.rows, .columns = round_up(matrices.columns, run), .batch = matrices.batch};
  copy.row_stride = static_cast<std::int64_t>(copy.columns);
  std::uint64_t items = copy.rows * copy.columns;
  for (std::size_t axis = copy.batch.size(); axis-- > 0;) {
    if (matrices.batch[axis].stride == 0) {
      distinct.batch[axis].side = 1;
    } else {
      copy.batch[axis].stride = static_cast<std::int64_t>(std::exchange(items, items * copy.batch[axis].side));
    }
  }
  copy.items = Buffer<>(stream.device(), type, items);

  const MatrixArgument from(distinct);
  // Neighbouring threads read neighbouring items.
  const bool rows_first = std::abs(matrices.row_stride) < std::abs(matrices.column_stride);
  KernelCall call("matmul_align");
  launch_items(stream, call.with(from, copy.items, rows_first), items / run, [&](const Position& number) {
    const Position across = ceil_div(from.columns(), run);
    const Position matrix = number / (across * from.rows());
    const Position row = (rows_first ? number : number / across) % from.rows();
    const Position first = (rows_first ? number / from.rows() : number) % across * run;
    const Position start = from.start(matrix);
    const Tuple values = make_list(run, [&](unsigned k) {
      const Position column = minimum(first + k, from.columns() - 1);
      return select(first + k == column, cast(from.items().view().unchecked()[start + from.step(row, column)], type),
                    0);
    });
    copy.items.view().unchecked().store_run((matrix * from.rows() + row) * across * run + first, Vector<>(values));
  });
  return copy;
}

MatrixWindows::MatrixWindows(const Matrices& matrices)
    : items_(matrices.items), offset_(Param::uindex(matrices.offset)) {
  std::uint64_t matrices_a_step = matrices.count();
  for (const auto& [side, stride] : matrices.batch) {
    matrices_a_step /= side;
    if (side == 1 || stride == 0) continue;
    axes_.insert(axes_.end(), {Param::uindex(side), Param(stride)});
    places_in_batch_.push_back(Param::uindex(matrices_a_step));
  }
  axes_.insert(axes_.end(),
               {Param::uindex(matrices.rows), Param(matrices.row_stride), Param::uindex(matrices.columns)});
}

Tuple MatrixWindows::place_of(const Position& matrix) const {
  return make_list(places_in_batch_.size(), [&](std::size_t axis) -> Value<> {
    return matrix / places_in_batch_[axis].get() % axes_[2 * axis].get();
  });
}

tiles::Window MatrixWindows::window(const Tuple& place, const Value<Index>& row, const Value<Index>& column,
                                    tiles::Sides sides, const std::optional<Position>& rows) const {
  Tuple layout = {offset_.get()};
  for (std::size_t k = 0; k < axes_.size(); ++k)
    layout.push_back(rows && k + 3 == axes_.size() ? Value<>(*rows) : axes_[k].get());
  layout.push_back(Value<Index>(1));
  return {lang::TensorLayout(layout), items_.view().memory(), joined(place, {row, column}), sides};
}

}  // namespace treadle::linalg
