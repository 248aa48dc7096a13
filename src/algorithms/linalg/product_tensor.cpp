// The product on the tile level, which gives it each device's tensor cores.
#include <bit>

#include "algorithms/linalg/matrix_windows.hpp"
#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "lang/tiles/stages.hpp"
#include "passes/tiles/pipelines.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::linalg {
namespace {

using tiles::Sides;
using tiles::Staged;
using tiles::Tile;

struct TensorTiling {
  unsigned rows;
  unsigned columns;
  unsigned depth;  ///< Of a slice.
  unsigned threads;
  unsigned stages;
  unsigned residents = 0;
  unsigned group = 8;  ///< Of the rows of tiles that are taken together.
  /// Whether only so many workgroups are launched as are resident at once, and each takes tile after tile. One tile's
  /// slices are then on their way while the last one's result is written.
  bool is_persistent = false;
  bool is_paired = false;  ///< Whether two workgroups take tiles that lie one above the other, and share their loads.

  void add_to(KernelCall& call) const {
    call.with(rows, columns, depth, threads, stages, residents, group, is_persistent, is_paired);
  }
};

/// 8-bit floats are exact as f16, which more devices multiply.
DType multiplied_type(const Target& target, DType stored) {
  return is_float8(stored) && !has_matrix_units(target, stored) ? DType::F16 : stored;
}

/// Exact for Hopper, and near enough for others.
std::uint64_t multiprocessors(const DeviceProperties& device) { return device.resident_threads / 2048; }

TensorTiling tiling_for(const DeviceProperties& device, const ProductJob& job, DType type) {
  const Target& target = device.target;
  const auto side_for = [](const Factor& factor, std::uint64_t least, std::uint64_t most) {
    return static_cast<unsigned>(std::clamp(std::bit_ceil(factor.form.lines), least, most));
  };
  // Smaller tiles load more for each sum, and so are only for products that would leave multiprocessors idle.
  const std::uint64_t least_count = multiprocessors(device) * 3 / 4;
  const unsigned wide = side_for(job.right, 16, 128);
  const bool is_large = job.left.form.lines > 64 && job.count(128, wide) >= least_count;
  const unsigned depth = (target.shared_bytes >= 160 << 10 ? 128 : 64) / size_of(type);
  const std::uint64_t steps = ceil_div(std::min(job.left.form.depth, job.piece_depth.number().bits), depth);
  const auto stages = [&](std::uint64_t most) {
    return static_cast<unsigned>(target.has_tensor_cores ? std::clamp<std::uint64_t>(steps, 2, most) : 2);
  };
  // The interpreter checks both ways of taking tiles, at a size that suits it.
  if (target.is_interpreted()) return {64, std::min(wide, 64U), depth, 128, 2, 1, 2, job.count(64, 64) > 2};
  const bool has_team_layout = target.matrices.cooperative_side == 0 || target.matrices.cooperative_like_teams;
  if (!is_large || !has_team_layout) return {64, std::min(wide, 64U), depth, 128, stages(4)};
  if (!target.matrices.warpgroups) return {128, wide, depth, 128, stages(3)};
  const bool is_stored = job.left.stored() != nullptr && job.right.stored() != nullptr;
  if (is_stored && job.right.form.lines > 128 && job.count(128, 256) >= least_count) {
    const bool has_even_rows = ceil_div(job.left.form.lines, 128) % 2 == 0;
    return {128, 256, depth, 256, 4, 1, 16, true, has_even_rows};
  }
  // Threads that gather a narrow product's left factor each have twice the sums to spread that work over.
  if (!is_stored && wide <= 64) return {128, wide, depth, 128, stages(3), 3};
  return {128, wide, depth, 256, stages(3), 2};
}

/// One factor's slices, as a pipeline fetches them.
class FactorSlices {
 public:
  FactorSlices(Stream& stream, const Factor& factor, DType type) : factor_(factor) {
    const Matrices* lines = factor.stored();
    if (lines == nullptr) return;
    // Tensor cores transpose only 16-bit items on the way.
    along_depth_ = factor.form.along_depth || size_of(type) != 2;
    const Matrices rows = along_depth_ ? *lines : lines->transposed();
    windows_.emplace(has_aligned_rows(rows) && rows.items.type() == type ? rows
                                                                         : with_aligned_rows(stream, rows, type));
  }
  void add_to(KernelCall& call) const { call.with(windows_, along_depth_); }

  tiles::Stages::Slot slot(unsigned lines, unsigned depth, bool is_same_in_pairs) const {
    return {windows_ ? windows_->type() : factor_.form.type, along_depth_ ? Sides{lines, depth} : Sides{depth, lines},
            is_same_in_pairs};
  }

