#include "passes/cpu/vectorize.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ir/loop_marks.hpp"
#include "passes/cpu/index_sum.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

/// More tests of addresses would cost what the vectors gain.
constexpr std::size_t most_tested_conflicts = 24;
/// This bounds the time that comparing all pairs of accesses takes, and that compiling two copies of a loop does.
constexpr std::size_t most_nodes = 6000;
/// More of them, each with an access of its own, are a block of sums in registers. The C compiler makes vectors across
/// the block, and vectors across its loop would not fit the registers.
constexpr std::ptrdiff_t most_variables_round_a_loop = 16;
/// The cost model's guesses.
constexpr double iterations_of_inner_loop = 16;
constexpr double cost_of_grouped_access = 4;
constexpr double greatest_share_of_scalar_cost = 0.8;
/// In a longer body, the arithmetic outweighs how interleaved items are moved.
constexpr std::size_t most_nodes_of_plain_move = 100;
/// A chain of so many float operations is too long for a processor to overlap much of it with the next iteration's.
constexpr unsigned least_interleaved_chain = 12;
/// A longer body would take too long to compile twice.
constexpr std::size_t most_interleaved_nodes = 250;

class LoopJudge {
 public:
  LoopJudge(const ir::Function& function, ir::Id id)
      : function_(function), loop_(function[id]), plan_{LaneShapes(function, id)}, shapes_(plan_.shapes) {
    for (const ir::Id inner : nodes()) {
      if (ir::is_access(function[inner].op)) accesses_.push_back(inner);
    }
  }

  std::optional<VectorLoop> plan() {
    plan_.has_wide_lanes = any_node([&](ir::Id id) { return needs_wide_lanes(id); });
    if (loop_.immediate == ir::packing_iterations) {
      plan_.packing = find_packing(function_, shapes_, lane_bytes());
      return plan_.packing ? std::optional(std::move(plan_)) : std::nullopt;
    }
    if (!has_only_lane_operations() || !find_conflicts()) return std::nullopt;
    for (const AccessGroup& group : group_accesses(function_, shapes_, lane_bytes())) {
      for (const ir::Id member : group) plan_.groups[member] = group;
    }
    if (suits_c_compiler() || !is_profitable()) return std::nullopt;
    plan_.is_interleaved = gains_by_interleaving();
    return std::move(plan_);
  }

 private:
  std::ranges::iota_view<ir::Id, ir::Id> nodes() const { return {shapes_.loop + 1, shapes_.end()}; }
  unsigned lane_bytes() const { return plan_.has_wide_lanes ? 8 : 4; }
  template <class Test>
  bool any_node(const Test& test) const {
    return std::ranges::any_of(nodes(), test);
  }

  bool has_only_lane_operations() const {
    if (std::ranges::any_of(loop_.blocks[0], [&](ir::Id id) { return function_.jumps_out(id); })) return false;
    return !any_node([&](ir::Id id) {
      const ir::Node& node = function_[id];
      const bool carries_to_next_iteration = node.op == Write && node.operands[0] < shapes_.loop;
      return carries_to_next_iteration || (ir::is_atomic(node.op) && shapes_[id].serial_branch == 0);
    });
  }

  /// Whether two accesses are so far apart that no two iterations in one vector, or two, reach the same item.
  bool are_known_apart(const ir::Node& a, const ir::Node& b) const {
    const std::optional<std::int64_t> stride = shapes_[a.operands[0]].stride;
    const DType stored = function_.memory_of(a).type;
    if (a.immediate != b.immediate || a.type != stored || b.type != stored || !stride) return false;
    const IndexSum first(function_, a.operands[0]);
    const IndexSum second(function_, b.operands[0]);
    const auto is_small = [](std::int64_t number) { return std::abs(number / 2) < 1 << 24; };
    if (first.multiples != second.multiples || !is_small(first.constant) || !is_small(second.constant) ||
        !is_small(*stride))
      return false;
    const std::int64_t distance = second.constant - first.constant;
    const bool starts_at_zero = function_.constant(loop_.operands[0]) == Scalar(loop_.type, 0);
    const std::uint64_t end = starts_at_zero ? function_.constant(loop_.operands[1]).value_or(Scalar(~0U)).bits : ~0U;
    return distance == 0 || distance % *stride != 0 ||
           std::cmp_greater_equal(std::abs(distance / *stride), std::min<std::uint64_t>(end, 2 * most_lanes));
  }

  /// Gives false if the order of accesses in different lanes may matter, and no test can tell beforehand.
  bool find_conflicts() {
    plan_.is_repeatable = true;
    for (const ir::Id store : accesses_) {
      if (!ir::writes_memory(function_[store].op)) continue;
      for (const ir::Id other : accesses_) {
        if (!may_overlap(function_, function_[store], function_[other])) continue;
        if (function_[other].op != Store) plan_.is_repeatable = false;
        const bool is_seen = other < store && ir::writes_memory(function_[other].op);
        if (loop_.immediate != ir::concurrent_iterations && !is_seen && !add_conflict(store, other)) return false;
        if (plan_.conflicts.size() > most_tested_conflicts) return false;
      }
    }
    return true;
  }

