#include "treadle/ops/products.hpp"

#include "algorithms/linalg/items.hpp"
#include "array/eager/eager.hpp"
#include "array/record/views.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/nn.hpp"
#include "treadle/ops/reductions.hpp"
#include "vendor/product.hpp"

namespace treadle {
namespace linalg {
namespace {

/// A product with one row or one column reads each item once, as a reduction does, and that fuses its operands.
Array summed_products(const Array& a, const Array& b, ItemType result) {
  const ItemType working = ops::working_type(result);
  const Array terms = columns_of(b) == 1 ? astype(a, working) * astype(matrix_transpose(b), working)
                                         : astype(matrix_transpose(a), working) * astype(b, working);
  const std::int64_t axis = columns_of(b) == 1 ? -1 : -2;
  return astype(working == bool_ ? any(terms, axis) : sum(terms, axis, false, working), result);
}

/// A reduction should then go down its transpose's columns, and so through memory in order.
bool is_stored_by_columns(const Matrices& m) {
  return m.rows > 1 && std::abs(m.row_stride) < std::abs(m.column_stride);
}

/// Whether such a product is large enough for the CPU's own kernel, whose sums are vectorised, to beat that reduction.
bool streams_matrix(const Place& place, const Array& a, const Array& b) {
  const std::int64_t lines = rows_of(a) * columns_of(b);
  return place.device() && primitives::is_sequential(*place.device()) && lines >= 64 && columns_of(a) >= 64;
}

/// The vendor's library that would take the product, if any. Those give a result of the factors' type, without TF32.
std::string_view library_for(const Place& place, ItemType factors, ItemType result, const Matrices& a,
                             const Matrices& b, bool allows_tf32) {
  if (factors != result || (a.rows == 1 && b.columns == 1)) return {};
  const std::string_view library = vendor::product_library(place.device(), result.part, a, b);
  return allows_tf32 && result == float32 && library.ends_with("cuBLAS") ? "" : library;
}

/// summed_products(), with the operands exchanged if that reads the left matrix in the order of its memory.
Array summed_in_memory_order(const Array& a, const Array& b, const Matrices& left, ItemType type) {
  if (columns_of(b) != 1 || !is_stored_by_columns(left)) return summed_products(a, b, type);
  return summed_products(matrix_transpose(b), matrix_transpose(a), type);
}

/// The product of matrices of one type, with its items in the given shape.
Array multiplied(const Array& a, const Array& b, const Shape& batch, const Shape& shape, ProductOptions options = {}) {
  // Few sums would fit an 8-bit float.
  options.keeps_sums = (options.keeps_sums || is_float8(a.dtype().part)) && a.dtype() != bool_;
  const ItemType type = {options.keeps_sums ? summed_type(a.dtype().part) : a.dtype().part, a.dtype().is_complex};
  const Place place = common_place("matmul", std::array{a, b});
  if (a.size() == 0 || b.size() == 0) return zeros(shape, type, place);
  // A batch of rows times one matrix is one product, and so is one matrix times a batch of columns.
  const std::int64_t depth = columns_of(a);
  if (!batch.empty() && b.size() == depth * columns_of(b)) {
    return multiplied(with_shape(a, {a.size() / depth, depth}), with_shape(b, {depth, columns_of(b)}), {}, shape,
                      options);
  }
  if (!batch.empty() && a.size() == rows_of(a) * depth && columns_of(b) == 1) {
    return multiplied(with_shape(b, {b.size() / depth, depth}), matrix_transpose(with_shape(a, {rows_of(a), depth})),
                      {}, shape, options);
  }
  // A library would need a computed matrix in memory first, which costs more than a product with a vector does.
  const bool has_vector = rows_of(a) == 1 || columns_of(b) == 1;
  if (has_vector && lazy::is_computed_when_read(columns_of(b) == 1 ? a : b))
    return with_shape(summed_products(a, b, type), shape);
  const StridedMatrices left(a, batch);
  const StridedMatrices right(b, batch);
  const std::string_view library = library_for(place, a.dtype(), type, left.layout, right.layout, options.allows_tf32);
  if (library.empty() && has_vector && !streams_matrix(place, a, b))
    return with_shape(summed_in_memory_order(a, b, left.layout, type), shape);

  const auto work = [first = left.layout, second = right.layout, options, by_library = !library.empty()](
                        Stream& stream, const StageData& data) {
    const Matrices x = in_buffer(first, data.inputs[0]);
    const Matrices y = in_buffer(second, data.inputs[1]);
    if (data.sink) return matrix_product(stream, x, y, *data.sink, options);
    const Buffer<>& result = data.outputs[0];
    if (by_library && vendor::try_product(stream, Matrices::row_major(result, x.rows, y.columns, x.is_complex), x, y))
      return;
    matrix_product(stream, x, y, Sink([&](const SinkItem& item) {
                     result.view().unchecked().store_run(item.rank * x.parts(), Vector<>(item.result));
                   }),
                   options);
  };
  const bool fuses_better =
      !library.empty() && vendor::loses_to_fusion(place.device(), type.part, left.layout, right.layout);
  // A kernel does about 64 terms in the time that it moves an item.
  const std::int64_t least_side = std::min({rows_of(a), columns_of(a), columns_of(b)});
  return run_stage({.name = "matmul" + vendor_note(library) + (fuses_better ? " unless fused" : ""),
                    .inputs = {left.whole, right.whole},
                    .outputs = {{shape, type}},
                    .work = work,
                    .writes_to_sink = library.empty() || fuses_better,
                    .prefers_outputs = fuses_better,
                    .source_copies = 64,
                    .own_bindings = 2,
                    .passes = 1 + static_cast<double>(least_side) / 64})[0];
}

std::pair<Array, Array> of_one_type(std::string_view caller, const Array& a, const Array& b) {
  const ItemType type = ops::promoted(caller, std::array{a, b});
  return {ops::converted(caller, a, type), ops::converted(caller, b, type)};
}

Array product_of_stacks(const Array& a, const Array& b, const ProductOptions& options) {
  const auto refuse = [&](std::string_view reason) {
    throw ArgumentError(concat("matmul: shapes ", shape_text(a.shape()), " and ", shape_text(b.shape()), reason));
  };
  if (a.ndim() == 0 || b.ndim() == 0) refuse(" are not both vectors or matrices; multiply by a number with *");
  auto [x, y] = of_one_type("matmul", a, b);
  if (a.ndim() == 1) x = with_shape(x, {1, a.size()});
  if (b.ndim() == 1) y = with_shape(y, {b.size(), 1});
  if (columns_of(x) != rows_of(y)) refuse(concat(" do not align: ", columns_of(x), " != ", rows_of(y)));
  const Shape batch = broadcast_together("matmul", batch_of(x), batch_of(y));
  Shape shape = batch;
  if (a.ndim() > 1) shape.push_back(rows_of(x));
  if (b.ndim() > 1) shape.push_back(columns_of(y));
  return multiplied(x, y, batch, shape, options);
}

Array scalar_product(const Array& a, const Array& b) {
  return ops::as_strong(a, b.place()) * ops::as_strong(b, a.place());
}

/// The axes that a product leaves of an operand.
struct FreeAxes {
  FreeAxes(const Array& x, const std::vector<std::size_t>& summed) {
    for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
      if (std::ranges::count(summed, axis) != 0) continue;
      axes.push_back(static_cast<std::int64_t>(axis));
      sides.push_back(x.shape()[axis]);
      items *= sides.back();
    }
  }

