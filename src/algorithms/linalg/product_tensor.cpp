#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "treadle/lang/async_copy.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::linalg {
namespace {

/// A workgroup is 2 by 2 teams on a square tile.
struct TeamTiling {
  static constexpr unsigned threads = 4 * team_size;
  static constexpr unsigned stages = 3;  ///< How many slices Shared memory holds. All but one are on their way.

  unsigned side;
  unsigned depth;  ///< Of a slice.
  bool is_ragged;  ///< Whether the last slice may be short.
};

/// A ring of slices of one factor in Shared memory, which lie as they do in the buffer.
class SliceRing {
 public:
  SliceRing(const Factor& factor, const Position& start, const Position& first_line, const TeamTiling& tiling)
      : factor_(factor),
        start_(start),
        first_line_(first_line),
        is_ragged_(tiling.is_ragged),
        rows_(factor.along_depth ? tiling.side : tiling.depth),
        columns_(factor.along_depth ? tiling.depth : tiling.side),
        items_(Shared<>(factor.lines.items().type(), 1ULL * TeamTiling::stages * rows_ * columns_).unchecked()) {}

  /// Starts copying the slice that begins at a depth, with zeros from `end` on.
  void fetch(const Word& stage, const Position& first, const Position& end) const {
    const unsigned runs_a_row = columns_ / 8;
    const Word row = local_index() / runs_a_row;
    const Word column = local_index() % runs_a_row * 8;
    const In<> from = factor_.lines.items().view();
    for (unsigned done = 0; done < rows_; done += TeamTiling::threads / runs_a_row) {
      const Position inner = first + (factor_.along_depth ? column : row + done);
      const Position line = factor_.along_depth ? minimum(first_line_ + (row + done), factor_.lines.rows() - 1)
                                                : minimum(first_line_ + column, factor_.lines.rows() - 8);
      const Position source = start_ + factor_.lines.step(line, inner);
      const Word target = place(stage, row, column) + done * columns_;
      is_ragged_ ? copy_async(items_, target, from.clipped(), select(inner < end, source, from.size() + 8))
                 : copy_async(items_, target, from.unchecked(), source);
    }
  }

  /// `lines` says how the factor's lines lie in the Matrix.
  Matrix load(const Word& stage, const Word& line, const Word& inner, Layout lines) const {
    const Word row = factor_.along_depth ? line : inner;
    const Word column = factor_.along_depth ? inner : line;
    const Layout layout = factor_.along_depth == (lines == Layout::RowMajor) ? Layout::RowMajor : Layout::ColumnMajor;
    return Matrix::load(items_, layout, [&](const Word& own_row, const Word& offset) {
      return place(stage, own_row, offset + column) + row * columns_;
    });
  }

 private:
  // The runs of each row are shuffled, so that the eight rows that one load reads lie in different banks. Padding the
  // rows would do that too, and make the copies far slower.
  Word place(const Word& stage, const Word& row, const Word& column) const {
    const unsigned runs = std::min(columns_ / 8, 8U);
    return (stage * rows_ + row) * columns_ + (column ^ (row / (8 / runs) % runs * 8));
  }

  const Factor& factor_;
  Position start_;
  Position first_line_;
  bool is_ragged_;
  unsigned rows_;
  unsigned columns_;
  InOut<> items_;
};

void multiply_by_teams(const ProductJob& job, const TeamTiling& tiling, unsigned result_run) {
  constexpr unsigned stages = TeamTiling::stages;
  const ProductPart part = job.part(workgroup_index(), tiling.side, tiling.side);
  const Word team_row = team_index() / 2 * (tiling.side / 2);
  const Word team_column = team_index() % 2 * (tiling.side / 2);
  const unsigned across = tiling.side / 2 / matrix_side;

  const SliceRing left(job.left, part.left, part.row, tiling);
  const SliceRing right(job.right, part.right, part.column, tiling);
  const Word steps = cast<std::uint32_t>(ceil_div(part.depth, tiling.depth));
  const auto fetch = [&](const Word& step) {
    if_(step < steps, [&] {
      left.fetch(step % stages, step * tiling.depth, part.depth);
      right.fetch(step % stages, step * tiling.depth, part.depth);
    });
    commit_copies();
  };

  auto sums = make_list(1ULL * across * across, [](unsigned) { return MatrixVar(Matrix::fill(DType::F32, 0)); });
  for (unsigned step = 0; step + 1 < stages; ++step) fetch(step);
  for_(0, steps, [&](const Word& step) {
    wait_for_copies(stages - 2);
    // Past it, this step's slices have arrived and every team is done with the last step's.
    shared_barrier();
    for (unsigned inner = 0; inner < tiling.depth; inner += matrix_side) {
      const auto factors = make_list(across, [&](unsigned k) {
        return right.load(step % stages, team_column + k * matrix_side, inner, Layout::ColumnMajor);
      });
      for (unsigned row = 0; row < across; ++row) {
        const Matrix factor = left.load(step % stages, team_row + row * matrix_side, inner, Layout::RowMajor);
        for (unsigned k = 0; k < across; ++k) {
          MatrixVar& sum = sums[row * across + k];
          sum.set(multiply_add(factor, factors[k], sum.get()));
        }
      }
      // The tensor cores have work by now, and so run on while the copies start.
      if (inner == 0) fetch(step + (stages - 1));
    }
  });

  // A thread's items come in pairs along a row.
  for (unsigned k = 0; k < sums.size(); ++k) {
    std::vector<Item> run;
    sums[k].get().for_each([&](const Word& row, const Word& column, const Value<>& item) {
      run.push_back({item});
      if (run.size() < result_run) return;
      job.write(part, team_row + k / across * matrix_side + row,
                team_column + k % across * matrix_side + column - (result_run - 1), std::exchange(run, {}));
    });
  }
}

}  // namespace

void multiply_on_tensor_cores(Stream& stream, const ProductJob& job) {
  const Target& target = stream.device().properties().target;
  const unsigned side = target.has_tensor_cores && job.count(128, 128) >= 96 ? 128 : 64;
  const unsigned depth = target.shared_bytes >= 160 << 10 ? 64 : 32;
  const TeamTiling tiling = {side, depth, job.left.matrices.columns % depth != 0};
  const unsigned result_run = job.destination.run(2);
  KernelCall("matmul_teams")
      .with(job, side, tiling.is_ragged, result_run)
      .launch(stream, job.count(side, side), {TeamTiling::threads, 1},
              [&] { multiply_by_teams(job, tiling, result_run); });
}

}  // namespace treadle::linalg
