// A launch as a box of threads. A launch with a plain count is a box of count x 1 x 1.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle {

/// x varies fastest between neighbouring threads and workgroups.
template <class T>
struct Coordinates {
  Value<T> x;
  Value<T> y;
  Value<T> z;
};

namespace lang {

Coordinates<UIndex> launch_sides(const Where& where);
Coordinates<UIndex> thread_place(const Where& where);
Coordinates<UIndex> workgroup_place(const Where& where);
Coordinates<UIndex> workgroups_along_sides(const Where& where);

template <PositionType T>
Coordinates<T> as_positions(const Coordinates<UIndex>& place) {
  return {place.x, place.y, place.z};
}

}  // namespace lang

/// The sides of the launch's Grid.
template <lang::PositionType T = Index>
Coordinates<T> extents(const Where& where = Where::current()) {
  return lang::as_positions<T>(lang::launch_sides(where));
}
/// The thread's place in the launch. In a kernel that cooperates within its workgroup, it may be past extents().
template <lang::PositionType T = Index>
Coordinates<T> global_coordinates(const Where& where = Where::current()) {
  return lang::as_positions<T>(lang::thread_place(where));
}
/// Whether it is not.
Value<bool> within_extents(const Where& where = Where::current());

/// The thread's place in its workgroup's shape.
Coordinates<std::uint32_t> local_coordinates(const Where& where = Where::current());
/// The workgroup's place among the launch's, and how many of those lie along each axis.
template <lang::PositionType T = Index>
Coordinates<T> workgroup_coordinates(const Where& where = Where::current()) {
  return lang::as_positions<T>(lang::workgroup_place(where));
}
template <lang::PositionType T = Index>
Coordinates<T> workgroup_counts(const Where& where = Where::current()) {
  return lang::as_positions<T>(lang::workgroups_along_sides(where));
}

}  // namespace treadle