  void fill(const tiles::Stages::Filling& stage, std::size_t slot, const Position& matrix, const Position& line,
            const Position& inner) const {
    const Staged& tile = stage.tiles[slot];
    if (windows_) {
      return stage.copy(slot, windows_->window(windows_->place_of(matrix), along_depth_ ? line : inner,
                                               along_depth_ ? inner : line, tile.stored()));
    }
    const Cursor start = factor_.start(matrix, 0);
    tile.for_each_run(tile.run(), Unroll::Always, [&](const Word& row, const Word& column) {
      factor_.copy_run(tile.items, tile.place(row, column), start, minimum(line + row, factor_.lines() - 1),
                       inner + column);
    });
  }

  Tile with_lines_as_rows(const Tile& slice) const { return along_depth_ ? slice : slice.transposed(); }
  Tile with_lines_as_columns(const Tile& slice) const { return along_depth_ ? slice.transposed() : slice; }

 private:
  const Factor& factor_;
  std::optional<MatrixWindows> windows_;
  bool along_depth_ = true;
};

/// The parts that run at one time cover a squarish patch of the result, and so share more of the factors in the cache
/// than whole rows of tiles would.
ProductPart part_in_patches(const ProductJob& job, const TensorTiling& tiling, const Position& number) {
  const Position across = ceil_div(job.right.lines(), tiling.columns);
  const Position down = ceil_div(job.left.lines(), tiling.rows);
  const Position in_matrix = number % (across * down);
  const Position first_row = in_matrix / (across * tiling.group) * tiling.group;
  const Position height = minimum(down - first_row, tiling.group);
  const Position in_group = in_matrix - first_row * across;
  return job.part(number - in_matrix + (first_row + in_group % height) * across + in_group / height, tiling.rows,
                  tiling.columns);
}

/// Through Shared memory, so that threads write long runs, and a fused epilogue is compiled once and not for each sum.
/// It takes a few columns at a time if all would not fit in `room` bytes.
void write_sums(const ProductJob& job, const ProductPart& part, const Tile& sums, unsigned run, std::uint64_t room) {
  const Tile rounded = sums.cast(job.destination.first_rounding(sums.type()));
  const auto [rows, columns] = sums.sides();
  const auto width =
      static_cast<unsigned>(std::clamp<std::uint64_t>(room / rows / size_of(rounded.type()), 16, columns));
  const unsigned own = tiles::Distribution(sums.sides(), Where::current()).columns.own();
  const unsigned own_of_band = own * width / columns;
  const Staged band(rounded.type(), {rows, width}, 1, Where::current());
  for (unsigned first = 0; first < columns; first += width) {
    const Tuple items = make_list(rounded.items().size() * width / columns, [&](unsigned k) {
      return rounded.items()[k / own_of_band * own + first / width * own_of_band + k % own_of_band];
    });
    band.assign(items, Where::current());
    band.for_each_run(run, Unroll::Never, [&](const Word& row, const Word& column) {
      job.write(part, row, first + column,
                map_list(band.items.load_run(band.place(row, column), run).lanes(),
                         [&](const Value<>& item) { return Item{cast(item, summed_type(job.type()))}; }));
    });
  }
}

class TensorProduct {
 public:
  TensorProduct(Stream& stream, const ProductJob& job, DType type, const TensorTiling& tiling)
      : job_(job),
        tiling_(tiling),
        left_(stream, job.left, type),
        right_(stream, job.right, type),
        result_run_(job.destination.run(16 / size_of(job.destination.first_rounding(summed_type(type))))),
        parts_(Param::uindex(job.count(tiling.rows, tiling.columns))),
        shared_bytes_(stream.device().properties().target.shared_bytes),
        line_bytes_(tiling.depth * size_of(type)),
        shared_stages_(passes::shared_stages(stream.device().properties().target, tiling.stages)) {}
  void add_to(KernelCall& call) const { call.with(job_, tiling_, left_, right_, result_run_, parts_); }

  void trace_one_part() const {
    const ProductPart part = part_in_patches(job_, tiling_, workgroup_index<UIndex>());
    const Word steps = cast<std::uint32_t>(ceil_div(part.depth, tiling_.depth));
    const tiles::Stages slices = pipeline(steps, [&](const Value<Index>& step, const tiles::Stages::Filling& stage) {
      fill(stage, start_of(part), cast<UIndex>(step));
    });
    // The result takes over the memory of the larger factor's slices.
    const std::uint64_t room = std::max(tiling_.rows, tiling_.columns) * line_bytes_ * std::bit_floor(shared_stages_);
    write_sums(job_, part, summed(slices, steps), result_run_, room);
  }

