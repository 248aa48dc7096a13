#include "ops/linalg/small_solves.hpp"

#include "ops/linalg/matrices.hpp"
#include "ops/linalg/matrix_stage.hpp"
#include "ops/linalg/pivots.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "vendor/decompositions.hpp"

namespace treadle::linalg {

bool is_small_system(const Array& a, std::int64_t right_sides) {
  // With many right sides nearly all the work can be done by matrix products.
  constexpr std::int64_t most_terms = 1 << 24;
  const std::int64_t side = rows_of(a);
  return a.size() != 0 && !is_large(a) && (side <= 8 || right_sides <= most_terms / (side * side));
}

std::pair<Array, Array> eliminated(std::string_view caller, const Array& a, const std::optional<Array>& b) {
  const std::int64_t sides = columns_of(b.value_or(a));
  MatrixStage stage(caller, a, (1 + static_cast<double>(sides) / static_cast<double>(rows_of(a))) / 32);
  if (b) stage.add_input(*b);
  stage.add_output({rows_of(a), sides}, a.dtype());
  stage.add_output({static_cast<std::int64_t>(right_side_groups(rows_of(a), sides))}, uint32);
  const auto made = stage.run([](Stream& stream, const MatrixStage::Operands& given) {
    SmallSystem system = {.a = given.inputs[0], .x = given.outputs[0], .doubts = given.outputs[1]};
    if (given.inputs.size() == 2) system.b = given.inputs[1];
    if (!given.may_use_lapack || !vendor::lapack_solve(stream, system)) solve_small(stream, system);
  });
  return {made[0], made[1]};
}

std::optional<Array> small_solution(std::string_view caller, const Array& a, const std::optional<Array>& b) {
  const auto [solution, doubts] = eliminated(caller, a, b);
  const auto doubt = static_cast<Doubt>(greatest_flag(doubts));
  if (doubt == Doubt::MaybeSingular) refuse_if_any(caller, exactly_singular(a, max(doubts, -1)), "singular");
  if (doubt < Doubt::Unreliable) return solution;
  if (widest(a).dtype() == a.dtype()) return std::nullopt;
  const std::optional<Array> wide = small_solution(caller, widest(a), b ? std::optional(widest(*b)) : std::nullopt);
  return wide ? std::optional(astype(*wide, a.dtype())) : std::nullopt;
}

std::optional<Array> small_cholesky(const Array& a, const std::function<Array()>& x) {
  MatrixStage stage("cholesky", a, 1.0 / 64);
  stage.add_output({rows_of(a), rows_of(a)}, a.dtype());
  stage.add_output({}, uint32);
  const auto made = stage.run([](Stream& stream, const MatrixStage::Operands& given) {
    factor_small_cholesky(stream, given.inputs[0], given.outputs[0], given.outputs[1].items);
  });
  const auto doubt = static_cast<Doubt>(greatest_flag(made[1]));
  if (doubt == Doubt::MaybeSingular) refuse_if_any("cholesky", exactly_singular(x(), made[1]), "not positive definite");
  return doubt < Doubt::Unreliable ? std::optional(made[0]) : std::nullopt;
}

std::pair<Array, Array> small_pivots(const Array& a) {
  MatrixStage stage("pivots", a, 1.0 / 32);
  stage.add_output({rows_of(a)}, a.dtype());
  stage.add_output({}, uint32);
  const auto made = stage.run([](Stream& stream, const MatrixStage::Operands& given) {
    solve_small(stream, {.a = given.inputs[0], .pivots = given.outputs[0], .doubts = given.outputs[1]});
  });
  return {made[0], made[1]};
}

}  // namespace treadle::linalg
