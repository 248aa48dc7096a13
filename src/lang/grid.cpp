#include "treadle/lang/grid.hpp"

#include "lang/trace.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle {

Coordinates<UIndex> lang::launch_sides(const Where& where) {
  const auto side = [&](std::uint64_t axis) {
    return Trace::current(where).emit(
        {.op = ir::Op::GridSide, .type = DType::UIndex, .immediate = axis, .where = where});
  };
  return {side(0), side(1), side(2)};
}

Coordinates<UIndex> lang::workgroups_along_sides(const Where& where) {
  const auto [x, y, z] = extents<UIndex>(where);
  const ir::Sides cover = Trace::current(where).function.workgroup_cover();
  return {ceil_div(x, cover[0]), ceil_div(y, cover[1]), ceil_div(z, cover[2])};
}

Coordinates<UIndex> lang::workgroup_place(const Where& where) {
  const Coordinates<UIndex> counts = workgroup_counts<UIndex>(where);
  const Value<UIndex> row = workgroup_index<UIndex>(where) / counts.x;
  return {workgroup_index<UIndex>(where) % counts.x, row % counts.y, row / counts.y};
}

Coordinates<std::uint32_t> local_coordinates(const Where& where) {
  const ir::Sides shape = Trace::current(where).function.workgroup_shape();
  const Value<std::uint32_t> row = local_index(where) / shape[0];
  return {local_index(where) % shape[0], row % shape[1], row / shape[1]};
}

Coordinates<UIndex> lang::thread_place(const Where& where) {
  const ir::Sides shape = Trace::current(where).function.workgroup_shape();
  const Coordinates<UIndex> workgroup = workgroup_coordinates<UIndex>(where);
  const Coordinates<std::uint32_t> local = local_coordinates(where);
  return {workgroup.x * shape[0] + local.x, workgroup.y * shape[1] + local.y, workgroup.z * shape[2] + local.z};
}

Value<bool> within_extents(const Where& where) {
  const Coordinates<UIndex> place = global_coordinates<UIndex>(where);
  const Coordinates<UIndex> sides = extents<UIndex>(where);
  return place.x < sides.x && place.y < sides.y && place.z < sides.z;
}

}  // namespace treadle
