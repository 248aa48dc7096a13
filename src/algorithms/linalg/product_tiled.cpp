#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

/// A thread's rows and columns come in groups of this many, which is one wide load from Shared memory.
constexpr unsigned group = 4;

struct Tiling {
  unsigned rows;
  unsigned columns;
  unsigned depth;  ///< Of a slice.
  unsigned thread_rows;
  unsigned thread_columns;
  unsigned residents;
  unsigned padding = 0;  ///< Keeps the threads that transpose a slice in different banks.

  unsigned threads() const { return rows / thread_rows * (columns / thread_columns); }
  void add_to(KernelCall& call) const { call.with(rows, columns, depth, thread_rows, thread_columns, padding); }
};

/// Two slices of a factor in Shared memory: one is read while the next is written.
class SlicePair {
 public:
  SlicePair(const Factor& factor, unsigned run, const Cursor& start, const Position& first_line, unsigned lines,
            const Tiling& tiling)
      : factor_(factor),
        start_(start),
        run_(run),
        lines_(lines),
        depth_(tiling.depth),
        pitch_(lines + (factor.form.along_depth ? tiling.padding : 0)),
        items_(types_of(factor.zero()), 2ULL * depth_ * pitch_) {
    const unsigned side = factor.form.along_depth ? depth_ : lines;
    const unsigned slower_step = tiling.threads() * run / side;
    for (unsigned slower = 0; slower < lines * depth_ / side; slower += slower_step) {
      Word line = local_index() * run / side + slower;
      Word inner = local_index() * run % side;
      if (!factor.form.along_depth) std::swap(line, inner);
      // Lines past the edge repeat the last, and their sums are never written.
      const Position held = minimum(first_line + line, factor.lines() - (factor.form.along_depth ? 1 : run));
      runs_.push_back({held, inner, factor.locate(start, held, inner), inner * pitch_ + line});
    }
  }

  /// The thread's share of the slice that starts at a depth.
  std::vector<Item> fetch(const Position& first) const {
    std::vector<Item> items;
    for (const Run& run : runs_) items = joined(std::move(items), factor_.load(run.source, first, run_));
    return items;
  }

  /// The same for the first slice, with zeros from `end` on.
  std::vector<Item> fetch_below(const Position& end) const {
    std::vector<Item> items;
    for (const Run& run : runs_) {
      const Value<bool> exists = end > run.inner;
      const Cursor source = factor_.locate(start_, run.line, select(exists, run.inner, 0U));
      for (const Item& item : factor_.load(source, 0, run_)) items.push_back(select(exists, item, factor_.zero()));
    }
    return items;
  }

  void keep(const Word& slice, const std::vector<Item>& items) const {
    for (unsigned k = 0; k < items.size(); ++k) {
      const unsigned within = k % run_ * (factor_.form.along_depth ? pitch_ : 1);
      items_.store(slice * (depth_ * pitch_) + runs_[k / run_].place + within, items[k]);
    }
  }

  /// Line `k` of the `count` that a thread has.
  Word line(const Word& thread, unsigned k, unsigned count) const { return thread * group + spread(k, count); }

  std::vector<Item> read(const Word& slice, const Word& inner, const Word& thread, unsigned count) const {
    const Word first = slice * (depth_ * pitch_) + thread * group;
    return make_list(count, [&](unsigned k) { return items_[first + (inner * pitch_ + spread(k, count))]; });
  }

 private:
  struct Run {
    Position line;
    Word inner;
    Cursor source;
    Word place;
  };

  unsigned spread(unsigned k, unsigned count) const { return k / group * (lines_ * group / count) + k % group; }

  const Factor& factor_;
  Cursor start_;
  unsigned run_;
  unsigned lines_;
  unsigned depth_;
  unsigned pitch_;
  SharedTuples items_;
  std::vector<Run> runs_;
};

/// How many items are moved at once.
struct Runs {
  unsigned left;
  unsigned right;
  unsigned result;
};

