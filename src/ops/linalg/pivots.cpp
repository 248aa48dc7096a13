#include "ops/linalg/pivots.hpp"

#include "algorithms/linalg/items.hpp"
#include "algorithms/linalg/singular.hpp"
#include "base/lists.hpp"
#include "ops/linalg/matrices.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

struct PivotLimits {
  /// Of a pivot over the largest item of its line. That of a singular matrix is epsilon times a factor that grows with
  /// the side and with the spread of the null vectors, so this is generous. Being wrong costs only the exact test.
  double small;
  /// The same for a pivot that is all rounding error. There is no wider type in which to retry f64.
  double lost;
  /// Between this and its reciprocal, no quotient of two items leaves the range.
  double extreme;

  static PivotLimits of(DType type) {
    return type == DType::F32 ? PivotLimits{0x1p-8, 0x1p-20, 0x1p48} : PivotLimits{0x1p-26, 0, 0x1p480};
  }
};

constexpr std::uint32_t number_of(Doubt doubt) { return static_cast<std::uint32_t>(doubt); }

/// `parts` are those of a pivot, and then those of an item of its line. Cholesky's factor holds their square roots.
template <Pivots::Of Factorisation>
Value<> doubt_from(const Tuple& parts) {
  const auto size_at = [&](std::size_t first) {
    const Value<> size = magnitude(sublist(parts, first, parts.size() / 2));
    return Factorisation == Pivots::Of::Cholesky ? size * size : size;
  };
  const Value<> pivot = size_at(0);
  const Value<> item = size_at(parts.size() / 2);
  const PivotLimits limits = PivotLimits::of(pivot.type());
  const Value<bool> is_unreliable = pivot <= item * limits.lost || pivot < 1 / limits.extreme || item > limits.extreme;
  const auto level = [](const Value<bool>& holds, Doubt doubt) {
    return cast<std::uint32_t>(holds) * number_of(doubt);
  };
  return maximum(
      maximum(level(pivot <= item * limits.small, Doubt::MaybeSingular), level(is_unreliable, Doubt::Unreliable)),
      level(!(isfinite(parts[parts.size() / 2]) && isfinite(parts.back())), Doubt::NotFinite));
}

Array exactly_singular(const Array& x, const Array& suspects) {
  const StridedMatrices matrices(x, batch_of(x));
  const auto work = [layout = matrices.layout](Stream& stream, const StageData& data) {
    find_singular(stream, in_buffer(layout, data.inputs[0]), data.inputs[1], data.outputs[0]);
  };
  return run_stage({.name = "find_singular",
                    .inputs = {matrices.whole, astype(suspects, uint32)},
                    .outputs = {{batch_of(x), uint32}},
                    .work = work})[0] != 0;
}

}  // namespace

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
  const Array doubt = max(doubts_, {-2, -1});
  const Array suspects = (doubt != number_of(Doubt::None)) & (doubt != number_of(Doubt::NotFinite));
  if (is_large(matrices) && !any(suspects).item<bool>()) return has_zero;
  return has_zero | exactly_singular(matrices, suspects);
}

}  // namespace treadle::linalg
