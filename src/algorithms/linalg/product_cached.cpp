#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

// The right factor's slice stays in the first cache, and the sums in the second.
constexpr unsigned cached_rows = 192;
constexpr unsigned cached_row_bytes = 1024;
constexpr unsigned cached_depth = 32;
// The innermost loop holds this block of the left factor in 12 of AVX2's 16 registers.
constexpr unsigned held_rows = 3;
constexpr unsigned held_depth = 4;

/// A tile's share of one factor, a slice at a time, with zeros past its edges.
struct CachedSlice {
  CachedSlice(const Factor& factor, const Position& start, const Position& first_line, unsigned capacity)
      : factor(factor),
        start(start + factor.lines.step(first_line, 0)),
        lines(minimum(factor.lines.rows() - first_line, capacity)),
        items(types_of(factor.lines.zero()), 1ULL * capacity * cached_depth) {
    for_({0, capacity * cached_depth, 1, Unroll::Never}, [&](const Word& k) { items.store(k, factor.lines.zero()); });
  }

  void fetch(const Position& first, const Position& depth, unsigned line_step, unsigned inner_step) const {
    const auto copy = [&](const Position& line, const Position& inner) {
      items.store(line * line_step + inner * inner_step,
                  factor.lines.load(start + factor.lines.step(line, first + inner)));
    };
    if (factor.along_depth) {
      for_(0, lines, [&](const Position& line) { for_(0, depth, [&](const Position& k) { copy(line, k); }); });
    } else {
      for_(0, depth, [&](const Position& k) { for_(0, lines, [&](const Position& line) { copy(line, k); }); });
    }
    for_(depth, ceil_div(depth, held_depth) * held_depth, [&](const Position& k) {
      for_(0, lines,
           [&](const Position& line) { items.store(line * line_step + k * inner_step, factor.lines.zero()); });
    });
  }

  const Factor& factor;
  Position start;
  Position lines;
  SharedTuples items;
};

void multiply_cached_tile(const ProductJob& job, unsigned columns) {
  const ProductPart part = job.part(workgroup_index(), cached_rows, columns);
  const CachedSlice left(job.left, part.left, part.row, cached_rows);
  const CachedSlice right(job.right, part.right, part.column, columns);
  const Item zero = job.left.lines.zero();
  const SharedTuples sums(types_of(zero), 1ULL * cached_rows * columns);
  const Position bands = ceil_div(left.lines, held_rows);
  for_(0, bands * (held_rows * columns), [&](const Position& k) { sums.store(k, zero); });

  const auto add_block = [&](const Position& row, const Position& inner) {
    const std::vector<Item> held = make_list(1ULL * held_rows * held_depth, [&](unsigned k) {
      return left.items[row * cached_depth + inner + (k / held_depth * cached_depth + k % held_depth)];
    });
    for_({0, Position(columns), 1, Unroll::Never}, [&](const Position& column) {
      auto totals = make_list(held_rows, [&](unsigned r) { return sums[row * columns + column + r * columns]; });
      for (unsigned k = 0; k < held_depth; ++k) {
        const Item b = right.items[inner * columns + column + k * columns];
        for (unsigned r = 0; r < held_rows; ++r) totals[r] = plus_product(totals[r], held[r * held_depth + k], b);
      }
      for (unsigned r = 0; r < held_rows; ++r) sums.store(row * columns + column + r * columns, totals[r]);
    });
  };
  for_({0, part.depth, cached_depth}, [&](const Position& first) {
    const Position depth = minimum(part.depth - first, cached_depth);
    left.fetch(first, depth, cached_depth, 1);
    right.fetch(first, depth, 1, columns);
    for_(0, bands, [&](const Position& band) {
      for_({0, depth, held_depth}, [&](const Position& inner) { add_block(band * held_rows, inner); });
    });
  });

  for_(0, left.lines, [&](const Position& row) {
    for_(0, right.lines, [&](const Position& column) {
      const Position place = job.destination.placing().step(part.row + row, part.column + column);
      job.destination.write(part.target + place, {sums[row * columns + column]});
    });
  });
}

}  // namespace

void multiply_in_cache(Stream& stream, const ProductJob& job) {
  const unsigned widest = cached_row_bytes / size_of(summed_type(job.type())) / job.left.lines.parts();
  const unsigned columns = job.right.matrices.rows > widest / 2 ? widest : widest / 4;
  KernelCall("matmul").with(job, columns).launch(stream, job.count(cached_rows, columns), {1, 1}, [&] {
    multiply_cached_tile(job, columns);
  });
}

}  // namespace treadle::linalg
