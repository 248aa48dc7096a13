// A few rows times quantized weights. Within a group, x . (scale codes + offset) = scale (x . codes) + offset sum(x),
// so the inner loop multiplies by bare codes. A word holds codes of one column, so nothing is summed across lanes
// there.
#include <bit>
#include <numeric>

#include "algorithms/nn/quantized.hpp"
#include "base/lists.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::nn {
namespace {

/// So many rows of x share one pass over the codes.
constexpr std::uint64_t most_shared_rows = 4;

/// A code that is put into the significand of a power of two, with its lowest bit worth 1, is a float that is too
/// large by that power. Masking and subtracting cost a GPU far less than shifting and converting.
Tuple codes_as_floats(const Word& word, unsigned bits, DType type) {
  return make_list(32 / bits, [&](unsigned k) {
    const unsigned low = k * bits % 16;
    const std::uint32_t power = (127 + 23 - low) << 23;
    const Word half = k * bits < 16 ? word : word >> 16;
    return cast(bitcast<float>((half & (((1U << bits) - 1) << low)) | power) - std::bit_cast<float>(power), type);
  });
}

/// Adds the products of a word's codes with each row's items of x to that row's sum.
Tuple plus_word(Tuple sums, const Word& word, const std::vector<Tuple>& x, unsigned bits) {
  const Tuple codes = codes_as_floats(word, bits, sums[0].type());
  for (unsigned r = 0; r < sums.size(); ++r) {
    for (unsigned k = 0; k < codes.size(); ++k) sums[r] = linalg::plus_product({sums[r]}, {x[r][k]}, {codes[k]})[0];
  }
  return sums;
}

struct RowsJob {
  RowsJob(const Buffer<>& x, const PackedWeights& weights, const Sink& sink)
      : x(x),
        weights(weights),
        depth(Param::uindex(weights.groups() * weights.group_size)),
        rows(Param::uindex(x.size() / depth.number().bits)),
        columns(Param::uindex(weights.columns)),
        shared_rows(static_cast<unsigned>(std::min(std::bit_ceil(rows.number().bits), most_shared_rows))),
        destination("quantized_matmul", {.items = {}, .rows = 1, .columns = rows.number().bits * weights.columns}, sink,
                    x.type()) {}
  void add_to(KernelCall& call) const { call.with(x, weights, depth, rows, columns, shared_rows, destination); }

  std::uint64_t bands() const { return ceil_div(rows.number().bits, shared_rows); }

  // In the kernel. Workgroups that read the same codes are neighbours, so that the later ones find them in the cache.
  Position strip() const { return workgroup_index<UIndex>() / ceil_div(rows.get(), shared_rows); }
  Position row(unsigned r) const {
    return workgroup_index<UIndex>() % ceil_div(rows.get(), shared_rows) * shared_rows + r;
  }
  Tuple zeros() const { return linalg::zero_item(weights.type(), shared_rows); }

  /// Each row's items that meet one row of words. They are added to `totals` too.
  std::vector<Tuple> load_x(const Position& word_row, TupleVar& totals) const {
    const unsigned each = weights.codes_per_word();
    const std::vector<Tuple> items = make_list(shared_rows, [&](unsigned r) {
      const Position first = minimum(row(r), rows.get() - 1) * depth.get() + word_row * each;
      return linalg::cast_item(x.view().unchecked().load_run(first, each).lanes(), weights.type());
    });
    totals.set(linalg::item_sum(totals.get(),
                                map_list(items, [](const Tuple& own) { return horizontal_sum(Vector<>(own)); })));
    return items;
  }

  /// Adds a group's share to one sum, from its products with the codes and the total of x.
  Value<> plus_group(const Value<>& sum, const Value<>& products, const Value<>& total, const Value<>& scale,
                     const Value<>& offset) const {
    return multiply_add(products, cast(scale, weights.type()), multiply_add(total, cast(offset, weights.type()), sum));
  }

  void write(unsigned r, const Position& column, const Value<>& sum) const {
    destination.write(row(r) * columns.get() + column, {{sum}});
  }

