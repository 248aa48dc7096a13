#include "passes/tiles/products.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "lang/matrix_layout.hpp"
#include "lang/trace.hpp"

namespace treadle {
namespace passes {
namespace {

using tiles::Distribution;
using tiles::Staged;

Tuple multiply_item_by_item(const TileProduct& product) {
  const Staged a = product.staged_a();
  const Distribution result(product.sides, product.where);
  const DType type = product.sums[0].type();
  TupleVar sums(product.sums);
  for_({0, product.depth(), 1, Unroll::Never}, [&](const tiles::Word& inner) {
    const Tuple left =
        make_list(result.rows.own(), [&](unsigned k) { return cast(a(result.rows.coordinate(k), inner), type); });
    const Tuple right = make_list(
        result.columns.own(), [&](unsigned k) { return cast(product.b(inner, result.columns.coordinate(k)), type); });
    const Tuple before = sums.get();
    sums.set(make_list(before.size(), [&](unsigned k) {
      return plus_product(before[k], left[k / right.size()], right[k % right.size()]);
    }));
  });
  return sums.get();
}

Staged restaged(const Staged& tile, bool by_columns, const Where& where) {
  if (tile.is_transposed == by_columns || size_of(tile.items.type()) == 2) return tile;
  return Staged::copy_of(tile.sides(), tile.read(tile.sides(), where), by_columns, where);
}

}  // namespace

Staged TileProduct::staged_a() const { return a ? *a : Staged::copy_of({sides.rows, depth()}, a_items, false, where); }

std::optional<Staged> TileProduct::tensor_core_a() const {
  if (!a && size_of(type()) == 2 && Distribution({sides.rows, depth()}, where).has_whole_rows()) return std::nullopt;
  return restaged(staged_a(), false, where);
}

Staged TileProduct::tensor_core_b() const { return restaged(b, true, where); }

Tuple TileProduct::words_of_a(unsigned block_row, unsigned inner) const {
  const Distribution held({sides.rows, depth()}, where);
  return pack_words(make_list(
      lang::matrix_items, [&](unsigned k) { return a_items[held.place_in_block(block_row, inner / matrix_side, k)]; }));
}

Value<> plus_product(const Value<>& sum, const Value<>& a, const Value<>& b) {
  return is_float(sum.type()) ? relaxed([&]() -> Value<> { return multiply_add(a, b, sum); }) : a * b + sum;
}

std::pair<tiles::Sides, unsigned> shape_of_product(const ir::Function& function, const ir::Node& node) {
  const auto number = [&](const ir::Node& of, std::size_t k) {
    return static_cast<unsigned>(function[of.operands[k]].immediate);
  };
  const ir::Node& b = function[node.operands[2]];
  const bool is_transposed = (number(node, 1) & ir::TileFactors::b_transposed) != 0;
  return {{number(node, 0), number(b, is_transposed ? 3 : 4)}, number(b, is_transposed ? 4 : 3)};
}

bool uses_warpgroups(const Target& target, std::uint32_t threads, tiles::Sides sides, unsigned depth) {
  return target.matrices.warpgroups && threads >= ir::warpgroup_threads && sides.rows >= 64 &&
         std::min(sides.columns, depth) >= matrix_side;
}

Tuple multiply_tiles(const TileProduct& product, const Target& target, std::uint64_t spare_bytes) {
  const auto [rows, columns] = product.sides;
  const bool may_use_units =
      has_matrix_units(target, product.type()) && (product.type() != DType::F32 || product.allows_tf32);
  if (!may_use_units || std::min(rows, columns) < matrix_side || product.depth() < product.step())
    return multiply_item_by_item(product);
  const Distribution result(product.sides, product.where);
  if (uses_warpgroups(target, result.threads, product.sides, matrix_side)) return multiply_by_warpgroups(product);
  if (target.matrices.cooperative_side == 0) return multiply_by_teams(product);
  if (target.matrices.cooperative_like_teams) return multiply_by_cooperative_teams(product);

  const auto fits = [&](unsigned width) { return 4ULL * rows * width <= spare_bytes; };
  unsigned width = columns;
  while (result.has_whole_rows() && width > matrix_side && !fits(width)) width /= 2;
  const bool has_subgroups = result.threads % target.subgroup_size == 0;
  return fits(width) && has_subgroups ? multiply_by_subgroups(product, target, width) : multiply_item_by_item(product);
}

}  // namespace passes

bool has_matrix_units(const Target& target, DType type) {
  if (target.matrices.cooperative_side != 0)
    return type == DType::F16 || (type == DType::BF16 && target.matrices.cooperative_bf16);
  if (!ir::is_matrix_factor(type)) return false;
  return target.is_interpreted() || (target.has_tensor_cores && (!is_float8(type) || target.matrices.fp8));
}

}  // namespace treadle