  void trace_parts_in_turn() const {
    const Position workgroups = extent<UIndex>();
    const Position own_parts = ceil_div(parts_.get() - workgroup_index<UIndex>(), workgroups);
    // Every part takes as many, and those past the end of the last piece find zeros.
    const Position steps = ceil_div(minimum(job_.piece_depth.get(), job_.left.depth()), tiling_.depth);
    Var<UIndex> next_part(workgroup_index<UIndex>());
    Var<UIndex> next_step(steps);
    TupleVar start(Tuple(4, Position(0)));
    const tiles::Stages slices =
        pipeline(own_parts * steps, [&](const Value<Index>& /*step*/, const tiles::Stages::Filling& stage) {
          if_(next_step == steps, [&] {
            start.set(start_of(part_in_patches(job_, tiling_, next_part.get())));
            next_part += workgroups;
            next_step = 0;
          });
          fill(stage, start.get(), next_step.get());
          next_step += 1;
        });
    const std::uint64_t taken = 1024 + (tiling_.rows + tiling_.columns) * line_bytes_ * tiling_.stages;
    for_({workgroup_index<UIndex>(), parts_.get(), workgroups}, [&](const Position& number) {
      const Tile sums = summed(slices, cast<std::uint32_t>(steps));
      write_sums(job_, part_in_patches(job_, tiling_, number), sums, result_run_,
                 std::bit_floor(shared_bytes_ / tiling_.residents - taken));
    });
  }

 private:
  tiles::Stages pipeline(const Operand& steps, tiles::Stages::Fill fill) const {
    return {steps,
            {left_.slot(tiling_.rows, tiling_.depth, false),
             right_.slot(tiling_.columns, tiling_.depth, tiling_.is_paired)},
            tiling_.stages,
            std::move(fill)};
  }

  /// A part's matrix, and its row, column and depth in tiles. From those it is plain to the compiler that each window
  /// starts at a multiple of 16 bytes.
  Tuple start_of(const ProductPart& part) const {
    return {part.matrix, part.row / tiling_.rows, part.column / tiling_.columns, part.first / tiling_.depth};
  }

  void fill(const tiles::Stages::Filling& stage, const Tuple& start, const Position& step) const {
    const Position inner = (start[3] + step) * tiling_.depth;
    left_.fill(stage, 0, start[0], start[1] * tiling_.rows, inner);
    right_.fill(stage, 1, start[0], start[2] * tiling_.columns, inner);
  }

  Tile summed(const tiles::Stages& slices, const Word& steps) const {
    tiles::TileVar sums(tiles::full({tiling_.rows, tiling_.columns}, ir::type_of_sums(job_.type()), 0));
    // NVIDIA's Vulkan compiler would unroll it nine times, and then spill.
    for_({0, steps, 1, Unroll::Never}, [&](const Word& /*step*/) {
      const std::vector<Tile> slice = slices.take();
      sums.set(tiles::dot(left_.with_lines_as_rows(slice[0]), right_.with_lines_as_columns(slice[1]), sums.get(),
                          tiles::Precision::Tf32));
    });
    return sums.get();
  }

  const ProductJob& job_;
  TensorTiling tiling_;
  FactorSlices left_;
  FactorSlices right_;
  unsigned result_run_;
  Param parts_;
  std::uint64_t shared_bytes_;
  std::uint64_t line_bytes_;  ///< Of one line of a slice.
  unsigned shared_stages_;
};

}  // namespace

bool suits_tensor_cores(const Target& target, const Factor& left, const Factor& right, bool allows_tf32) {
  const DType type = left.form.type;
  const bool is_stored = left.stored() != nullptr && right.stored() != nullptr;
  return left.form.parts == 1 && has_matrix_units(target, multiplied_type(target, type)) &&
         (type != DType::F32 || allows_tf32) && (is_stored || size_of(type) == 2);
}

void multiply_on_tensor_cores(Stream& stream, const ProductJob& job) {
  const DeviceProperties& device = stream.device().properties();
  const DType type = multiplied_type(device.target, job.type());
  const TensorTiling tiling = tiling_for(device, job, type);
  const TensorProduct product(stream, job, type, tiling);
  const std::uint64_t parts = job.count(tiling.rows, tiling.columns);
  const std::uint64_t resident = std::max<std::uint64_t>(multiprocessors(device) / 2, 1) * 2 * tiling.residents;
  KernelCall("matmul_tensor")
      .with(product)
      .launch(stream, tiling.is_persistent ? std::min(parts, resident) : parts, {tiling.threads, 1, tiling.residents},
              [&] { tiling.is_persistent ? product.trace_parts_in_turn() : product.trace_one_part(); });
}

}  // namespace treadle::linalg
