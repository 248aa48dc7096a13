// Attention on the tile level. A workgroup keeps its queries, and a pipeline brings the keys and the values. The
// weights go from the first product to the second in registers.
#include <bit>

#include "algorithms/linalg/matrix_windows.hpp"
#include "algorithms/nn/attention_job.hpp"
#include "base/lists.hpp"
#include "lang/tiles/stages.hpp"
#include "passes/tiles/pipelines.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::nn {
namespace {

using tiles::Distribution;
using tiles::Sides;
using tiles::Tile;
using tiles::TileVar;

/// With more, the sums would not fit a thread's registers.
constexpr unsigned widest_tiled_head = 256;
/// Up to this, a peak is rounded by too little to matter to the weights that are measured against it.
constexpr float highest_fused_peak = 4096;

unsigned tile_columns(std::uint64_t width) { return std::max(std::bit_ceil(static_cast<unsigned>(width)), 16U); }

struct AttentionTiling {
  unsigned rows;
  unsigned keys;  ///< Of one iteration.
  unsigned threads;
  unsigned stages;
  bool stages_queries = false;  ///< Whether they wait in Shared memory, and not in registers.
  unsigned residents = 0;

  void add_to(KernelCall& call) const { call.with(rows, keys, threads, stages, stages_queries, residents); }
  std::uint64_t shared_bytes(const Target& target, const AttentionOperands& operands) const {
    const std::uint64_t key_columns = tile_columns(operands.keys.columns);
    return 2 * (1ULL * passes::shared_stages(target, stages) * keys *
                    (key_columns + tile_columns(operands.values.columns)) +
                (stages_queries ? rows * key_columns : 0));
  }
};

class TiledAttention {
 public:
  TiledAttention(const AttentionJob& job, const AttentionOperands& operands, const AttentionTiling& tiling,
                 const Target& target)
      : job_(job),
        tiling_(tiling),
        keys_(operands.keys),
        values_(operands.values),
        has_lengths_(operands.lengths.has_value()),
        has_quick_maximum_(target.has_tensor_cores) {}
  void add_to(KernelCall& call) const { call.with(job_, tiling_, keys_, values_); }

  void trace() const {
    const AttentionPart part = job_.part(workgroup_index<UIndex>(), tiling_.rows);
    const Sides key_sides = {tiling_.keys, tile_columns(job_.key_width)};
    const Sides value_sides = {tiling_.keys, tile_columns(job_.value_width)};
    const Word steps =
        cast<std::uint32_t>(ceil_div(part.end_key - minimum(part.first_key, part.end_key), tiling_.keys));
    // What lies past a length may be NaN, which a weight of 0 would not hide.
    const std::optional<Position> length = has_lengths_ ? std::optional(part.length) : std::nullopt;
    const Tuple key_place = keys_.place_of(part.matrix);
    const Tuple value_place = values_.place_of(part.matrix);
    const tiles::Stages blocks(steps, {{keys_.type(), key_sides}, {keys_.type(), value_sides}}, tiling_.stages,
                               [&](const Value<Index>& step, const tiles::Stages::Filling& stage) {
                                 const Position first = part.first_key + cast<UIndex>(step) * tiling_.keys;
                                 stage.copy(0, keys_.window(key_place, first, 0, key_sides, length));
                                 stage.copy(1, values_.window(value_place, first, 0, value_sides, length));
                               });
    const Tile loaded = load_queries(part, key_sides.columns);
    const Tile queries = tiling_.stages_queries ? Tile(loaded.staged()) : loaded;

    const Sides column = {tiling_.rows, 1};
    TileVar peak(tiles::full(column, DType::F32, initial_peak(DType::F32)));
    TileVar total(tiles::full(column, DType::F32, 0));
    TileVar sums(tiles::full({tiling_.rows, value_sides.columns}, DType::F32, 0));
    for_({0, steps, 1, Unroll::Never}, [&](const Word& step) {
      const std::vector<Tile> block = blocks.take();
      const Scores scores =
          scores_of(tiles::dot(queries, block[0].transposed()), part, part.first_key + step * tiling_.keys);
      const Tile highest = each(peak.get(), scores.peak, higher_peak);
      const Tile shrink = each(peak.get(), highest, weight_of);
      const Tile weights = tiles::map({scores.unscaled, highest}, [&](const std::vector<Operand>& items) -> Value<> {
        return fast::exp2(multiply_add(items[0].as(DType::F32), scores.scale, -items[1].as(DType::F32)));
      });
      peak.set(highest);
      total.set(total.get() * shrink + tiles::sum(weights, 1));
      sums.set(tiles::dot(weights.cast(keys_.type()), block[1], sums.get() * shrink));
    });
    write(part, peak.get(), total.get(), sums.get());
  }

 private:
  /// The scores are `unscaled * scale`, which is left to be fused with the subtraction of the peak.
  struct Scores {
    Tile unscaled;
    Value<> scale;
    Tile peak;
  };

  static Tile each(const Tile& a, const Tile& b, Value<> (*function)(const Value<>&, const Value<>&)) {
    return tiles::map({a, b}, [&](const std::vector<Operand>& items) {
      return function(items[0].as(DType::F32), items[1].as(DType::F32));
    });
  }

  Tile load_queries(const AttentionPart& part, unsigned columns) const {
    const Sides sides = {tiling_.rows, columns};
    const Distribution held(sides, Where::current());
    Tuple items;
    for (unsigned row = 0; row < held.rows.own(); ++row) {
      const Position start = job_.query(part, part.row + held.rows.coordinate(row));
      for (unsigned k = 0; k < held.columns.own(); k += 2) {
        const Word column = held.columns.coordinate(k);
        const Value<bool> exists = column < job_.key_width;
        const Value<> pair =
            job_.queries.items().view().unchecked().load_words(start + select(exists, column, 0), 1)[0];
        items = joined(std::move(items), unpack_words({select(exists, pair, 0)}, keys_.type(), 2));
      }
    }
    return {sides, items};
  }

