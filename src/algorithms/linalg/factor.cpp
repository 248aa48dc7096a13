#include "algorithms/linalg/panel.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::linalg {
namespace {

/// Panels update only their own block of columns, so that the rest of the matrix is updated by deep products.
constexpr std::uint64_t block_columns = 256;

struct Elimination {
  Stream& stream;
  const Matrices& a;
  std::optional<Pivoting> pivoting;
  const Update& update;

  /// Factors the columns from `begin` to `end`, `step` at a time, and takes each lot out of the rest of them.
  void run(std::uint64_t begin, std::uint64_t end, std::uint64_t step) const {
    const std::uint64_t diagonal = std::min(end, a.rows);
    for (std::uint64_t first = begin; first < diagonal; first += step) {
      const std::uint64_t width = std::min(step, diagonal - first);
      const std::uint64_t next = first + width;
      if (step == block_columns) {
        run(first, next, panel_width(stream.device().properties(), a, first, pivoting.has_value()));
      } else {
        factor_panel(stream, a, first, width, pivoting);
      }
      if (next == end) return;
      const Matrices right =
          pivoting ? a.block(first, next, width, end - next) : a.block(next, first, end - next, width).adjoint();
      if (pivoting) substitute(stream, a.block(first, first, width, width), {.has_unit_diagonal = true}, right, update);
      update(stream, a.block(next, next, a.rows - next, end - next), a.block(next, first, a.rows - next, width), right);
    }
  }
};

void check_factorable(std::string_view caller, const Matrices& a) {
  a.check(caller);
  if (a.items.type() != DType::F32 && a.items.type() != DType::F64)
    throw TypeError(concat(caller, ": takes f32 or f64, not ", name_of(a.items.type())));
}

}  // namespace

void factor_lu(Stream& stream, const Matrices& a, const Buffer<std::uint32_t>& order,
               const Buffer<std::uint32_t>& pivots, const Update& update) {
  check_factorable("factor_lu", a);
  if (order.size() != a.count() * a.rows || pivots.size() != a.count() * std::min(a.rows, a.columns))
    throw ArgumentError("factor_lu: `order` has an item for each row, and `pivots` one for each item of the diagonal");
  if (order.size() == 0) return;
  const auto own_row = [&](const Value<UIndex>& k) { return cast<std::uint32_t>(k % Param::uindex(a.rows).get()); };
  transform(stream, Source::generate(order.size(), own_row), order);
  Elimination{stream, a, Pivoting{order, pivots}, update}.run(0, a.columns, block_columns);
}

void factor_cholesky(Stream& stream, const Matrices& a, const Update& update) {
  check_factorable("factor_cholesky", a);
  if (a.rows != a.columns)
    throw ArgumentError(concat("factor_cholesky: a matrix of ", a.rows, " by ", a.columns, " is not square"));
  Elimination{stream, a, std::nullopt, update}.run(0, a.columns, block_columns);
}

}  // namespace treadle::linalg