  Buffer<> x;
  PackedWeights weights;
  Param depth;
  Param rows;
  Param columns;
  unsigned shared_rows;
  linalg::Destination destination;
};

/// A workgroup takes 32 columns, which are one cache line of words, and its slices of threads take turns down them.
struct StripTiling {
  static constexpr unsigned threads = 256;
  static constexpr unsigned columns = 32;

  unsigned run;    ///< A thread's columns.
  unsigned chunk;  ///< The codes of a column that it takes in one turn. They are of one group.

  unsigned lanes() const { return columns / run; }
  unsigned slices() const { return threads / lanes(); }
};

void multiply_strip(const RowsJob& job, const StripTiling& tiling, const primitives::Divisor& chunks_per_group) {
  const PackedWeights& weights = job.weights;
  const Position first_column = job.strip() * StripTiling::columns;
  const Position column =
      minimum(first_column + local_index() % tiling.lanes() * tiling.run, job.columns.get() - tiling.run);
  const auto load = [&](const Buffer<>& from, const Position& row) {
    return from.view().unchecked().load_run(row * job.columns.get() + column, tiling.run).lanes();
  };
  const unsigned chunk_words = tiling.chunk / weights.codes_per_word();
  auto sums = make_list(tiling.run, [&](unsigned) { return TupleVar(job.zeros()); });
  for_({Position(local_index() / tiling.lanes()), job.depth.get() / tiling.chunk, tiling.slices()},
       [&](const Position& chunk) {
         const auto words =
             make_list(chunk_words, [&](unsigned k) { return load(weights.codes, chunk * chunk_words + k); });
         const Position group = chunks_per_group.divide(chunk).quotient;
         const Tuple scales = load(weights.scales, group);
         const Tuple offsets = load(weights.offsets, group);
         TupleVar totals(job.zeros());
         std::vector<Tuple> products(tiling.run, job.zeros());
         for (unsigned k = 0; k < chunk_words; ++k) {
           const std::vector<Tuple> x = job.load_x(chunk * chunk_words + k, totals);
           for (unsigned c = 0; c < tiling.run; ++c) products[c] = plus_word(products[c], words[k][c], x, weights.bits);
         }
         for (unsigned c = 0; c < tiling.run; ++c) {
           sums[c].set(make_list(job.shared_rows, [&](unsigned r) {
             return job.plus_group(sums[c].get()[r], products[c][r], totals.get()[r], scales[c], offsets[c]);
           }));
         }
       });

  const InOut<> shared = Shared<>(weights.type(), 1ULL * StripTiling::threads * tiling.run).unchecked();
  for (unsigned r = 0; r < job.shared_rows; ++r) {
    if (r != 0) shared_barrier();
    for (unsigned c = 0; c < tiling.run; ++c) shared.store(local_index() * tiling.run + c, sums[c].get()[r]);
    shared_barrier();
    const Position own = first_column + local_index();
    if_(local_index() < StripTiling::columns && own < job.columns.get() && job.row(r) < job.rows.get(), [&] {
      job.write(r, own, horizontal_sum(Vector<>(make_list(tiling.slices(), [&](unsigned slice) {
                  return shared[local_index() + slice * StripTiling::columns];
                }))));
    });
  }
}

/// On the CPU the loops across a strip are vectorised. It has up to so many sums, which stay in the first cache.
constexpr unsigned most_cached_sums = 4096;

/// plus_word() for vector units, which convert quickly. A code stays where it is in its half of the word, and its item
/// of x is scaled down to match. Each half has its own chain of additions.
Tuple plus_word_in_place(Tuple sums, const Word& word, const std::vector<Tuple>& x, unsigned bits) {
  const unsigned each = 16 / bits;
  for (unsigned r = 0; r < sums.size(); ++r) {
    const auto term = [&](unsigned k) {
      const unsigned low = k % each * bits;
      const Word code = (k < each ? word : word >> 16) & (((1U << bits) - 1) << low);
      return std::pair(cast(cast<std::int32_t>(code), sums[r].type()), x[r][k] * (1.0 / (1U << low)));
    };
    Value<> upper = term(each).first * term(each).second;
    for (unsigned k = 0; k < 2 * each; ++k) {
      Value<>& chain = k < each ? sums[r] : upper;
      if (k != each) chain = multiply_add(term(k).first, term(k).second, chain);
    }
    sums[r] = sums[r] + upper;
  }
  return sums;
}

void multiply_cached_strip(const RowsJob& job, const Position& width, const Position& group_words) {
  const PackedWeights& weights = job.weights;
  const Position first = job.strip() * width;
  const auto across = [&](const std::function<void(const Position&)>& body) {
    for_(0, minimum(job.columns.get() - first, width), body);
  };
  const SharedTuples sums(types_of(job.zeros()), most_cached_sums / job.shared_rows);
  const SharedTuples products(types_of(job.zeros()), most_cached_sums / job.shared_rows);
  across([&](const Position& c) {
    sums.store(c, job.zeros());
    products.store(c, job.zeros());
  });
  for_(0, job.depth.get() / weights.codes_per_word() / group_words, [&](const Position& group) {
    TupleVar totals(job.zeros());
    for_(group * group_words, (group + 1) * group_words, [&](const Position& word_row) {
      const std::vector<Tuple> x = job.load_x(word_row, totals);
      across([&](const Position& c) {
        const Word word = weights.codes.view().unchecked()[word_row * job.columns.get() + first + c];
        products.store(c, plus_word_in_place(products[c], word, x, weights.bits));
      });
    });
    const Tuple total = totals.get();
    across([&](const Position& c) {
      const Position place = group * job.columns.get() + first + c;
      const Value<> scale = weights.scales.view().unchecked()[place];
      const Value<> offset = weights.offsets.view().unchecked()[place];
      const Tuple before = sums[c];
      const Tuple own = products[c];
      sums.store(c, make_list(job.shared_rows,
                              [&](unsigned r) { return job.plus_group(before[r], own[r], total[r], scale, offset); }));
      products.store(c, job.zeros());
    });
  });
  for (unsigned r = 0; r < job.shared_rows; ++r)
    if_(job.row(r) < job.rows.get(), [&] { across([&](const Position& c) { job.write(r, first + c, sums[c][r]); }); });
}

}  // namespace

