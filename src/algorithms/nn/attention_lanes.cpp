// Attention without tensor cores. A crew of neighbouring lanes holds a few rows, and each lane a slice of their width.
// The crews of a workgroup take different rows, and then find the same keys in the cache, or different keys.
#include <bit>

#include "algorithms/nn/attention_job.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::nn {
namespace {

constexpr unsigned crew_workgroup_threads = 128;

struct CrewTiling {
  unsigned rows;  ///< Of a crew.
  unsigned keys;  ///< That it takes in one iteration.
  unsigned run;
  unsigned lanes;
  unsigned lanes_in_subgroup;  ///< So many of them can exchange values directly.
  unsigned key_crews = 1;

  unsigned row_crews() const { return crew_workgroup_threads / lanes / key_crews; }
  void add_to(KernelCall& call) const { call.with(rows, keys, run, lanes, lanes_in_subgroup, key_crews); }

  Word column(unsigned item) const { return (local_index() % lanes + item / run * lanes) * run + item % run; }
  unsigned slice_items(unsigned width) const {
    return static_cast<unsigned>(ceil_div(width, 1ULL * lanes * run)) * run;
  }

  /// The lane's items of a row, with zeros past its width.
  Tuple load_slice(const linalg::MatrixArgument& matrix, const Position& start, unsigned width) const {
    Tuple slice;
    for (unsigned k = 0; k < slice_items(width); k += run) {
      const bool is_whole = (k + run) * lanes <= width;
      const Word own = is_whole ? column(k) : minimum(column(k), width - run);
      for (const Item& item : matrix.load_run(start + matrix.step(0, own), run))
        slice.push_back(is_whole ? item[0] : select(column(k) < width, item[0], 0));
    }
    return slice;
  }

