// What rests on LU and Cholesky, on the device.
#include <numbers>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/pivots.hpp"
#include "ops/linalg/scaling.hpp"
#include "ops/linalg/small_solves.hpp"
#include "treadle/algorithms/linalg/factor.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"
#include "vendor/decompositions.hpp"
#include "vendor/product.hpp"

namespace treadle::linalg {
namespace {

/// A Stage that overwrites a copy of matrices, which it stores by columns.
class InPlace {
 public:
  /// `depth` is the side of the matrix that is factored or solved with.
  InPlace(std::string_view name, const Array& x, std::int64_t depth) : layout_(StridedMatrices(x, batch_of(x)).layout) {
    const Array by_columns = matrix_transpose(x);
    layout_.offset = 0;
    layout_.row_stride = 1;
    layout_.column_stride = rows_of(x);
    layout_.batch = {{layout_.count(), rows_of(x) * columns_of(x)}};
    // No update is larger than half of each side.
    const auto half = static_cast<std::uint64_t>(depth + 1) / 2;
    library_ = vendor::product_library(x.place().device(), x.dtype().part, layout_.block(0, 0, half, half),
                                       layout_.block(0, 0, half, layout_.columns));
    stage = {.name = concat(name, vendor_note(library_)),
             .inputs = {by_columns},
             .outputs = {{by_columns.shape(), x.dtype()}},
             .work = {},
             .overwrites_input = 1,
             .passes = 2 + static_cast<double>(depth) / 32};
  }

  /// Gives the matrices, and then the stage's other outputs.
  std::vector<Array> run(std::function<void(Stream&, const StageData&, const Matrices&, const Update&)> work) {
    const auto with_vendor = [](Stream& stream, const Matrices& c, const Matrices& a, const Matrices& b) {
      if (!vendor::try_subtract_product(stream, c, a, b)) subtract_product(stream, c, a, b);
    };
    stage.work =
        [work = std::move(work), layout = layout_, update = library_.empty() ? Update(subtract_product) : with_vendor](
            Stream& stream, const StageData& data) { work(stream, data, in_buffer(layout, data.outputs[0]), update); };
    std::vector<Array> results = run_stage(std::move(stage));
    results[0] = matrix_transpose(results[0]);
    return results;
  }

  Stage stage;

 private:
  Matrices layout_;
  std::string_view library_;
};

/// As factor_lu() gives them.
struct PackedLu {
  Array triangles;
  Array order;
  Array pivots;
  /// If there are any, each row of the matrix was divided by 2 to its own before it was factored.
  std::optional<Array> row_exponents{};

