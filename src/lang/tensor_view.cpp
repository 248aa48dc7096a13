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

Value<Index> TensorLayout::position_in(const MemoryRef& memory, const std::vector<Operand>& coordinates,
                                       const Where& where) const {
  if (coordinates.size() != rank()) {
    ir::reject(where, concat("a tensor of ", rank(), " axes is given ", coordinates.size(), " coordinates"));
  }
  Value<Index> position = scalars_[0];
  Value<bool> inside = true;
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    const Value<Index> coordinate = index_into(memory, coordinates[axis], 1);
    position = position + coordinate * cast<Index>(stride(axis));
    inside = inside && coordinate < shape(axis);
  }
  return memory.bounds == Bounds::Unchecked ? position : select(inside, position, memory.size(where));
}

}  // namespace treadle::lang
