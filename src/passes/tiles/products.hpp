// The forms of a product of tiles. Each gives the thread's items of the result.
#pragma once

#include "lang/tiles/staged.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// An Op::TileProduct.
struct TileProduct {
  DType type() const { return b.items.type(); }
  unsigned depth() const { return b.sides().rows; }
  /// How deep one of NVIDIA's instructions goes.
  unsigned step() const { return 32 / size_of(type()); }

  /// The left factor in Shared memory, where it is copied now if the threads hold it.
  tiles::Staged staged_a() const;
  /// The factors as NVIDIA's instructions take them. Only 16-bit items can come from registers, which gives no `a`, or
  /// be transposed on the way. Others are copied now unless their stored rows run along the depth.
  std::optional<tiles::Staged> tensor_core_a() const;
  tiles::Staged tensor_core_b() const;

  /// The thread's words of one 16 x 16 block of `a_items`.
  Tuple words_of_a(unsigned block_row, unsigned inner) const;

  tiles::Sides sides;
  std::optional<tiles::Staged> a;
  Tuple a_items;  ///< If there is no `a`.
  tiles::Staged b;
  Tuple sums;
  bool starts_at_zero = false;
  bool allows_tf32 = false;
  Where where;
  /// On Hopper, the number of the team's first thread, in a form that NVIDIA's compiler knows to be the same in all its
  /// threads. It then works out the instructions' addresses once for a team, and not between one and the next.
  Value<> team_leader;
};

/// The sides of such a node's result, and its depth.
std::pair<tiles::Sides, unsigned> shape_of_product(const ir::Function& function, const ir::Node& node);

/// The fastest of those below that the target has. `spare_bytes` is how much more Shared memory the kernel may take.
Tuple multiply_tiles(const TileProduct& product, const Target& target, std::uint64_t spare_bytes);

/// Whether multiply_tiles() would use wgmma for 16-bit floats of those sides.
bool uses_warpgroups(const Target& target, std::uint32_t threads, tiles::Sides sides, unsigned depth);

/// wgmma.
Tuple multiply_by_warpgroups(const TileProduct& product);
/// mma.sync.
Tuple multiply_by_teams(const TileProduct& product);
/// Cooperative matrices that a subgroup holds as a team would.
Tuple multiply_by_cooperative_teams(const TileProduct& product);
/// Any others, whose results pass through Shared memory, `width` columns at a time.
Tuple multiply_by_subgroups(const TileProduct& product, const Target& target, unsigned width);

/// sum + a b, of floats or integers.
Value<> plus_product(const Value<>& sum, const Value<>& a, const Value<>& b);

}  // namespace treadle::passes