  Pivots examined() const { return {Pivots::Of::Lu, matrix_transpose(triangles)}; }
};

/// A vendor's library makes no promise about NaN, so it is used only where the pivots are examined afterwards.
PackedLu packed_lu(const Array& x, bool may_use_vendor) {
  const std::int64_t diagonal = std::min(rows_of(x), columns_of(x));
  InPlace job("lu", x, diagonal);
  job.stage.outputs.push_back({batch_of(x, {rows_of(x)}), uint32});
  job.stage.outputs.push_back({batch_of(x, {diagonal}), uint32});
  const auto results = job.run([=](Stream& stream, const StageData& data, const Matrices& a, const Update& update) {
    if (may_use_vendor && vendor::cusolver_lu(stream, a, data.outputs[1], data.outputs[2])) return;
    factor_lu(stream, a, Buffer<std::uint32_t>(data.outputs[1]), Buffer<std::uint32_t>(data.outputs[2]), update);
  });
  return {results[0], results[1], results[2]};
}

/// What to take from the exponents of each row, so that no multiplier underflows and no sum overflows merely because
/// whole rows are very small or large. Ordinary rows are left alone, so that the pivots are the usual ones.
Array equilibrating_exponents(const Array& x) {
  const bool is_single = x.dtype().part == DType::F32;
  // A row is lifted to within `spread` of the largest, and all are lowered until that is under `highest`.
  const int spread = is_single ? 48 : 480;
  const int highest = is_single ? 96 : 960;
  const Array rows = greatest_exponent(x, -1);
  const Array top = max(rows, -2, true);
  return maximum(top - highest, 0) + minimum(rows - (maximum(top, 0) - spread), 0);
}

PackedLu equilibrated_lu(const Array& x) {
  const Array exponents = equilibrating_exponents(x);
  PackedLu factors = packed_lu(Scaled{x, -exponents}.value(), false);
  factors.row_exponents = exponents;
  return factors;
}

/// Solves with each triangle of `a` in turn. `b` has the whole batch.
Array substituted(const Array& a, const std::vector<Triangle>& triangles, const Array& b) {
  const StridedMatrices matrices(a, batch_of(b));
  InPlace job("substitute", b, rows_of(a));
  job.stage.inputs.push_back(matrices.whole);
  return job.run([triangles, layout = matrices.layout](Stream& stream, const StageData& data, const Matrices& x,
                                                       const Update& update) {
    const Matrices factors = in_buffer(layout, data.inputs[0]);
    for (const Triangle triangle : triangles) {
      if (!vendor::cusolver_substitute(stream, factors, triangle, x)) substitute(stream, factors, triangle, x, update);
    }
  })[0];
}

Array solved(const PackedLu& factors, const Array& b) {
  if (b.size() == 0) return b;
  Array sides = astype(b, factors.triangles.dtype());
  if (factors.row_exponents) sides = Scaled{sides, -*factors.row_exponents}.value();
  const Array order = broadcast_to(expand_dims(factors.order, -1), batch_of(b, {rows_of(b), 1}));
  return astype(substituted(factors.triangles, {{.has_unit_diagonal = true}, {.is_lower = false}},
                            take_along_axis(sides, order, -2)),
                b.dtype());
}

/// For each matrix. Pivots of f32 cast doubt on many regular matrices, and for large ones it costs far less to clear
/// that by factoring again in f64 than by the exact test.
Array are_singular(const Array& a, const PackedLu& factors) {
  const Pivots pivots = factors.examined();
  if (is_large(a) && widest(a).dtype() != factors.triangles.dtype() && pivots.doubt() != Doubt::None)
    return equilibrated_lu(widest(a)).examined().are_singular(a);
  return pivots.are_singular(a);
}

/// Throws if a matrix is singular. It waits once if all pivots are sound, and else takes more care.
PackedLu regular_lu(std::string_view caller, const Array& a, const std::optional<Array>& needs_more_range = {}) {
  PackedLu factors = packed_lu(a, true);
  const Doubt doubt = factors.examined().doubt(needs_more_range);
  if (doubt >= Doubt::Unreliable) factors = equilibrated_lu(widest(a));
  if (doubt != Doubt::None) refuse_if_any(caller, are_singular(a, factors), "singular");
  return factors;
}

/// The upper triangle is unspecified.
Array cholesky_factor(const Array& x) {
  return InPlace("cholesky", x, rows_of(x))
      .run([](Stream& stream, const StageData&, const Matrices& a, const Update& update) {
        if (!vendor::cusolver_cholesky(stream, a)) factor_cholesky(stream, a, update);
      })[0];
}

Array hermitian_from_lower(const Array& x) {
  const Array below = tril(x, -1);
  return where(identity(rows_of(x), bool_, x.place()), real(x), below + adjoint(below));
}

/// A system's two sides in one type, with the right one as matrices of the whole batch.
struct System {
  System(std::string_view caller, const Array& matrices, const Array& sides) : is_vector(sides.ndim() == 1) {
    require_square(caller, matrices);
    const ItemType type = promote_types(decomposed_type(matrices), decomposed_type(sides));
    a = astype(matrices, type);
    b = astype(is_vector ? expand_dims(sides, 1) : sides, type);
    if (b.ndim() < 2 || rows_of(b) != rows_of(a)) {
      throw ArgumentError(
          concat(caller, ": shapes ", shape_text(a.shape()), " and ", shape_text(sides.shape()), " do not align"));
    }
    b = broadcast_to(b, joined(broadcast_together(caller, batch_of(a), batch_of(b)), {rows_of(b), columns_of(b)}));
  }

  Array shaped(const Array& solution) const { return is_vector ? squeeze(solution, -1) : solution; }

