// Sums and products of sparse matrices.
#include <map>

#include "algorithms/linalg/items.hpp"
#include "algorithms/sparse/product.hpp"
#include "base/text.hpp"
#include "ops/sparse/entries.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::sparse {
namespace {

[[noreturn]] void refuse_shapes(std::string_view caller, const Shape& a, const Shape& b) {
  throw ArgumentError(concat(caller, ": shapes ", shape_text(a), " and ", shape_text(b), " do not match"));
}

/// Each number of `a` with each of `b`.
Array all_pairs(const Array& a, const Array& b, Array (*operation)(const Array&, const Array&)) {
  return ravel(operation(expand_dims(a, 1), b));
}

}  // namespace

Array matmul(const Csr& a, const Array& x) {
  if (x.ndim() == 0 || x.ndim() > 2 || x.shape()[0] != a.columns)
    refuse_shapes("matmul", {a.rows(), a.columns}, x.shape());
  if (a.data.shape() != a.indices.shape()) refuse_shapes("matmul: data and indices", a.data.shape(), a.indices.shape());
  Shape shape = x.shape();
  shape[0] = a.rows();
  const ItemType type = promote_types(a.data.dtype(), x.dtype());
  if (a.data.size() == 0 || x.size() == 0) return zeros(shape, type, common_place("matmul", std::array{a.data, x}));
  const ItemType summed(linalg::summed_type(type.part), type.is_complex);
  const std::int64_t width = x.size() / a.columns;
  const auto work = [width](Stream& stream, const StageData& data) {
    const TiledRows rows = {data.sources[0], data.inputs[0], data.inputs[1], data.inputs[2]};
    multiply_dense(stream, rows, data.inputs[3], data.outputs[0], width);
  };
  const double terms = static_cast<double>(a.data.size()) * static_cast<double>(width);
  const std::vector<Array> made =
      run_stage({.name = "sparse_matmul",
                 .sources = {{astype(a.data, summed)}},
                 .inputs = {a.indices, a.indptr, a.tiles, astype(x, summed)},
                 .outputs = {{shape, summed}},
                 .work = work,
                 .source_copies = 8,
                 .own_bindings = 1,
                 .passes = 1 + terms / static_cast<double>(std::max(a.data.size(), x.size()))});
  return astype(made[0], type);
}

Array segment_sums(const Array& items, const Array& offsets) {
  const Csr segments = unchecked_csr(items, zeros(items.shape(), int32, offsets.place()), offsets, 1);
  // A complex product with 1 would turn an infinite part into NaN.
  const auto sums = [&](const Array& numbers) {
    Csr terms = segments;
    terms.data = numbers;
    return matmul(terms, ones({1}, numbers.dtype(), numbers.place()));
  };
  return items.dtype().is_complex ? make_complex(sums(real(items)), sums(imag(items))) : sums(items);
}

Array row_sums(const Csr& a) { return segment_sums(astype(a.data, sum(a.data).dtype()), a.indptr); }

Array diagonal(const Csr& a, std::int64_t offset) {
  const std::int64_t bounded = std::clamp(offset, -a.rows(), a.columns);
  const Array on_diagonal = where(a.indices - to_coo(a).row == bounded, a.data, false);
  return segment_sums(on_diagonal, a.indptr)[Slice{std::max<std::int64_t>(-bounded, 0), a.columns - bounded}];
}

Csr combine(std::string_view operation, const Coo& a, const Coo& b) {
  static const std::map<std::string_view, Array (*)(const Array&, const Array&)> operations = {
      {"add", add},
      {"subtract", subtract},
      {"multiply", treadle::multiply},
      {"minimum", minimum},
      {"maximum", maximum}};
  if (!operations.contains(operation)) throw ArgumentError(concat("combine: there is no operation '", operation, "'"));
  if (a.rows != b.rows || a.columns != b.columns) refuse_shapes(operation, {a.rows, a.columns}, {b.rows, b.columns});
  require_indexable(operation, a.data.size() + b.data.size(), a.rows, a.columns);
  const auto apply = operations.at(operation);
  const Array first = concatenate({a.data, zeros_like(b.data, a.data.dtype())});
  const Array second = concatenate({zeros_like(a.data, b.data.dtype()), b.data});
  const Places places({first, concatenate({a.row, b.row}), concatenate({a.column, b.column}), a.rows, a.columns});
  const bool is_linear = operation == "add" || operation == "subtract";
  const Array results = is_linear ? places.sums(apply(first, second)) : apply(places.sums(first), places.sums(second));
  return compressed(without_zeros(places.matrix(results)));
}

Coo multiply(const Coo& a, const Array& x) {
  const Shape shape = {a.rows, a.columns};
  if (broadcast_together("multiply", shape, x.shape()) != shape) refuse_shapes("multiply", shape, x.shape());
  return {a.data * (x.ndim() == 0 ? x : broadcast_to(x, shape).at({a.row, a.column})), a.row, a.column, a.rows,
          a.columns};
}

Coo kron(const Coo& a, const Coo& b) {
  require_indexable("kron", a.data.size() * b.data.size(), a.rows * b.rows, a.columns * b.columns);
  return {all_pairs(a.data, b.data, treadle::multiply), all_pairs(a.row * b.rows, b.row, add),
          all_pairs(a.column * b.columns, b.column, add), a.rows * b.rows, a.columns * b.columns};
}

// Each entry of `a` is expanded into its products with a row of `b`, and those of one place are summed.
Csr matmul(const Csr& a, const Csr& b) {
  if (a.columns != b.rows()) refuse_shapes("matmul", {a.rows(), a.columns}, {b.rows(), b.columns});
  const Array stops = take(b.indptr, a.indices + 1);
  const Array counts = stops - take(b.indptr, a.indices);
  const auto terms = sum(counts).item<std::int64_t>();
  require_indexable("matmul", terms, a.rows(), b.columns);
  const Array left = repeat(numbers_below(a.data.size(), counts), counts);
  const Array right = numbers_below(terms, counts) + take(stops - cumsum(counts, 0, int32), left);
  const Coo products = {take(a.data, left) * take(b.data, right), take(to_coo(a).row, left), take(b.indices, right),
                        a.rows(), b.columns};
  const Places places(products);
  return compressed(without_zeros(places.matrix(places.sums(products.data))));
}

}  // namespace treadle::sparse
