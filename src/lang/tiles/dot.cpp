// Products of tiles as they are traced. lower_tiles() chooses their instructions.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/staged.hpp"
#include "lang/trace.hpp"

namespace treadle::tiles {

Tile dot(const Tile& a, const Tile& b, Precision precision, const Where& where) {
  const Tile zeros = full({a.sides().rows, b.sides().columns}, ir::type_of_sums(a.type()), {0, where});
  return dot(a, b, zeros, precision, where);
}

Tile dot(const Tile& a, const Tile& b, const Tile& sum, Precision precision, const Where& where) {
  if (a.sides().columns != b.sides().rows) {
    ir::reject(where, concat("dot: tiles of ", text_of(a.sides()), " and ", text_of(b.sides()), " do not align"));
  }
  if (a.type() != b.type() || a.type() == DType::Bool || sum.type() != ir::type_of_sums(a.type())) {
    ir::reject(where, concat("dot: the factors are ", name_of(a.type()), " and ", name_of(b.type()), " and the sum is ",
                             name_of(sum.type()), "; cast them to two of one type of number and ",
                             name_of(ir::type_of_sums(a.type()))));
  }
  const Sides sides = {a.sides().rows, b.sides().columns};
  const Tuple sums = sum.broadcast_to(sides, where).items();
  const std::shared_ptr<const Staged> right = b.staged(where);
  const std::shared_ptr<const Staged> left = a.is_staged() ? a.staged(where) : nullptr;
  const std::uint32_t flags = (left && left->is_transposed ? ir::TileFactors::a_transposed : 0) |
                              (right->is_transposed ? ir::TileFactors::b_transposed : 0) |
                              (precision == Precision::Tf32 ? ir::TileFactors::allows_tf32 : 0);
  const Tuple factors =
      joined({Word(sides.rows), Word(flags), right->place(0, 0)}, left ? Tuple{left->place(0, 0)} : a.items());
  const ir::Node product = {
      .op = ir::Op::TileProduct, .type = sum.type(), .lanes = static_cast<std::uint16_t>(sums.size()), .where = where};
  return {sides, Trace::current(where).emit_lanes(product, joined(factors, sums)), where};
}

}  // namespace treadle::tiles
