#include "algorithms/linalg/product_job.hpp"
#include "algorithms/linalg/team_tile.hpp"
#include "treadle/lang/async_copy.hpp"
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
  SliceRing(const Factor& factor, Cursor start, const Position& first_line, const TeamTiling& tiling)
      : factor_(factor),
        start_(std::move(start)),
        first_line_(first_line),
        along_depth_(factor.form.along_depth),
        is_ragged_(tiling.is_ragged),
        tiles_(factor.form.type, along_depth_ ? tiling.side : tiling.depth, along_depth_ ? tiling.depth : tiling.side,
               TeamTiling::stages) {}

  /// Starts copying the slice that begins at a depth, with zeros from `end` on.
  void fetch(const Word& stage, const Position& first, const Position& end) const {
    tiles_.fill(TeamTiling::threads, stage, [&](const Word& row, const Word& column, const Word& target) {
      const Position inner = first + (along_depth_ ? column : row);
      const Position line = along_depth_ ? minimum(first_line_ + row, factor_.lines() - 1)
                                         : minimum(first_line_ + column, factor_.lines() - 8);
      factor_.copy_run(tiles_.items(), target, factor_.locate(start_, line, inner),
                       is_ragged_ ? std::optional(inner < end) : std::nullopt);
    });
  }

  /// `lines` says how the factor's lines lie in the Matrix.
  Matrix load(const Word& stage, const Word& line, const Word& inner, Layout lines) const {
    const Layout layout = along_depth_ == (lines == Layout::RowMajor) ? Layout::RowMajor : Layout::ColumnMajor;
    return tiles_.load(stage, along_depth_ ? line : inner, along_depth_ ? inner : line, layout);
  }

 private:
  const Factor& factor_;
  Cursor start_;
  Position first_line_;
  bool along_depth_;
  bool is_ragged_;
  TeamTile tiles_;
};

void multiply_by_teams(const ProductJob& job, const TeamTiling& tiling, unsigned result_run) {
  constexpr unsigned stages = TeamTiling::stages;
  const ProductPart part = job.part(workgroup_index<UIndex>(), tiling.side, tiling.side);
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

  TeamSums sums(across, across);
  for (unsigned step = 0; step + 1 < stages; ++step) fetch(step);
  for_(0, steps, [&](const Word& step) {
    wait_for_copies(stages - 2);
    // Past it, this step's slices have arrived and every team is done with the last step's.
    shared_barrier();
    for (unsigned inner = 0; inner < tiling.depth; inner += matrix_side) {
      sums.add_products(
          [&](unsigned k) { return left.load(step % stages, team_row + k * matrix_side, inner, Layout::RowMajor); },
          [&](unsigned k) {
            return right.load(step % stages, team_column + k * matrix_side, inner, Layout::ColumnMajor);
          });
      // The tensor cores have work by now, and so run on while the copies start.
      if (inner == 0) fetch(step + (stages - 1));
    }
  });

  // A thread's items come in pairs along a row.
  for (unsigned k = 0; k < across * across; ++k) {
    std::vector<Item> run;
    sums.at(k / across, k % across).get().for_each([&](const Word& row, const Word& column, const Value<>& item) {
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
  const TeamTiling tiling = {side, depth, job.left.form.depth % depth != 0};
  const unsigned result_run = job.destination.run(2);
  KernelCall("matmul_teams")
      .with(job, side, tiling.is_ragged, result_run)
      .launch(stream, job.count(side, side), {TeamTiling::threads, 1},
              [&] { multiply_by_teams(job, tiling, result_run); });
}

}  // namespace treadle::linalg
