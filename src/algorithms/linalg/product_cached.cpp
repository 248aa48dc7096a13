// Matrix products on the CPU. A core has no threads to share a tile among, so one thread packs slices of the factors
// into its cache, and sums a block of the result in vector registers.
#include "algorithms/linalg/cached_matrix.hpp"
#include "algorithms/linalg/product_job.hpp"

namespace treadle::linalg {
namespace {

// The sums and a slice of each factor together fit a second-level cache of 512 KiB.
constexpr unsigned cached_rows = 192;
constexpr unsigned cached_row_bytes = 1024;
constexpr unsigned cached_depth = 128;

void multiply_cached_tile(const ProductJob& job, unsigned most_columns) {
  const ProductPart part = job.part(workgroup_index<UIndex>(), cached_rows, most_columns);
  const Position rows = minimum(job.left.lines() - part.row, cached_rows);
  const Position columns = minimum(job.right.lines() - part.column, most_columns);
  const Item zero = job.left.zero();
  const CachedMatrix left(zero, cached_rows, cached_depth);
  const CachedMatrix right(zero, cached_depth, most_columns);
  const CachedMatrix sums(zero, cached_rows, most_columns);

  const RegisterBlock block(zero[0].type(), zero.size());
  const Position padded_rows = ceil_div(rows, block.rows) * block.rows;
  const Position padded_columns = ceil_div(columns, block.columns) * block.columns;
  right.clear(0, minimum(part.depth, cached_depth), columns, padded_columns);
  sums.clear(0, padded_rows, 0, padded_columns);

  for_({0, part.depth, cached_depth}, [&](const Position& first) {
    const Position depth = minimum(part.depth - first, cached_depth);
    job.left.for_each(part.left, {part.row, rows, first, depth},
                      [&](const Position& line, const Position& k, const Item& item) { left.store(line, k, item); });
    job.right.for_each(part.right, {part.column, columns, first, depth},
                       [&](const Position& line, const Position& k, const Item& item) { right.store(k, line, item); });
    sums.add_product(left, right, rows, columns, depth);
  });

  for_(0, rows, [&](const Position& row) {
    for_(0, columns, [&](const Position& column) {
      const Position place = job.destination.placing().step(part.row + row, part.column + column);
      job.destination.write(part.target + place, {sums.at(row, column)});
    });
  });
}

}  // namespace

void multiply_in_cache(Stream& stream, const ProductJob& job) {
  const unsigned columns = cached_row_bytes / size_of(summed_type(job.type())) / job.left.form.parts;
  KernelCall("matmul").with(job).launch(stream, job.count(cached_rows, columns), {1, 1},
                                        [&] { multiply_cached_tile(job, columns); });
}

}  // namespace treadle::linalg
