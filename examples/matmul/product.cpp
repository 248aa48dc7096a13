#include "matmul/product.hpp"

namespace matmul {
namespace {

namespace td = treadle;
using Position = td::Value<td::Index>;
using Word = td::Value<std::uint32_t>;

/// A ring of slices of one factor in Shared memory.
class Slices {
 public:
  Slices(td::DType type, unsigned rows, unsigned columns, const Tiling& tiling)
      : rows_(rows),
        columns_(columns),
        threads_(tiling.threads()),
        items_(td::Shared<>(type, std::uint64_t{tiling.stages} * rows * columns).unchecked()) {}

  /// Starts copying the slice that begins at `first` in a matrix of this width.
  void fetch(const Word& stage, const td::In<>& matrix, const Position& first, const Position& width) const {
    const unsigned runs_a_row = columns_ / 8;
    const Word own_row = td::local_index() / runs_a_row;
    const Word column = td::local_index() % runs_a_row * 8;
    const Position own_first = first + width * own_row + column;
    for (unsigned done = 0; done < rows_; done += threads_ / runs_a_row) {
      td::copy_async(items_, place(stage, own_row, column) + done * columns_, matrix.unchecked(),
                     own_first + width * done);
    }
  }

  td::Matrix load(const Word& stage, const Word& row, const Word& column) const {
    return td::Matrix::load(items_, td::Layout::RowMajor, [&](const Word& line, const Word& offset) {
      return place(stage, line, offset + column) + row * columns_;
    });
  }

 private:
  // The runs of each row are shuffled, so that the eight rows that one load reads lie in different banks. Padding the
  // rows would do that too, and make the copies far slower.
  Word place(const Word& stage, const Word& row, const Word& column) const {
    const unsigned runs = std::min(columns_ / 8, 8U);
    return (stage * rows_ + row) * columns_ + (column ^ (row / (8 / runs) % runs * 8));
  }

  unsigned rows_;
  unsigned columns_;
  unsigned threads_;
  td::InOut<> items_;
};

void multiply_tile(const Tiling& tiling, const td::In<>& a, const td::In<>& b, const td::Out<>& c,
                   const Position& columns, const Position& depth) {
  constexpr unsigned side = td::matrix_side;
  const Position first_row = td::workgroup_coordinates().y * tiling.rows;
  const Position first_column = td::workgroup_coordinates().x * tiling.columns;
  const unsigned teams_across = tiling.columns / tiling.team_columns;
  const Word team_row = td::team_index() / teams_across * tiling.team_rows;
  const Word team_column = td::team_index() % teams_across * tiling.team_columns;
  const unsigned across = tiling.team_columns / side;

  const Slices left(a.type(), tiling.rows, tiling.depth, tiling);
  const Slices right(b.type(), tiling.depth, tiling.columns, tiling);
  const Word steps = td::cast<std::uint32_t>(depth / tiling.depth);
  const auto fetch = [&](const Word& step) {
    td::if_(step < steps, [&] {
      const Position done = step * tiling.depth;
      left.fetch(step % tiling.stages, a, first_row * depth + done, depth);
      right.fetch(step % tiling.stages, b, done * columns + first_column, columns);
    });
    td::commit_copies();
  };

  std::vector<td::MatrixVar> sums;
  sums.reserve(std::size_t{tiling.team_rows} / side * across);
  while (sums.size() < sums.capacity()) sums.emplace_back(td::Matrix::fill(td::DType::F32, 0));
  for (unsigned step = 0; step + 1 < tiling.stages; ++step) fetch(step);
  td::for_(0, steps, [&](const Word& step) {
    td::wait_for_copies(tiling.stages - 2);
    // Past it, this step's slices have arrived and every team is done with the last step's.
    td::shared_barrier();
    for (unsigned inner = 0; inner < tiling.depth; inner += side) {
      std::vector<td::Matrix> factors;
      factors.reserve(across);
      for (unsigned k = 0; k < across; ++k)
        factors.push_back(right.load(step % tiling.stages, inner, team_column + k * side));
      for (unsigned row = 0; row < tiling.team_rows / side; ++row) {
        const td::Matrix factor = left.load(step % tiling.stages, team_row + row * side, inner);
        for (unsigned k = 0; k < across; ++k) {
          td::MatrixVar& sum = sums[row * across + k];
          sum.set(td::multiply_add(factor, factors[k], sum.get()));
        }
      }
      // The tensor cores have work by now, and so run on while the copies start.
      if (inner == 0) fetch(step + (tiling.stages - 1));
    }
  });

  for (unsigned k = 0; k < sums.size(); ++k) {
    const Position row = first_row + team_row + k / across * side;
    const Position column = first_column + team_column + k % across * side;
    sums[k].get().cast(c.type()).store(c.unchecked(), {row * columns + column, columns});
  }
}

template <class T>
td::Kernel product_kernel(const Tiling& tiling) {
  return {"matmul",
          {.threads = tiling.threads(), .items = 1},
          [&](const td::In<T>& a, const td::In<T>& b, const td::Out<T>& c, const Position& columns,
              const Position& depth) { multiply_tile(tiling, a, b, c, columns, depth); }};
}

}  // namespace

Tiling Tiling::for_device(const td::Device& device) {
  const td::Target& target = device.properties().target;
  if (target.has_tensor_cores && target.shared_bytes >= 160 << 10) return {128, 128, 64, 64, 64, 3};
  return target.has_tensor_cores ? Tiling() : Tiling{32, 32, 16, 16, 32, 2};
}

Product::Product(td::DType type, const Tiling& tiling)
    : tiling_(tiling),
      kernel_(type == td::DType::BF16 ? product_kernel<td::BFloat16>(tiling) : product_kernel<td::Half>(tiling)) {}

void Product::run(td::Stream& stream, const td::Buffer<>& a, const td::Buffer<>& b, const td::Buffer<>& c,
                  std::uint64_t rows, std::uint64_t columns, std::uint64_t depth) const {
  if (rows % tiling_.rows != 0 || columns % tiling_.columns != 0 || depth % tiling_.depth != 0) {
    throw td::ArgumentError("matmul: a side is not a multiple of the tiling's");
  }
  if (a.size() != rows * depth || b.size() != depth * columns || c.size() != rows * columns) {
    throw td::ArgumentError("matmul: a buffer does not have its matrix's size");
  }
  stream.launch(kernel_, td::Grid{columns / tiling_.columns, rows / tiling_.rows}, a, b, c, columns, depth);
}

}  // namespace matmul
