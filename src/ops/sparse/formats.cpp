// Making sparse matrices, and changing their format.
#include <algorithm>

#include "algorithms/sparse/product.hpp"
#include "base/text.hpp"
#include "ops/sparse/entries.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/primitives.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::sparse {
namespace {

void require_vector(std::string_view caller, std::string_view name, const Array& x, std::int64_t length) {
  if (x.shape() == Shape{length}) return;
  throw ArgumentError(
      concat(caller, ": ", name, " has the shape ", shape_text(x.shape()), ", not ", shape_text({length})));
}

/// Whether any is outside [0, end).
Array any_outside(std::string_view caller, std::string_view name, const Array& indices, std::int64_t end) {
  // An empty list has no type of its own.
  if (indices.size() != 0 && (is_float(indices.dtype().part) || indices.dtype() == bool_))
    throw TypeError(concat(caller, ": ", name, " must be integers, not ", indices.dtype().name()));
  return any((indices < 0) | (indices >= end));
}

/// Each entry's position in row-major order, in the narrowest type that holds all.
Array keys_of(const Coo& a) {
  const ItemType type = a.rows * a.columns <= INT32_MAX ? int32 : int64;
  return astype(a.row, type) * a.columns + astype(a.column, type);
}

}  // namespace

void require_indexable(std::string_view caller, std::int64_t entries, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t most = INT32_MAX - tile_length;
  if (rows < 0 || columns < 0)
    throw ArgumentError(concat(caller, ": the shape ", shape_text({rows, columns}), " is negative"));
  if (entries <= most - std::max(rows, columns)) return;
  throw UnsupportedError(concat(caller, ": ", entries, " entries in the shape ", shape_text({rows, columns}),
                                " are too many for 32-bit indices"));
}

Array numbers_below(std::int64_t count, const Array& beside) { return arange(0, count, 1, int32, beside.place()); }

Csr unchecked_csr(const Array& data, const Array& indices, const Array& indptr, std::int64_t columns) {
  const std::int64_t rows = indptr.size() - 1;
  const auto tiles = static_cast<std::int64_t>(ceil_div(static_cast<std::uint64_t>(rows + data.size()), tile_length));
  const Array row_ends = indptr[Slice{1}] + numbers_below(rows, indptr);
  return {data, indices, indptr, astype(searchsorted(row_ends, numbers_below(tiles + 1, indptr) * tile_length), int32),
          columns};
}

Csr compressed(const Coo& a) {
  return unchecked_csr(a.data, a.column, astype(searchsorted(a.row, numbers_below(a.rows + 1, a.row)), int32),
                       a.columns);
}

Places::Places(const Coo& a) : rows_(a.rows), columns_(a.columns) {
  std::tie(keys_, order_) = primitives::sort_pairs(keys_of(a), numbers_below(a.row.size(), a.row));
  eval(keys_, order_);
  if (keys_.size() == 0) return;
  const Array starts = astype(flatnonzero(keys_[Slice{1}] != keys_[Slice{0, -1}]), int32) + 1;
  const auto one = [&](std::int64_t number) { return full({1}, number, int32, keys_.place()); };
  offsets_ = concatenate({one(0), starts, one(keys_.size())});
  if (starts.size() + 1 != keys_.size()) keys_ = take(keys_, offsets_[Slice{0, -1}]);
}

Array Places::sums(const Array& numbers) const {
  const Array sorted = take(numbers, order_);
  return keys_.size() == sorted.size() ? sorted : segment_sums(sorted, offsets_);
}

Coo Places::matrix(const Array& data) const {
  return {data, astype(floor_divide(keys_, columns_), int32), astype(keys_ % columns_, int32), rows_, columns_};
}

Coo coo(const Array& data, const Array& row, const Array& column, std::int64_t rows, std::int64_t columns) {
  require_indexable("coo", data.size(), rows, columns);
  require_vector("coo", "data", data, data.size());
  require_vector("coo", "row", row, data.size());
  require_vector("coo", "col", column, data.size());
  if ((any_outside("coo", "row", row, rows) | any_outside("coo", "col", column, columns)).item<bool>())
    throw ArgumentError(concat("coo: an index is outside the shape ", shape_text({rows, columns})));
  const Place place = common_place("coo", std::array{data, row, column});
  return {data.to_device(place), astype(row, int32).to_device(place), astype(column, int32).to_device(place), rows,
          columns};
}

