#include "algorithms/linalg/product_job.hpp"

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::linalg {

void Destination::add_to(KernelCall& call) const {
  writer_ ? call.with(placing(), *writer_, type_) : call.with(target_, use_);
}

void Destination::write(const Position& position, const std::vector<Item>& run) const {
  if (writer_) {
    writer_->over_run(make_list(run.size(), [&](unsigned k) {
      return joined({position + k, position + k, Value<bool>(false)}, cast_item(run[k], type_));
    }));
    return;
  }
  if (use_ == Use::Store) return target_.store_run(position, run);
  const std::vector<Item> former = target_.load_run(position, static_cast<unsigned>(run.size()));
  target_.store_run(position, make_list(run.size(), [&](unsigned k) { return item_sum(former[k], negated(run[k])); }));
}

Factor::Factor(const Matrices& lines)
    : matrices(lines), lines(lines), along_depth(std::abs(lines.column_stride) <= std::abs(lines.row_stride)) {}

unsigned Factor::run(unsigned wanted) const {
  return has_runs(along_depth ? matrices : matrices.transposed(), wanted) ? wanted : 1;
}

ProductJob::ProductJob(const Matrices& a, const Matrices& b, std::uint64_t piece_depth, Destination destination)
    : left(a), right(b.transposed()), piece_depth(Param::index(piece_depth)), destination(std::move(destination)) {}

std::uint64_t ProductJob::count(unsigned rows, unsigned columns) const {
  const Matrices& a = left.matrices;
  return a.count() * ceil_div(a.columns, piece_depth.number().bits) * ceil_div(a.rows, rows) *
         ceil_div(right.matrices.rows, columns);
}

ProductPart ProductJob::part(const Position& number, unsigned rows, unsigned columns) const {
  const Position across = ceil_div(right.lines.rows(), columns);
  const Position down = ceil_div(left.lines.rows(), rows);
  const Position pieces = ceil_div(left.lines.columns(), piece_depth.get());
  const Position result = number / across / down;
  const Position first = result % pieces * piece_depth.get();
  return {.row = number / across % down * rows,
          .column = number % across * columns,
          .depth = minimum(left.lines.columns() - first, piece_depth.get()),
          .left = left.lines.start(result / pieces) + left.lines.step(0, first),
          .right = right.lines.start(result / pieces) + right.lines.step(0, first),
          .target = destination.placing().start(result)};
}

void ProductJob::write(const ProductPart& part, const Position& row, const Position& column,
                       const std::vector<Item>& run) const {
  if_(part.row + row < left.lines.rows() && part.column + column < right.lines.rows(),
      [&] { destination.write(part.target + destination.placing().step(part.row + row, part.column + column), run); });
}

}  // namespace treadle::linalg