void multiply_quantized_rows(Stream& stream, const Buffer<>& x, const PackedWeights& weights, const Sink& sink) {
  const DeviceProperties& device = stream.device().properties();
  const RowsJob job(x, weights, sink);
  if (primitives::is_sequential(device)) {
    const std::uint64_t strips =
        round_up(ceil_div(weights.columns, most_cached_sums / job.shared_rows), primitives::core_count(device));
    const Param width = Param::uindex(round_up(ceil_div(weights.columns, strips), 64));
    const Param group_words = Param::uindex(weights.group_size / weights.codes_per_word());
    return KernelCall("quantized_rows")
        .with(job, width, group_words)
        .launch(stream, job.bands() * ceil_div(weights.columns, width.number().bits), {1, 1},
                [&] { multiply_cached_strip(job, width.get(), group_words.get()); });
  }
  // Four loads of 16 bytes are in flight in each thread, unless several rows give it work enough.
  const std::uint64_t chunk = job.shared_rows == 1 ? 4 * weights.codes_per_word() : 8;
  const StripTiling tiling = {weights.columns % 4 == 0 ? 4U : 1U,
                              static_cast<unsigned>(std::gcd(weights.group_size, chunk))};
  const primitives::Divisor chunks_per_group(weights.group_size / tiling.chunk, job.depth.number().bits);
  KernelCall("quantized_rows")
      .with(job, tiling.run, tiling.chunk, chunks_per_group)
      .launch(stream, job.bands() * ceil_div(weights.columns, StripTiling::columns), {StripTiling::threads, 1},
              [&] { multiply_strip(job, tiling, chunks_per_group); });
}

}  // namespace treadle::nn
