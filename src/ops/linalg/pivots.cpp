#include "ops/linalg/pivots.hpp"

#include "algorithms/linalg/items.hpp"
#include "algorithms/linalg/singular.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

/// `parts` are those of a pivot, and then those of an item of its line. Cholesky's factor holds their square roots.
template <Pivots::Of Factorisation>
Value<> doubt_from(const Tuple& parts) {
  const auto size_at = [&](std::size_t first) {
    const Value<> size = magnitude(sublist(parts, first, parts.size() / 2));
    return Factorisation == Pivots::Of::Cholesky ? size * size : size;
  };
  return doubt_of(size_at(0), size_at(parts.size() / 2), isfinite(parts[parts.size() / 2]) && isfinite(parts.back()));
}

}  // namespace

Array exactly_singular(const Array& matrices, const Array& suspects) {
  const StridedMatrices strided(matrices, batch_of(matrices));
  const auto work = [layout = strided.layout](Stream& stream, const StageData& data) {
    find_singular(stream, in_buffer(layout, data.inputs[0]), data.inputs[1], data.outputs[0]);
  };
  return run_stage({.name = "find_singular",
                    .inputs = {strided.whole, astype(suspects, uint32)},
                    .outputs = {{batch_of(matrices), uint32}},
                    .work = work})[0] != 0;
}

Array are_suspects(const Array& doubts) {
  return (doubts != number_of(Doubt::None)) & (doubts != number_of(Doubt::NotFinite));
}

void refuse_if_any(std::string_view caller, const Array& flags, std::string_view fault) {
  if (flags.size() == 0 || !any(flags).item<bool>()) return;
  const std::string which =
      flags.ndim() == 0 ? "the matrix" : concat("matrix ", argmax(flags).item<std::int64_t>(), " of the batch");
  throw LinAlgError(concat(caller, ": ", which, " is ", fault));
}

bool is_large(const Array& matrices) { return rows_of(matrices) > largest_workgroup_side; }

// Small pivots are usual in large positive definite matrices, such as those of kernel methods, so too many of them
// would pay for the exact test.
Pivots::Pivots(Of factorisation, const Array& factor)
    : has_exact_test_(rows_of(factor) > 1 && (factorisation == Of::Lu || !is_large(factor))),
      diagonal_(main_diagonal(factor)) {
  static const Formula of_lu("pivots", &doubt_from<Of::Lu>);
  static const Formula of_cholesky("pivots", &doubt_from<Of::Cholesky>);
  const Array beside = expand_dims(diagonal_, -1);
  doubts_ = (factorisation == Of::Lu ? of_lu : of_cholesky)(beside, has_exact_test_ ? tril(factor) : beside);
}

Doubt Pivots::doubt(const std::optional<Array>& also_unreliable) const {
  if (doubts_.size() == 0) return Doubt::None;
  Array greatest = max(doubts_);
  if (also_unreliable) greatest = where(*also_unreliable, maximum(greatest, number_of(Doubt::Unreliable)), greatest);
  return static_cast<Doubt>(greatest.item<std::uint32_t>());
}

Array Pivots::are_singular(const Array& matrices) const {
  Array has_zero = any(diagonal_ == 0, -1);
  if (!has_exact_test_ || matrices.size() == 0) return has_zero;
  const Array suspects = are_suspects(max(doubts_, {-2, -1}));
  if (is_large(matrices) && !any(suspects).item<bool>()) return has_zero;
  return has_zero | exactly_singular(matrices, suspects);
}

}  // namespace treadle::linalg
