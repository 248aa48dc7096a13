// Chooses the loops of a lowered CPU kernel that run as vectors. codegen/c/vector_printer.cpp spells them out, for
// whichever vector width the C compiler then has.
#pragma once

#include <map>

#include "passes/cpu/access_groups.hpp"
#include "passes/cpu/packing_loops.hpp"

namespace treadle::passes {

/// A store and another access that must not meet in different lanes of one vector. Their indices are early.
struct PossibleConflict {
  ir::Id store;
  ir::Id other;
};

struct VectorLoop {
  LaneShapes shapes;
  std::vector<PossibleConflict> conflicts{};
  bool has_wide_lanes = false;  ///< Some vector holds 64-bit values, so all have half as many lanes.
  /// Running an iteration twice changes nothing, so the last vector can overlap the one before it.
  bool is_repeatable = false;
  /// Two vectors go through the body side by side, statement by statement, to hide the latency of its arithmetic. No
  /// branch or loop in it writes memory, so the two may also be the same iterations.
  bool is_interleaved = false;
  std::map<ir::Id, AccessGroup> groups{};  ///< For each access that is in one.
  std::optional<Packing> packing{};
};

/// By the For node. An inner loop is preferred, and no chosen loop holds another. A loop is left scalar if its
/// iterations depend on each other, or if vectors would gain little.
std::map<ir::Id, VectorLoop> choose_vector_loops(const ir::Function& lowered);

/// The distance between the addresses of neighbouring lanes, in bytes, if it is a constant.
std::optional<std::int64_t> byte_stride(const ir::Function& function, const LaneShapes& shapes, const ir::Node& access);

}  // namespace treadle::passes
