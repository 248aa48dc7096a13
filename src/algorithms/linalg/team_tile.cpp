#include "algorithms/linalg/team_tile.hpp"

#include "base/lists.hpp"
#include "treadle/lang/async_copy.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::linalg {

bool multiplies_in_teams(const DeviceProperties& device, DType type) {
  // The interpreter runs the kernels that CUDA would.
  return (device.target.has_tensor_cores || device.target.is_interpreted()) && is_float(type) && size_of(type) == 2;
}

void copy_run_or_zeros(const Out<>& to, const Word& target, const Buffer<>& from, const Position& source,
                       const std::optional<Value<bool>>& exists) {
  const In<> items = from.view();
  exists ? copy_async(to, target, items.clipped(), select(*exists, source, items.size<UIndex>() + 8))
         : copy_async(to, target, items.unchecked(), source);
}

TeamTile::TeamTile(DType type, unsigned rows, unsigned columns, unsigned stages)
    : rows_(rows), columns_(columns), items_(Shared<>(type, 1ULL * stages * rows * columns).unchecked()) {}

// The runs of each row are shuffled, so that the eight rows that one load reads lie in different banks. Padding the
// rows would do that too, and make the copies far slower. The shuffle repeats every eight rows.
Word TeamTile::place(const Word& stage, const Word& row, const Word& column) const {
  const unsigned runs = std::min(columns_ / 8, 8U);
  return (stage * rows_ + row) * columns_ + (column ^ (row / (8 / runs) % runs * 8));
}

void TeamTile::fill(unsigned threads, const Word& stage, const Copy& copy) const {
  const unsigned runs_a_row = columns_ / 8;
  const Word row = local_index() / runs_a_row;
  const Word column = local_index() % runs_a_row * 8;
  for (unsigned done = 0; done < rows_; done += threads / runs_a_row)
    copy(row + done, column, place(stage, row + done % 8, column) + done / 8 * 8 * columns_);
}

Matrix TeamTile::load(const Word& stage, const Word& row, const Word& column, Layout layout) const {
  return Matrix::load(items_, layout, [&](const Word& own_row, const Word& offset) {
    return place(stage, own_row, offset + column) + row * columns_;
  });
}

TeamSums::TeamSums(unsigned down, unsigned across)
    : across_(across),
      sums_(make_list(1ULL * down * across, [](unsigned) { return MatrixVar(Matrix::fill(DType::F32, 0)); })) {}

void TeamSums::add_products(const std::function<Matrix(unsigned)>& left, const std::function<Matrix(unsigned)>& right) {
  const std::vector<Matrix> factors = make_list(across_, right);
  for (unsigned row = 0; row < sums_.size() / across_; ++row) {
    const Matrix factor = left(row);
    for (unsigned k = 0; k < across_; ++k) at(row, k).set(multiply_add(factor, factors[k], at(row, k).get()));
  }
}

}  // namespace treadle::linalg