  /// Each value's sum over the crew, with the same bits in every lane.
  Tuple sum_lanes(Tuple values) const {
    for (unsigned apart = 1; apart < lanes_in_subgroup; apart *= 2)
      values = map_list(values, [&](const Value<>& own) { return own + subgroup_shuffle_xor(own, apart); });
    if (lanes_in_subgroup == lanes) return values;
    const InOut<> shared = Shared<>(values[0].type(), crew_workgroup_threads * values.size()).unchecked();
    shared_barrier();
    for (unsigned k = 0; k < values.size(); ++k) shared.store(local_index() + k * crew_workgroup_threads, values[k]);
    shared_barrier();
    return make_list(values.size(), [&](unsigned k) {
      const Word first = local_index() / lanes * lanes + k * crew_workgroup_threads;
      return horizontal_sum(Vector<>(make_list(
          lanes / lanes_in_subgroup, [&](unsigned group) { return shared[first + group * lanes_in_subgroup]; })));
    });
  }
};

Value<> slice_product(const Tuple& a, const Tuple& b) {
  Item sum = {a[0] * b[0]};
  for (unsigned k = 1; k < a.size(); ++k) sum = linalg::plus_product(sum, {a[k]}, {b[k]});
  return sum[0];
}

void attend_by_crews(const AttentionJob& job, const CrewTiling& tiling) {
  const AttentionPart part = job.part(workgroup_index<UIndex>(), tiling.rows * tiling.row_crews());
  const Word crew = local_index() / tiling.lanes;
  const Word key_crew = crew / tiling.row_crews();
  const Position first_row = part.row + crew % tiling.row_crews() * tiling.rows;
  const auto each_row = [&](const auto& make) { return make_list(tiling.rows, make); };
  const std::vector<Tuple> queries = each_row(
      [&](unsigned r) { return tiling.load_slice(job.queries, job.query(part, first_row + r), job.key_width); });
  const std::vector<Position> seen = each_row([&](unsigned r) { return job.seen(part, first_row + r); });
  auto softmaxes = each_row([&](unsigned) { return RunningSoftmax(job.type()); });
  auto sums =
      each_row([&](unsigned) { return TupleVar(linalg::zero_item(job.type(), tiling.slice_items(job.value_width))); });

  for_({part.first_key, part.end_key, tiling.keys * tiling.key_crews}, [&](const Position& step) {
    const Position first = step + key_crew * tiling.keys;
    // Keys that are not in use may hold anything, so the last stands in for them.
    const auto load = [&](const linalg::MatrixArgument& from, unsigned width) {
      return make_list(tiling.keys, [&](unsigned k) {
        return tiling.load_slice(from, from.start(part.matrix) + from.step(minimum(first + k, part.end_key - 1), 0),
                                 width);
      });
    };
    const std::vector<Tuple> keys = load(job.keys, job.key_width);
    const std::vector<Tuple> values = load(job.values, job.value_width);
    const Tuple products = tiling.sum_lanes(make_list(1ULL * tiling.rows * tiling.keys, [&](unsigned k) {
      return slice_product(queries[k / tiling.keys], keys[k % tiling.keys]);
    }));
    for (unsigned r = 0; r < tiling.rows; ++r) {
      Tuple weights = make_list(tiling.keys, [&](unsigned k) {
        return select(first + k < seen[r], products[r * tiling.keys + k] * job.scale(), hidden_score(job.type()));
      });
      const Value<> shrink = softmaxes[r].add(weights);
      const Tuple before = sums[r].get();
      sums[r].set(make_list(before.size(), [&](unsigned item) {
        return slice_product(joined({shrink}, weights),
                             joined({before[item]}, map_list(values, [&](const Tuple& row) { return row[item]; })));
      }));
    }
  });

  for (unsigned r = 0; r < tiling.rows; ++r) {
    const Tuple own = sums[r].get();
    job.write_row(part, first_row + r, part.piece * tiling.key_crews + key_crew, softmaxes[r].peak.get(),
                  softmaxes[r].total.get(), [&](const AttentionJob::RunWriter& write) {
                    for (unsigned k = 0; k < own.size(); k += tiling.run)
                      write(tiling.column(k), sublist(own, k, tiling.run));
                  });
  }
}

CrewTiling crew_tiling(const Target& target, const AttentionOperands& operands) {
  const unsigned bytes = size_of(operands.keys.items.type());
  const std::uint64_t all_rows = rows_per_matrix(operands);
  const auto rows = static_cast<unsigned>(std::min<std::uint64_t>(std::bit_ceil(all_rows), 4));
  // Wide slices need fewer exchanges for each product, and narrow ones keep more loads in flight.
  const unsigned slice = all_rows >= 16 && bytes <= 4 ? 16 : 8;
  const auto lanes =
      static_cast<unsigned>(std::bit_ceil(ceil_div(std::max(operands.keys.columns, operands.values.columns), slice)));
  return {.rows = rows,
          .keys = rows == 4 ? 2U : 4U,
          .run = has_runs(operands, 16 / bytes) ? 16 / bytes : 1,
          .lanes = lanes,
          .lanes_in_subgroup = std::min(lanes, target.subgroup_size)};
}

}  // namespace

void attend_in_lanes(Stream& stream, const AttentionOperands& operands, const Buffer<>& result) {
  const DeviceProperties& device = stream.device().properties();
  CrewTiling tiling = crew_tiling(device.target, operands);
  const std::uint64_t crews = ceil_div(rows_per_matrix(operands), tiling.rows);
  const std::uint64_t splits = split_count(device, operands, crews * tiling.lanes, 32);
  // The crews that the rows leave idle share out the keys.
  const std::uint64_t idle = std::max<std::uint64_t>(tiling.row_crews() / std::bit_ceil(crews), 1);
  tiling.key_crews = static_cast<unsigned>(std::min(idle, std::bit_floor(splits)));
  const std::uint64_t pieces = ceil_div(splits, tiling.key_crews);
  const AttentionJob job(stream.device(), operands, result, pieces, pieces * tiling.key_crews);
  KernelCall("attention")
      .with(job, tiling)
      .launch(stream, job.count(tiling.rows * tiling.row_crews()), {crew_workgroup_threads, 1},
              [&] { attend_by_crews(job, tiling); });
  job.merge(stream);
}

}  // namespace treadle::nn