  bool add_conflict(ir::Id store, ir::Id other) {
    // One statement, and one serial branch, takes the lanes in order.
    const ir::Id branch = shapes_[store].serial_branch;
    const bool is_in_one_branch = branch != 0 && branch == shapes_[other].serial_branch;
    if (is_in_one_branch ? shapes_[branch].loop_depth == 0 : store == other && shapes_[store].loop_depth == 0)
      return true;
    const ir::Node& first = function_[store];
    const ir::Node& second = function_[other];
    const LaneFacts& index = shapes_[first.operands[0]];
    if (!index.is_early || !index.is_linear() || !shapes_[second.operands[0]].is_early) return false;
    const bool is_same_item =
        first.immediate == second.immediate && first.operands[0] == second.operands[0] && first.type == second.type;
    if (!(is_same_item && index.stride) && !are_known_apart(first, second)) plan_.conflicts.push_back({store, other});
    return true;
  }

  bool needs_wide_lanes(ir::Id id) const {
    const ir::Node& node = function_[id];
    if (shapes_[id].serial_branch != 0) return false;
    if (node.op == For) return size_of(node.type) == 8 && is_in_vectors(node.operands);
    if (!shapes_[id].is_varying()) return false;
    const auto is_wide = [&](ir::Id k) { return size_of(function_[k].type) == 8; };
    return is_wide(id) || (!ir::is_access(node.op) && std::ranges::any_of(node.operands, is_wide));
  }

  bool is_in_vectors(const std::vector<ir::Id>& values) const {
    return std::ranges::any_of(values, [&](ir::Id k) { return !shapes_[k].is_uniform(); });
  }

  /// How many items apart neighbouring lanes are, or nothing if that is not a whole constant.
  std::optional<std::int64_t> item_stride(const ir::Node& access) const {
    const std::optional<std::int64_t> bytes = byte_stride(function_, shapes_, access);
    const auto size = static_cast<std::int64_t>(size_of(access.type));
    return bytes && *bytes % size == 0 ? std::optional(*bytes / size) : std::nullopt;
  }

  /// Every C compiler vectorises a straight line of code over constant strides. It then packs 8- and 16-bit integers
  /// more tightly, and knows shuffles for interleaved items that form no group.
  bool suits_c_compiler() const {
    if (any_node([&](ir::Id id) { return !function_[id].blocks.empty(); })) return false;
    bool is_narrow = false;
    bool is_interleaved = false;
    for (const ir::Id id : accesses_) {
      const LaneFacts& index = shapes_[function_[id].operands[0]];
      // It makes a copy of the loop for the case that strides known only at run time are 1.
      const std::optional<std::int64_t> stride = index.is_linear() && !index.stride ? 1 : item_stride(function_[id]);
      if (!stride || *stride < -1 || *stride > 4) return false;
      is_narrow |= *stride != 0 && size_of(function_[id].type) < 4;
      is_interleaved |= *stride > 1 && !plan_.groups.contains(id);
    }
    if (is_interleaved) return nodes().size() <= most_nodes_of_plain_move;
    return is_narrow && !any_node([&](ir::Id id) { return is_float(function_[id].type); });
  }

  bool is_gathered(ir::Id id) const {
    const ir::Node& node = function_[id];
    if (!ir::is_access(node.op) || !shapes_[id].is_varying()) return false;
    const LaneFacts& index = shapes_[node.operands[0]];
    // A stride that is known only at run time is most often 1.
    return (!index.is_linear() || index.stride) && item_stride(node) != 1 && item_stride(node) != -1;
  }

  /// In scalar operations, for one vector.
  double vector_cost(ir::Id id, double lanes) const {
    const ir::Node& node = function_[id];
    if (!shapes_[id].is_varying()) return 1;
    if (plan_.groups.contains(id)) return cost_of_grouped_access;
    if (is_gathered(id)) return (shapes_[node.operands[0]].is_varying() ? 3 : 2) * lanes;
    const bool is_long = is_integer(node.type) && size_of(node.type) == 8;
    const bool divides = (node.op == Divide || node.op == Remainder) && is_integer(node.type);
    const bool counts_bits = node.op == PopCount || node.op == LeadingZeros || node.op == TrailingZeros;
    if (divides || counts_bits || node.op == MultiplyHigh ||
        (node.op == Cast && is_long && is_float(function_[node.operands[0]].type)))
      return 3 * lanes;
    return is_long && node.op == Multiply ? 7 : 1;
  }