void multiply_tile(const ProductJob& job, const Tiling& tiling, const Runs& runs) {
  const ProductPart part = job.part(workgroup_index<UIndex>(), tiling.rows, tiling.columns);
  const SlicePair left(job.left, runs.left, part.left, part.row, tiling.rows, tiling);
  const SlicePair right(job.right, runs.right, part.right, part.column, tiling.columns, tiling);
  // 32 neighbouring threads lie 4 by 8, so that they read few distinct items.
  const unsigned blocks_across = tiling.columns / tiling.thread_columns / 8;
  const Word down = local_index() / 32 / blocks_across * 4 + local_index() % 32 / 8;
  const Word across = local_index() / 32 % blocks_across * 8 + local_index() % 8;

  const unsigned width = tiling.thread_columns;
  auto sums = make_list(1ULL * tiling.thread_rows * width, [&](unsigned) { return TupleVar(job.left.zero()); });
  const auto add_slice = [&](const Word& slice, const Operand& depth, Unroll unroll) {
    for_({0, depth, 1, unroll}, [&](const Word& inner) {
      const std::vector<Item> a = left.read(slice, inner, down, tiling.thread_rows);
      const std::vector<Item> b = right.read(slice, inner, across, width);
      for (unsigned k = 0; k < sums.size(); ++k) sums[k].set(plus_product(sums[k].get(), a[k / width], b[k % width]));
    });
  };

  // The short slice comes first, so that the loop tests nothing.
  const Word later_slices = cast<std::uint32_t>((part.depth - 1) / tiling.depth);
  const Position short_depth = part.depth - later_slices * tiling.depth;
  left.keep(0, left.fetch_below(short_depth));
  right.keep(0, right.fetch_below(short_depth));
  shared_barrier();
  for_(0, later_slices, [&](const Word& turn) {
    const std::vector<Item> a = left.fetch(short_depth + turn * tiling.depth);
    const std::vector<Item> b = right.fetch(short_depth + turn * tiling.depth);
    add_slice(turn & 1, tiling.depth, Unroll::Always);
    left.keep(~turn & 1, a);
    right.keep(~turn & 1, b);
    shared_barrier();
  });
  add_slice(later_slices & 1, tiling.depth, Unroll::Never);

  for (unsigned k = 0; k < sums.size(); k += runs.result) {
    job.write(part, left.line(down, k / width, tiling.thread_rows), right.line(across, k % width, width),
              make_list(runs.result, [&](unsigned lane) { return sums[k + lane].get(); }));
  }
}

Tiling tiling_for(const DeviceProperties& device, const ProductJob& job, unsigned bytes) {
  // Large tiles read the least, and small ones keep more of a GPU busy.
  const bool is_large =
      bytes == 4 && job.count(128, 128) >= 96 && std::min(job.left.form.lines, job.right.form.lines) > 64;
  // CUDA gives a thread enough registers for twice the sums, which saves a quarter of the reads of Shared memory.
  const unsigned thread_columns = device.target.tuning.spares_registers ? 16 : 8;
  Tiling tiling = is_large ? Tiling{128, 128, 8, 8, thread_columns, 2} : Tiling{64, 64, 64 / bytes, 4, 4, 0};
  if (device.target.shared_bytes > 16 << 10) tiling.padding = group;
  return tiling;
}

}  // namespace

void multiply_in_tiles(Stream& stream, const ProductJob& job) {
  const unsigned bytes = size_of(summed_type(job.type())) * job.left.form.parts;
  const Tiling tiling = tiling_for(stream.device().properties(), job, bytes);
  const Runs runs = {job.left.run(16 / bytes), job.right.run(16 / bytes), job.destination.run(16 / bytes)};
  KernelCall("matmul")
      .with(job, tiling, runs.left, runs.right, runs.result)
      .launch(stream, job.count(tiling.rows, tiling.columns), {tiling.threads(), 1, tiling.residents},
              [&] { multiply_tile(job, tiling, runs); });
}

}  // namespace treadle::linalg
