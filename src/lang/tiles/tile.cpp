// Making tiles, reshaping them, and work on each item.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/staged.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {

Tile::Tile(Sides sides, Tuple items, const Where& where) : sides_(sides), items_(std::move(items)) {
  const unsigned size = Distribution(sides, where).size();
  if (items_.size() != size || types_of(items_) != std::vector(size, items_[0].type())) {
    ir::reject(where, concat("a thread holds ", size, " items of one type of a tile of ", text_of(sides)));
  }
}

// The loads are dead code if it is only ever multiplied or broadcast.
Tile::Tile(std::shared_ptr<const Staged> staged)
    : sides_(staged->sides()), items_(staged->read(sides_, Where::current())), staged_(std::move(staged)) {}

bool Tile::is_staged() const { return staged_ && staged_->is_current(); }

std::shared_ptr<const Staged> Tile::staged(const Where& where) const {
  return is_staged() ? staged_ : std::make_shared<const Staged>(Staged::copy_of(sides_, items_, false, where));
}

Tile Tile::map(const std::function<Value<>(const Value<>&)>& function) const {
  return {sides_, map_list(items_, function)};
}

Tile Tile::cast(DType type) const {
  return type == this->type() ? *this : map([&](const Value<>& item) { return treadle::cast(item, type); });
}

Tile Tile::transposed(const Where& where) const {
  // Checked here, so that an error has the caller's line.
  const Distribution result({sides_.columns, sides_.rows}, where);
  return Tile(std::make_shared<const Staged>(staged(where)->transposed()));
}

Tile Tile::broadcast_to(Sides sides, const Where& where) const {
  if (sides == sides_) return *this;
  if (common_sides(sides, sides_, where) != sides) {
    ir::reject(where, concat("a tile of ", text_of(sides_), " cannot be broadcast to ", text_of(sides)));
  }
  const Distribution from(sides_, where);
  const Distribution to(sides, where);
  if (sides_.columns != 1 && from.columns != to.columns) return {sides, staged(where)->read(sides, where), where};
  const auto item_for = [&](unsigned k) {
    return items_[k / to.columns.own() % from.rows.own() * from.columns.own() + k % from.columns.own()];
  };
  return {sides, make_list(to.size(), item_for), where};
}

Tile full(Sides sides, DType type, const Operand& value) {
  return {sides, Tuple(Distribution(sides, value.where).size(), value.as(type)), value.where};
}

Tile row_indices(Sides sides, const Where& where) {
  return {sides, Distribution(sides, where).each_item([](const Word& row, const Word&) { return Value<Index>(row); })};
}

Tile column_indices(Sides sides, const Where& where) {
  return {sides,
          Distribution(sides, where).each_item([](const Word&, const Word& column) { return Value<Index>(column); })};
}

Sides common_sides(Sides a, Sides b, const Where& where) {
  const auto agree = [](unsigned x, unsigned y) { return x == y || x == 1 || y == 1; };
  if (!agree(a.rows, b.rows) || !agree(a.columns, b.columns)) {
    ir::reject(where, concat("tiles of ", text_of(a), " and ", text_of(b), " cannot be broadcast together"));
  }
  return {std::max(a.rows, b.rows), std::max(a.columns, b.columns)};
}

Tile map(const std::vector<TileOperand>& operands,
         const std::function<Value<>(const std::vector<Operand>&)>& function) {
  const Where where = operands.empty() ? Where::current() : operands.back().single.where;
  Sides sides;
  for (const TileOperand& operand : operands)
    sides = operand.tile ? common_sides(sides, operand.tile->sides(), where) : sides;
  const std::vector<Tuple> spread = map_list(operands, [&](const TileOperand& operand) {
    return operand.tile ? operand.tile->broadcast_to(sides, where).items() : Tuple();
  });
  const auto result_for = [&](unsigned item) {
    return function(make_list(operands.size(), [&](unsigned k) {
      return operands[k].tile ? Operand(spread[k][item], where) : operands[k].single;
    }));
  };
  return {sides, make_list(Distribution(sides, where).size(), result_for), where};
}

Tile combine(ir::Op op, const TileOperand& a, const TileOperand& b) {
  return map({a, b},
             [&](const std::vector<Operand>& items) { return lang::binary(op, items[0], items[1], b.single.where); });
}

Tile select(const Tile& condition, const TileOperand& chosen, const TileOperand& otherwise) {
  return map({condition, chosen, otherwise}, [&](const std::vector<Operand>& items) {
    return lang::ternary(ir::Op::Select, items[0], items[1], items[2], otherwise.single.where);
  });
}

}  // namespace treadle::tiles
