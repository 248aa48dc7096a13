#include "treadle/lang/grid.hpp"

#include "lang/trace.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle {

Coordinates<Index> extents(const Where& where) {
  const auto side = [&](std::uint64_t axis) {
    return Trace::current(where).emit(
        {.op = ir::Op::GridSide, .type = DType::Index, .immediate = axis, .where = where});
  };
  return {side(0), side(1), side(2)};
}

Coordinates<Index> workgroup_counts(const Where& where) {
  const auto [x, y, z] = extents(where);
  const ir::Sides cover = Trace::current(where).function.workgroup_cover();
  return {ceil_div(x, cover[0]), ceil_div(y, cover[1]), ceil_div(z, cover[2])};
}

Coordinates<Index> workgroup_coordinates(const Where& where) {
  const Coordinates<Index> counts = workgroup_counts(where);
  const Value<Index> row = workgroup_index(where) / counts.x;
  return {workgroup_index(where) % counts.x, row % counts.y, row / counts.y};
}

Coordinates<std::uint32_t> local_coordinates(const Where& where) {
  const ir::Sides shape = Trace::current(where).function.workgroup_shape();
  const Value<std::uint32_t> row = local_index(where) / shape[0];
  return {local_index(where) % shape[0], row % shape[1], row / shape[1]};
}

Coordinates<Index> global_coordinates(const Where& where) {
  const ir::Sides shape = Trace::current(where).function.workgroup_shape();
  const Coordinates<Index> workgroup = workgroup_coordinates(where);
  const Coordinates<std::uint32_t> local = local_coordinates(where);
  return {workgroup.x * shape[0] + local.x, workgroup.y * shape[1] + local.y, workgroup.z * shape[2] + local.z};
}

Value<bool> within_extents(const Where& where) {
  const Coordinates<Index> place = global_coordinates(where);
  const Coordinates<Index> sides = extents(where);
  return place.x < sides.x && place.y < sides.y && place.z < sides.z;
}

}  // namespace treadle