  Scores scores_of(const Tile& products, const AttentionPart& part, const Position& first) const {
    TileVar unscaled(products);
    Var<float> scale(job_.scale());
    const auto scale_now = [&] {
      unscaled.set(unscaled.get() * scale.get());
      scale = 1;
    };
    if_(first + tiling_.keys > job_.seen(part, part.row) || !(job_.scale() > 0), [&] {
      scale_now();
      const Tile seen = tiles::row_indices({tiling_.rows, 1}).map([&](const Value<>& row) -> Value<> {
        const Position end = job_.seen(part, part.row + cast<UIndex>(row));
        return cast<std::uint32_t>(minimum(end - minimum(first, end), tiling_.keys));
      });
      const Tile keys = tiles::column_indices(products.sides()).cast(DType::U32);
      unscaled.set(tiles::select(keys < seen, unscaled.get(), hidden_score(DType::F32)));
    });
    const auto higher = [&](const Value<>& a, const Value<>& b) {
      return has_quick_maximum_ ? maximum(a, b) : higher_peak(a, b);
    };
    const Tile peak = tiles::reduce(unscaled.get(), 1, higher) * scale.get();
    const Tuple sizes = map_list(peak.items(), [](const Value<>& own) -> Value<> { return abs(own); });
    if_(horizontal_sum(Vector<>(sizes)) > highest_fused_peak, scale_now);
    return {unscaled.get(), scale.get(), peak};
  }

  void write(const AttentionPart& part, const Tile& peak, const Tile& total, const Tile& sums) const {
    const Distribution held(sums.sides(), Where::current());
    for (unsigned row = 0; row < held.rows.own(); ++row) {
      job_.write_row(part, part.row + held.rows.coordinate(row), part.piece, peak.items()[row], total.items()[row],
                     [&](const AttentionJob::RunWriter& write_run) {
                       for (unsigned k = 0; k < held.columns.own(); k += 2)
                         write_run(held.columns.coordinate(k), sublist(sums.items(), row * held.columns.own() + k, 2));
                     });
    }
  }

  const AttentionJob& job_;
  AttentionTiling tiling_;
  linalg::MatrixWindows keys_;
  linalg::MatrixWindows values_;
  bool has_lengths_;
  bool has_quick_maximum_;
};

/// From the fastest to the one that takes the least Shared memory.
std::vector<AttentionTiling> tilings_for(const Target& target, std::uint64_t rows, std::uint64_t width) {
  const bool is_wide = width > 128;
  std::vector<AttentionTiling> tilings;
  if (rows > 64 && target.matrices.warpgroups) {
    // As many stages as fit, up to four.
    const unsigned stages = width > 64 ? 3 : 4;
    tilings.push_back(is_wide ? AttentionTiling{128, 64, 256, 2, true, 1}
                              : AttentionTiling{128, 128, 256, stages, true, 1});
  } else if (rows >= 512 && !is_wide && !target.is_interpreted()) {
    // Where each team loads all the keys, one that has 32 rows loads half as many for each score.
    tilings.push_back(target.has_tensor_cores ? AttentionTiling{128, 64, 128, 2, true}
                                              : AttentionTiling{128, 64, width > 64 ? 256U : 128U, 2});
  }
  const bool stages_queries = is_wide || target.matrices.warpgroups;
  return joined(tilings, {{64, 64, 128, 2, stages_queries}, {64, 32, 128, 2, stages_queries}, {64, 16, 128, 2}});
}

}  // namespace

bool try_attend_in_tiles(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  const DeviceProperties& device = stream.device().properties();
  const Target& target = device.target;
  const std::uint64_t rows = rows_per_matrix(operands);
  const std::uint64_t width = std::max(operands.keys.columns, operands.values.columns);
  // Other cooperative matrices would send every score through Shared memory twice.
  const bool has_team_layout = target.matrices.cooperative_side == 0 || target.matrices.cooperative_like_teams;
  // A decoding step leaves most of a tile's rows empty. It is bound by memory, which Hopper's copy engine reads
  // fastest.
  const std::uint64_t least_rows = target.matrices.warpgroups && operands.keys.rows >= 4096 ? 1 : matrix_side;
  if (size_of(result.type()) != 2 || !has_matrix_units(target, result.type()) || !has_team_layout ||
      rows < least_rows || width > widest_tiled_head || operands.keys.rows == 0 || !has_runs(operands, 8)) {
    return false;
  }
  // Padding takes some Shared memory, and so do matrices where they are emulated.
  const std::uint64_t room = target.shared_bytes - (target.has_tensor_cores ? 1 << 10 : 8 << 10);
  for (const AttentionTiling& tiling : tilings_for(target, rows, width)) {
    if (tiling.shared_bytes(target, operands) > room) continue;
    // Few of these workgroups are resident at once, so each counts as eight times its threads.
    const std::uint64_t pieces = split_count(device, operands, ceil_div(rows, tiling.rows) * tiling.threads * 8, 256);
    const AttentionJob job(stream.device(), operands, result, pieces, pieces);
    const TiledAttention attention(job, operands, tiling, target);
    KernelCall("attention_tiles")
        .with(attention)
        .launch(stream, job.count(tiling.rows), {tiling.threads, 1, tiling.residents}, [&] { attention.trace(); });
    job.merge(stream);
    return true;
  }
  return false;
}

}  // namespace treadle::nn