  bool is_profitable() const {
    // Lanes that have left a divergent loop wait for the others, which only arithmetic repays.
    const auto diverges_and_gathers = [&](ir::Id id) {
      return ir::is_loop(function_[id].op) && shapes_[id].is_divergent && shapes_[id].serial_branch == 0 &&
             std::ranges::any_of(std::views::iota(id, end_of(function_, id)), [&](ir::Id k) { return is_gathered(k); });
    };
    if (any_node(diverges_and_gathers)) return false;
    const auto is_vector_variable = [&](ir::Id id) { return function_[id].op == Variable && shapes_[id].is_varying(); };
    const auto is_inner_loop = [&](ir::Id id) {
      return ir::is_loop(function_[id].op) && shapes_[id].serial_branch == 0;
    };
    if (std::ranges::count_if(nodes(), is_vector_variable) > most_variables_round_a_loop && any_node(is_inner_loop) &&
        std::ranges::count_if(accesses_, [&](ir::Id id) { return is_gathered(id); }) > most_variables_round_a_loop) {
      return false;
    }
    const double lanes = plan_.has_wide_lanes ? 4 : 8;
    double scalar = 0;
    double vector = 0;
    for (const ir::Id id : nodes()) {
      const ir::Node& node = function_[id];
      const ir::Id branch = shapes_[id].serial_branch;
      if (branch != 0 && !is_always_taken(branch)) continue;
      if (node.operands.empty() || node.op == Bitcast || ir::info(node.op).kind == ir::OpKind::Variable) continue;
      const double weight = std::pow(iterations_of_inner_loop, shapes_[id].loop_depth);
      // The C compiler takes uniform work out of a scalar loop, and folds linear work into its addresses.
      if (shapes_[id].is_varying() || !node.blocks.empty()) scalar += weight * lanes;
      if (!shapes_[id].is_affine() || !node.blocks.empty())
        vector += weight * (branch != 0 ? 2 * lanes : vector_cost(id, lanes));
    }
    return vector < greatest_share_of_scalar_cost * scalar;
  }

  bool gains_by_interleaving() const {
    const auto is_in_the_way = [&](ir::Id id) {
      const ir::Node& node = function_[id];
      if (node.blocks.empty()) return false;
      return (ir::is_loop(node.op) && shapes_[id].serial_branch == 0) ||
             function_.contains(id, [](const ir::Node& inner) { return ir::writes_memory(inner.op); });
    };
    const auto vectors = std::ranges::count_if(nodes(), [&](ir::Id id) { return shapes_[id].is_varying(); });
    if (std::cmp_greater(vectors, most_interleaved_nodes) || any_node(is_in_the_way)) return false;
    std::map<ir::Id, unsigned> chains;
    for (const ir::Id id : loop_.blocks[0]) {
      const ir::Node& node = function_[id];
      unsigned& chain = chains[node.op == Write ? node.operands[0] : id];
      for (const ir::Id used : node.operands) chain = std::max(chain, chains[used]);
      if (node.rounds() && shapes_[id].is_varying() && ++chain >= least_interleaved_chain) return true;
    }
    return false;
  }

  /// A branch to atomics that depends on data is taken to report a failure.
  bool is_always_taken(ir::Id branch) const {
    const ir::Node& node = function_[branch];
    return static_cast<ir::Likelihood>(node.immediate) != ir::Likelihood::Rare &&
           !shapes_[node.operands[0]].is_varying();
  }

  const ir::Function& function_;
  const ir::Node& loop_;
  VectorLoop plan_;
  const LaneShapes& shapes_;
  std::vector<ir::Id> accesses_;
};

/// Gives whether it chose any.
bool choose_in(const ir::Function& function, const ir::Block& block, std::map<ir::Id, VectorLoop>& chosen) {
  const std::size_t known = chosen.size();
  for (const ir::Id id : block) {
    bool holds_one = false;
    for (const ir::Block& nested : function[id].blocks) holds_one |= choose_in(function, nested, chosen);
    if (holds_one || function[id].op != For || is_short_loop(function, function[id])) continue;
    if (end_of(function, id) - id > most_nodes) continue;
    if (std::optional<VectorLoop> plan = LoopJudge(function, id).plan()) chosen.emplace(id, std::move(*plan));
  }
  return chosen.size() != known;
}

}  // namespace

std::map<ir::Id, VectorLoop> choose_vector_loops(const ir::Function& lowered) {
  std::map<ir::Id, VectorLoop> chosen;
  choose_in(lowered, lowered.body, chosen);
  return chosen;
}

std::optional<std::int64_t> byte_stride(const ir::Function& function, const LaneShapes& shapes,
                                        const ir::Node& access) {
  const LaneFacts& index = shapes[access.operands[0]];
  if (!index.is_affine() || !index.stride || *index.stride != static_cast<std::int32_t>(*index.stride))
    return std::nullopt;
  return *index.stride * size_of(function.memory_of(access).type);
}

}  // namespace treadle::passes
