#include "treadle/lang/tensor_view.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"

namespace treadle::lang {
namespace {

std::size_t checked_axis(std::size_t axis, std::size_t rank, const Where& where) {
  if (axis >= rank) ir::reject(where, concat("a tensor of ", rank, " axes has no axis ", axis));
  return axis;
}

}  // namespace

Place::Place(const Tuple& coordinates, const Where& where)
    : coordinates(map_list(coordinates, [&](const Value<>& each) { return Operand(each, where); })), where(where) {}

Value<Index> TensorLayout::shape(std::size_t axis, const Where& where) const {
  return scalars_[1 + 2 * checked_axis(axis, rank(), where)];
}

Value<std::int64_t> TensorLayout::stride(std::size_t axis, const Where& where) const {
  return scalars_[2 + 2 * checked_axis(axis, rank(), where)];
}

Value<Index> TensorLayout::size() const {
  Value<Index> items = 1;
  for (std::size_t axis = 0; axis < rank(); ++axis) items = items * shape(axis);
  return items;
}

Tuple TensorLayout::coordinates(const Operand& number) const {
  Tuple place(rank());
  Value<> rest = number.as(DType::Index);
  for (std::size_t axis = rank(); axis-- > 0;) {
    place[axis] = axis == 0 ? rest : rest % shape(axis);
    rest = rest / shape(axis);
  }
  return place;
}

Value<bool> is_within(const std::vector<Operand>& coordinates, const Tuple& lengths) {
  Value<bool> inside = true;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const Operand& given = coordinates[axis];
    if (!is_integer(given.type()))
      ir::reject(given.where, concat("the index is ", name_of(given.type()), ", not an integer"));
    const Value<Index> coordinate = cast<Index>(given);
    inside = inside && coordinate >= 0 && coordinate < Operand(lengths[axis]).as(DType::Index);
  }
  return inside;
}

Value<UIndex> TensorLayout::position_in(const MemoryRef& memory, const std::vector<Operand>& coordinates,
                                        const Where& where) const {
  if (coordinates.size() != rank()) {
    ir::reject(where, concat("a tensor of ", rank(), " axes is given ", coordinates.size(), " coordinates"));
  }
  Value<UIndex> position = scalars_[0];
  const Value<bool> inside =
      is_within(coordinates, make_list(rank(), [&](unsigned axis) -> Value<> { return shape(axis); }));
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    position = position + cast<UIndex>(coordinates[axis]) * cast<UIndex>(stride(axis));
  }
  return memory.bounds == Bounds::Unchecked ? position : select(inside, position, memory.size(where));
}

}  // namespace treadle::lang