Csr csr(const Array& data, const Array& indices, const Array& indptr, std::int64_t columns) {
  require_vector("csr", "indptr", indptr, std::max<std::int64_t>(indptr.size(), 1));
  require_indexable("csr", data.size(), indptr.size() - 1, columns);
  require_vector("csr", "data", data, data.size());
  require_vector("csr", "indices", indices, data.size());
  const Array is_wrong = any_outside("csr", "indptr", indptr, data.size() + 1) | (indptr[0] != 0) |
                         (indptr[-1] != data.size()) | any(indptr[Slice{1}] < indptr[Slice{0, -1}]);
  const Array is_outside = any_outside("csr", "indices", indices, columns);
  if ((is_wrong | is_outside).item<bool>()) {
    throw ArgumentError(is_wrong.item<bool>()
                            ? concat("csr: indptr does not ascend from 0 to the ", data.size(), " entries")
                            : concat("csr: an index is outside 0 to ", columns - 1));
  }
  const Place place = common_place("csr", std::array{data, indices, indptr});
  return unchecked_csr(data.to_device(place), astype(indices, int32).to_device(place),
                       astype(indptr, int32).to_device(place), columns);
}

Coo from_dense(const Array& x) {
  if (x.ndim() != 2) throw ArgumentError(concat("a sparse matrix has two axes, not the shape ", shape_text(x.shape())));
  const Array keys = flatnonzero(x);
  const std::int64_t columns = x.shape()[1];
  require_indexable("from_dense", keys.size(), x.shape()[0], columns);
  return {take(x, keys), astype(floor_divide(keys, columns), int32), astype(keys % columns, int32), x.shape()[0],
          columns};
}

Array to_dense(const Coo& a) {
  Array dense = zeros({a.rows, a.columns}, a.data.dtype(), a.data.place());
  const Places places(a);
  const Coo distinct = places.matrix(places.sums(a.data));
  if (distinct.data.size() != 0) put(dense, keys_of(distinct), distinct.data);
  return dense;
}

Coo diags(const std::vector<Array>& diagonals, const Shape& offsets, std::int64_t rows, std::int64_t columns) {
  if (diagonals.empty() || diagonals.size() != offsets.size())
    throw ArgumentError(concat("diags: there are ", diagonals.size(), " diagonals and ", offsets.size(), " offsets"));
  require_indexable("diags", 0, rows, columns);
  const Place place = common_place("diags", diagonals);
  std::vector<Array> data;
  std::vector<Array> row;
  std::vector<Array> column;
  std::int64_t entries = 0;
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    const std::int64_t offset = offsets[k];
    if (offset < -rows || offset > columns || std::ranges::count(offsets, offset) != 1)
      throw ArgumentError(
          concat("diags: the offset ", offset, " is repeated or outside the shape ", shape_text({rows, columns})));
    const std::int64_t length = std::min({rows, columns, rows + offset, columns - offset});
    const Array& given = diagonals[k];
    if (given.ndim() > 1 || (given.size() != 1 && given.size() < length))
      throw ArgumentError(
          concat("diags: diagonal ", offset, " has ", length, " items, not the shape ", shape_text(given.shape())));
    require_indexable("diags", entries += length, rows, columns);
    data.push_back(broadcast_to(ravel(given)[Slice{0, length}], {length}).to_device(place));
    row.push_back(numbers_below(length, data.back()) + std::max<std::int64_t>(-offset, 0));
    column.push_back(row.back() + offset);
  }
  return without_zeros({concatenate(data), concatenate(row), concatenate(column), rows, columns});
}

Coo to_coo(const Csr& a) {
  const Array row = astype(searchsorted(a.indptr[Slice{1}], numbers_below(a.data.size(), a.indptr), "right"), int32);
  // Each use would otherwise search again.
  eval(row);
  return {a.data, row, a.indices, a.rows(), a.columns};
}

Csr to_csr(const Coo& a) {
  const Places places(a);
  return compressed(places.matrix(places.sums(a.data)));
}

Csr group_by_row(const Coo& a) {
  const auto [row, order] = primitives::sort_pairs(a.row, numbers_below(a.row.size(), a.row));
  return compressed({take(a.data, order), row, take(a.column, order), a.rows, a.columns});
}

Coo without_zeros(const Coo& a) {
  const Array kept = flatnonzero(a.data);
  if (kept.size() == a.data.size()) return a;
  return {take(a.data, kept), take(a.row, kept), take(a.column, kept), a.rows, a.columns};
}

}  // namespace treadle::sparse
