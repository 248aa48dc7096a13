// Decides how much of the graph goes into one program.
#pragma once

#include "array/schedule/program.hpp"

namespace treadle::lazy {

/// What one program may hold.
struct Budget {
  unsigned weight = 0;
  unsigned bindings = 0;
  std::uint64_t segment_bytes = 0;
  bool splits_loops = false;  ///< See ProgramAxes.
};

/// Which nodes will be in memory when a step runs.
class Readiness {
 public:
  bool operator()(const Node& node) const { return node.kind == Kind::Stored || node.planned_in == number_; }
  /// Only the newest Readiness that has added nodes may be asked about them.
  void add(const Node& node) const { node.planned_in = number_; }

  /// Likewise for the nodes that a write computes on its way, and does not store.
  void add_passed(const Node& node) const {
    if (node.planned_in != number_) node.planned_in = passed_;
  }
  bool was_passed(const Node& node) const { return node.planned_in == passed_; }

 private:
  std::uint64_t passed_ = Mark::new_walk();
  std::uint64_t number_ = Mark::new_walk();
};

struct FusionRequest {
  std::vector<Node*> roots;  ///< Of one size or one count.
  IterationSpace space;
  Budget budget;
  bool stores_roots = false;  ///< They are what the step makes, so none can be asked for in memory first.
  bool may_filter = false;
  bool may_fuse_epilogue = false;  ///< The program may be the sink of one stage whose outputs it reads.
  bool fuses = true;
  const Node* update = nullptr;  ///< The Update whose values the one root is, if that is to run in place.
};

/// The program holds only if nothing is needed and nothing overflows.
struct Fusion {
  FusedProgram program;
  struct Need {
    Node* node;
    std::string_view reason;
  };

  std::vector<Need> needs;   ///< To be in memory first.
  Node* overflow = nullptr;  ///< The program is over its budget, and storing this helps most.
  Node* stage = nullptr;     ///< Whose results it takes.
  /// The nodes that depend on those results, and their instructions.
  std::vector<std::pair<Node*, std::uint32_t>> after_stage;
  unsigned bindings = 0;
  /// It may read an item that the request's update writes at another position, so the two cannot share memory.
  bool overlaps = false;
};

Fusion fuse(const FusionRequest& request, const Readiness& ready, Slots& slots);

IterationSpace space_of(const Node& node, Slots& slots);

/// The number of the first part of a stage's output among all its results.
std::int64_t first_part(const Node& output);

/// The Selected nodes, innermost first, whose masks let `roots` be computed before any item is moved. There are none if
/// some of their work needs the items in place, or an earlier kernel has made the same selection.
std::vector<Node*> fusable_selections(const std::vector<Node*>& roots, bool stores_roots, const Readiness& ready);

}  // namespace treadle::lazy
