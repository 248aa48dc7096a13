#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

/// A vector stands for the square matrix that has it in every row.
Array heights_in(std::string_view caller, const Array& x, std::int64_t k) {
  if (x.ndim() == 0) throw ArgumentError(concat(caller, ": needs at least 1 axis"));
  return height_above_diagonal(x.shape()[x.ndim() == 1 ? 0 : x.ndim() - 2], x.shape().back(), k, x.place());
}

}  // namespace
}  // namespace ops

Array tril(const Array& x, std::int64_t k) { return where(ops::heights_in("tril", x, k) <= 0, x, false); }
Array triu(const Array& x, std::int64_t k) { return where(ops::heights_in("triu", x, k) >= 0, x, false); }

Array diag(const Array& x, std::int64_t k) {
  if (x.ndim() == 2) return diagonal(x, k);
  if (x.ndim() != 1) throw ArgumentError(concat("diag: needs 1 or 2 axes, not ", x.ndim()));
  const std::int64_t side = x.size() + std::abs(std::clamp(k, -Array::most_items, Array::most_items));
  const Array on_diagonal = eye(side, side, k, bool_, x.place());
  return where(on_diagonal, at_positions(x, ops::coordinates({side, side}, k < 0 ? 1 : 0, x.place())), false);
}

}  // namespace treadle