  Shape axes;
  Shape sides;
  std::int64_t items = 1;
};

Array contracted(std::string_view caller, const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes) {
  const std::vector<std::size_t> first = Axes(a_axes).resolve(caller, a.ndim());
  const std::vector<std::size_t> second = Axes(b_axes).resolve(caller, b.ndim());
  std::int64_t depth = 1;
  bool aligned = first.size() == second.size();
  for (std::size_t k = 0; aligned && k < first.size(); ++k) {
    aligned = a.shape()[first[k]] == b.shape()[second[k]];
    depth *= a.shape()[first[k]];
  }
  if (!aligned) {
    throw ArgumentError(concat(caller, ": shapes ", shape_text(a.shape()), " and ", shape_text(b.shape()),
                               " do not align along the axes ", shape_text(a_axes), " and ", shape_text(b_axes)));
  }
  const FreeAxes rows(a, first);
  const FreeAxes columns(b, second);
  const auto [x, y] = of_one_type(caller, ops::as_strong(a, b.place()), ops::as_strong(b, a.place()));
  return multiplied(with_shape(permute_dims(x, joined(rows.axes, a_axes)), {rows.items, depth}),
                    with_shape(permute_dims(y, joined(b_axes, columns.axes)), {depth, columns.items}), {},
                    joined(rows.sides, columns.sides));
}

}  // namespace

Array matrix_power(const Array& x, std::int64_t exponent) {
  require_square("matrix_power", x);
  if (exponent == 0) return broadcast_to(identity(rows_of(x), x.dtype(), x.place()), x.shape());
  // The powers on the way may not fit a 16-bit float.
  if (const ItemType working = ops::working_type(x.dtype()); exponent > 2 && working != x.dtype())
    return astype(matrix_power(astype(x, working), exponent), x.dtype());
  Array square = exponent < 0 ? inv(x) : x;
  std::optional<Array> power;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t left = exponent < 0 ? 0 - bits : bits;; left /= 2) {
    if (left % 2 == 1) power = power ? matmul(*power, square) : square;
    if (left == 1) return power.value();
    square = matmul(square, square);
  }
}

}  // namespace linalg

