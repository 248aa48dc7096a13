#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// Whether it is one of the operations that only lower_tiles() and assign_tile_layouts() understand.
inline bool is_tile_op(Op op) {
  return op == Op::TilePlace || op == Op::TileCopy || (op >= Op::TileProduct && op <= Op::TakeStage);
}

/// The part of check_node() for those.
void check_tile_node(const Function& function, const Node& node);

}  // namespace treadle::ir
