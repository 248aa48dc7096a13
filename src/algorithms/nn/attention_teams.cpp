// Attention on tensor cores. Each team has its own rows, whose scores go from the first product to the second in
// registers. The values arrive during the first product, and the next keys during the second.
#include <bit>

#include "algorithms/linalg/team_tile.hpp"
#include "algorithms/nn/attention_job.hpp"
#include "base/lists.hpp"
#include "lang/matrix_layout.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/async_copy.hpp"

namespace treadle::nn {
namespace {

using lang::matrix_items;
using linalg::TeamSums;
using linalg::TeamTile;

/// With more, the sums would not fit a thread's registers.
constexpr unsigned widest_team_head = 256;

unsigned tile_columns(std::uint64_t width) { return std::max(std::bit_ceil(static_cast<unsigned>(width)), 32U); }
unsigned matrices_across(unsigned width) { return static_cast<unsigned>(ceil_div(width, matrix_side)); }

struct AttentionTiling {
  static constexpr unsigned teams = 4;
  static constexpr unsigned threads = teams * team_size;

  unsigned down;  ///< A team's rows, in matrices.
  unsigned keys;  ///< Of one iteration.

  unsigned rows() const { return teams * down * matrix_side; }
  std::uint64_t shared_bytes(const AttentionOperands& operands) const {
    return 2ULL *
           ((rows() + keys) * tile_columns(operands.keys.columns) + keys * tile_columns(operands.values.columns));
  }
};

// A thread has items of two rows of each matrix, and shares those rows with three neighbours.
unsigned half_of(unsigned item) { return item / 2 % 2; }

Value<> across_row(Value<> own, Value<> (*combine)(const Value<>&, const Value<>&)) {
  for (const unsigned apart : {1U, 2U}) own = combine(own, subgroup_shuffle_xor(own, apart));
  return own;
}

Tuple items_of(const MatrixVar& matrix) {
  Tuple items;
  matrix.get().for_each([&](const Word&, const Word&, const Value<>& item) { items.push_back(item); });
  return items;
}

/// Replaces each of the thread's items by a function of its number and itself.
void update_items(MatrixVar& matrix, const std::function<Value<>(unsigned, const Value<>&)>& function) {
  unsigned number = 0;
  matrix.set(matrix.get().map([&](const Value<>& item) { return function(number++, item); }));
}

/// Starts copying rows into a tile, with zeros in place of those from `count` on and past their width.
void fetch_rows(const TeamTile& tile, const linalg::MatrixArgument& from, unsigned width, const Position& count,
                const std::function<Position(const Word&)>& start) {
  tile.fill(AttentionTiling::threads, 0, [&](const Word& row, const Word& column, const Word& target) {
    linalg::copy_run_or_zeros(tile.items(), target, from.items(), start(row) + column, count > row && column < width);
  });
  commit_copies();
}

/// Turns one band of 16 rows of scores into weights, and shrinks its sums to match.
void weigh_band(unsigned band, TeamSums& scores, unsigned key_matrices, TeamSums& sums, unsigned value_matrices,
                std::span<RunningSoftmax> softmaxes) {
  std::array<Tuple, 2> rows;
  for (unsigned m = 0; m < key_matrices; ++m) {
    const Tuple items = items_of(scores.at(band, m));
    for (unsigned k = 0; k < matrix_items; ++k) rows[half_of(k)].push_back(items[k]);
  }
  const Tuple shrinks = make_list(2, [&](unsigned half) {
    return softmaxes[2 * band + half].add(rows[half],
                                          [](const Value<>& peak) { return across_row(peak, higher_peak); });
  });
  std::array<unsigned, 2> taken = {};
  for (unsigned m = 0; m < key_matrices; ++m)
    update_items(scores.at(band, m), [&](unsigned k, const Value<>&) { return rows[half_of(k)][taken[half_of(k)]++]; });
  for (unsigned m = 0; m < value_matrices; ++m)
    update_items(sums.at(band, m), [&](unsigned k, const Value<>& sum) { return sum * shrinks[half_of(k)]; });
}

void attend_by_teams(const AttentionJob& job, const AttentionTiling& tiling) {
  const DType stored = job.keys.items().type();
  const AttentionPart part = job.part(workgroup_index<UIndex>(), tiling.rows());
  const TeamTile queries(stored, tiling.rows(), tile_columns(job.key_width));
  const TeamTile keys(stored, tiling.keys, tile_columns(job.key_width));
  const TeamTile values(stored, tiling.keys, tile_columns(job.value_width));
  const auto fetch = [&](const TeamTile& tile, const linalg::MatrixArgument& from, unsigned width,
                         const Position& first) {
    fetch_rows(tile, from, width, part.end_key - minimum(first, part.end_key),
               [&](const Word& row) { return from.start(part.matrix) + from.step(first + row, 0); });
  };
  fetch_rows(queries, job.queries, job.key_width, job.rows() - part.row,
             [&](const Word& row) { return job.query(part, part.row + row); });
  fetch(keys, job.keys, job.key_width, part.first_key);

  const unsigned key_matrices = tiling.keys / matrix_side;
  const unsigned value_matrices = matrices_across(job.value_width);
  const Word team_row = team_index() * (tiling.down * matrix_side);
  const auto own_rows = make_list(2ULL * tiling.down, [&](unsigned k) {
    return part.row + team_row + k / 2 * matrix_side + lang::matrix_row(k % 2 * 2);
  });
  const auto seen = map_list(own_rows, [&](const Position& row) { return job.seen(part, row); });
  const Position seen_by_all = job.seen(part, part.row);
  auto softmaxes = make_list(own_rows.size(), [](unsigned) { return RunningSoftmax(DType::F32); });
  TeamSums sums(tiling.down, value_matrices);

  for_({part.first_key, part.end_key, tiling.keys}, [&](const Position& first) {
    wait_for_copies();
    shared_barrier();
    fetch(values, job.values, job.value_width, first);
    TeamSums scores(tiling.down, key_matrices);
    for (unsigned inner = 0; inner < job.key_width; inner += matrix_side) {
      scores.add_products(
          [&](unsigned m) { return queries.load(0, team_row + m * matrix_side, inner, Layout::RowMajor); },
          [&](unsigned m) { return keys.load(0, m * matrix_side, inner, Layout::ColumnMajor); });
    }
    wait_for_copies();
    shared_barrier();
    fetch(keys, job.keys, job.key_width, first + tiling.keys);

    for (unsigned m = 0; m < tiling.down * key_matrices; ++m) {
      update_items(scores.at(m / key_matrices, m % key_matrices),
                   [&](unsigned, const Value<>& product) { return product * job.scale(); });
    }
    if_(first + tiling.keys > seen_by_all, [&] {
      for (unsigned m = 0; m < tiling.down * key_matrices; ++m) {
        update_items(scores.at(m / key_matrices, m % key_matrices), [&](unsigned k, const Value<>& score) {
          const Position key = first + (lang::matrix_column(k) + m % key_matrices * matrix_side);
          return select(key < seen[m / key_matrices * 2 + half_of(k)], score, hidden_score(DType::F32));
        });
      }
    });
    for (unsigned band = 0; band < tiling.down; ++band)
      weigh_band(band, scores, key_matrices, sums, value_matrices, softmaxes);
    for (unsigned inner = 0; inner < key_matrices; ++inner) {
      sums.add_products(
          [&](unsigned m) { return scores.at(m, inner).get().cast(stored); },
          [&](unsigned m) { return values.load(0, inner * matrix_side, m * matrix_side, Layout::RowMajor); });
    }
  });
  wait_for_copies();

  for (unsigned r = 0; r < own_rows.size(); ++r) {
    const Value<> total =
        across_row(softmaxes[r].total.get(), [](const Value<>& a, const Value<>& b) { return a + b; });
    job.write_row(part, own_rows[r], part.piece, softmaxes[r].peak.get(), total,
                  [&](const AttentionJob::RunWriter& write) {
                    for (unsigned m = 0; m < value_matrices; ++m) {
                      const Tuple items = items_of(sums.at(r / 2, m));
                      for (unsigned k = r % 2 * 2; k < matrix_items; k += 4)
                        write(lang::matrix_column(k) + m * matrix_side, sublist(items, k, 2));
                    }
                  });
  }
}

}  // namespace

bool try_attend_in_teams(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  const DeviceProperties& device = stream.device().properties();
  const std::uint64_t rows = rows_per_matrix(operands);
  const std::uint64_t width = std::max(operands.keys.columns, operands.values.columns);
  if (!linalg::multiplies_in_teams(device, result.type()) || device.target.subgroup_size < 4 || rows < matrix_side ||
      width > widest_team_head || !has_runs(operands, 8)) {
    return false;
  }
  // Matrices take some Shared memory of their own where they are emulated.
  const std::uint64_t room = device.target.shared_bytes - (device.target.has_tensor_cores ? 0 : 8 << 10);
  // Two bands halve the loads of keys and values for each product, if there are rows enough and registers enough.
  const bool may_be_tall = rows >= 512 && width <= 128;
  for (const AttentionTiling tiling : {AttentionTiling{may_be_tall ? 2U : 1U, 64}, {1, 64}, {1, 32}}) {
    if (tiling.shared_bytes(operands) > room) continue;
    // Few of these workgroups are resident at once, so each counts as 1,024 threads.
    const std::uint64_t pieces = split_count(device, operands, ceil_div(rows, tiling.rows()) * 1024, 256);
    const AttentionJob job(stream.device(), operands, result, pieces, pieces);
    KernelCall("attention_teams")
        .with(job, tiling.down, tiling.keys)
        .launch(stream, job.count(tiling.rows()), {AttentionTiling::threads, 1}, [&] { attend_by_teams(job, tiling); });
    job.merge(stream);
    return true;
  }
  return false;
}

}  // namespace treadle::nn