  bool is_vector;
  Array a;
  Array b;
};

Array identities_like(const Array& x) { return broadcast_to(identity(rows_of(x), x.dtype(), x.place()), x.shape()); }

/// Each determinant is the product of a row of `fraction`, times 2^exponent.
Scaled determinant_factors(std::string_view caller, const Array& x) {
  require_square(caller, x);
  const Array a = astype(x, decomposed_type(x));
  if (a.size() == 0) return {main_diagonal(a), zeros(batch_of(a), int32, a.place())};
  if (is_small_system(a)) {
    const Array exponents = equilibrating_exponents(a);
    const auto [pivots, doubts] = small_pivots(Scaled{a, -exponents}.value());
    const Array is_singular = any(pivots == 0, -1) | exactly_singular(a, are_suspects(doubts));
    return {where(expand_dims(is_singular, -1), 0, pivots), sum(exponents, {-2, -1}, false, int32)};
  }
  const PackedLu factors = equilibrated_lu(a);
  const Array diagonal = main_diagonal(factors.triangles);
  // Each exchange of rows changes the sign.
  const Array with_signs = where(factors.pivots == arange(0, rows_of(x), 1, uint32, x.place()), diagonal, -diagonal);
  return {where(expand_dims(are_singular(a, factors), -1), 0, with_signs),
          sum(factors.row_exponents.value(), {-2, -1}, false, int32)};
}

}  // namespace

Array cholesky(const Array& x, bool upper) {
  require_square("cholesky", x);
  // The transpose of a Hermitian matrix is Hermitian, and has the transpose of U as its L.
  const Array a = astype(upper ? matrix_transpose(x) : x, decomposed_type(x));
  if (const auto small = is_small_system(a) ? small_cholesky(a, [&] { return hermitian_from_lower(a); }) : std::nullopt)
    return upper ? matrix_transpose(*small) : *small;
  Array factor = cholesky_factor(a);
  const Doubt doubt = Pivots(Pivots::Of::Cholesky, factor).doubt();
  if (doubt >= Doubt::Unreliable && widest(a).dtype() != a.dtype()) factor = cholesky_factor(widest(a));
  if (doubt != Doubt::None) {
    refuse_if_any("cholesky", Pivots(Pivots::Of::Cholesky, factor).are_singular(hermitian_from_lower(a)),
                  "not positive definite");
  }
  return astype(upper ? triu(matrix_transpose(factor)) : tril(factor), a.dtype());
}

Lu lu(const Array& x) {
  require_matrices("lu", x);
  const PackedLu factors = packed_lu(astype(x, decomposed_type(x)), false);
  const std::int64_t diagonal = factors.pivots.shape().back();
  const Array l = tril(factors.triangles.at({ellipsis, Slice{0, diagonal}}), -1);
  return {.rows = argsort(factors.order),
          .l = l + eye(rows_of(x), diagonal, 0, l.dtype(), x.place()),
          .u = triu(factors.triangles.at({ellipsis, Slice{0, diagonal}, Slice{}}))};
}

Array det(const Array& x) {
  const Scaled factors = determinant_factors("det", x);
  const Scaled product = product_of_rows(factors.fraction);
  return Scaled{product.fraction, product.exponent + factors.exponent}.value();
}

std::pair<Array, Array> slogdet(const Array& x) {
  const Scaled factors = determinant_factors("slogdet", x);
  const Array logarithm = sum(log(abs(factors.fraction)), -1);
  // Adding 0 turns -0 into 0.
  return {prod(sign(factors.fraction), -1) + 0,
          logarithm + astype(factors.exponent, logarithm.dtype()) * std::numbers::ln2};
}

Array unchecked_inverse(const Array& x) {
  const Array a = astype(x, decomposed_type(x));
  const PackedLu factors = equilibrated_lu(a);
  return where(expand_dims(are_singular(a, factors), Shape{-2, -1}), NAN, solved(factors, identities_like(a)));
}

Array unchecked_solution(const Array& a, const Array& b) {
  return is_small_system(a, columns_of(b)) ? eliminated("solve", a, b).first : solved(packed_lu(a, true), b);
}

Array inv(const Array& x) {
  require_square("inv", x);
  const Array a = astype(x, decomposed_type(x));
  if (const auto small = is_small_system(a, rows_of(a)) ? small_solution("inv", a, {}) : std::nullopt) return *small;
  return solved(regular_lu("inv", a), identities_like(a));
}

Array solve(const Array& a, const Array& b) {
  const System system("solve", a, b);
  // A matrix that is broadcast is factored only once.
  if (batch_of(system.a) == batch_of(system.b) && system.b.size() != 0 &&
      is_small_system(system.a, columns_of(system.b))) {
    if (const auto small = small_solution("solve", system.a, system.b)) return system.shaped(*small);
  }
  // The sums of a substitution may be far larger than both the right side and the solution.
  constexpr double near_overflow = 0x1p100;
  const bool is_single = system.a.dtype().part == DType::F32;
  const auto needs_more_range = is_single ? std::optional(any(abs(system.b) > near_overflow)) : std::nullopt;
  return system.shaped(solved(regular_lu("solve", system.a, needs_more_range), system.b));
}

Array solve_triangular(const Array& a, const Array& b, bool lower, bool unit_diagonal) {
  const System system("solve_triangular", a, b);
  if (!unit_diagonal) refuse_if_any("solve_triangular", any(main_diagonal(system.a) == 0, -1), "singular");
  if (system.b.size() == 0) return system.shaped(system.b);
  // Right sides near the largest float are scaled down, so that a partial sum does not overflow where no result does.
  const int highest = system.b.dtype().part == DType::F32 ? 112 : 1008;
  const Array excess = maximum(greatest_exponent(system.b, -2) - highest, 0);
  const Array scaled = substituted(system.a, {{lower, unit_diagonal}}, Scaled{system.b, -excess}.value());
  return system.shaped(Scaled{scaled, excess}.value());
}

}  // namespace treadle::linalg