Array matmul(const Array& a, const Array& b) {
  if (std::optional<Array> done = lazy::eager::product(a, b)) return std::move(*done);
  return linalg::product_of_stacks(a, b, {});
}

Array nn::matmul(const Array& a, const Array& b, bool tf32) {
  return linalg::product_of_stacks(a, b, {.keeps_sums = true, .allows_tf32 = tf32});
}

Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes) {
  return linalg::contracted("tensordot", a, b, a_axes, b_axes);
}

Array tensordot(const Array& a, const Array& b, std::int64_t axes) {
  if (axes < 0 || std::cmp_greater(axes, std::min(a.ndim(), b.ndim()))) {
    throw ArgumentError(concat("tensordot: cannot sum over ", axes, " axes of the shapes ", shape_text(a.shape()),
                               " and ", shape_text(b.shape())));
  }
  return tensordot(a, b, make_list(axes, [&](std::int64_t k) { return k - axes; }),
                   make_list(axes, [](std::int64_t k) { return k; }));
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return linalg::scalar_product(a, b);
  if (std::optional<Array> done = lazy::eager::product(a, b)) return std::move(*done);
  return linalg::contracted("dot", a, b, {-1}, {b.ndim() == 1 ? -1 : -2});
}

Array inner(const Array& a, const Array& b) {
  return a.ndim() == 0 || b.ndim() == 0 ? linalg::scalar_product(a, b) : linalg::contracted("inner", a, b, {-1}, {-1});
}

Array outer(const Array& a, const Array& b) {
  return with_shape(ops::as_strong(a, b.place()), {a.size(), 1}) * with_shape(ops::as_strong(b, a.place()), {b.size()});
}

Array trace(const Array& x, std::int64_t offset, std::int64_t first, std::int64_t second, OptionalType type) {
  const Array items = diagonal(x, offset, first, second);
  const ItemType wanted = type.value_or(x.dtype());
  if (!ops::is_inexact(wanted)) return sum(items, -1, false, type);
  return astype(linalg::sum_of_items(astype(astype(items, wanted), ops::working_type(wanted)), -1, false).value(),
                wanted);
}

}  // namespace treadle
