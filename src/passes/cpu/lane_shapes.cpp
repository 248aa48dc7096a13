#include "passes/cpu/lane_shapes.hpp"

#include <algorithm>
#include <map>

namespace treadle::passes {
namespace {

using enum ir::Op;
using Stride = std::optional<std::int64_t>;

/// A range test is spelled out again wherever its lanes are needed, so it must stay short.
constexpr unsigned most_nodes_in_range_test = 24;

constexpr LaneFacts varying = {.shape = LaneShape::Varying, .stride = std::nullopt};

LaneFacts with_stride(Stride stride, DType type) {
  if (stride && size_of(type) == 4) stride = static_cast<std::int32_t>(*stride);
  return {.shape = stride == 0 ? LaneShape::Uniform : LaneShape::Linear, .stride = stride};
}

LaneFacts assumed(LaneFacts facts) { return facts.is_assumed = true, facts; }

template <class Combine>
Stride combined(Stride a, Stride b, const Combine& combine) {
  if (!a || !b) return std::nullopt;
  return static_cast<std::int64_t>(combine(static_cast<std::uint64_t>(*a), static_cast<std::uint64_t>(*b)));
}

bool has_stride_within(const LaneFacts& facts, std::int64_t limit) {
  return !facts.stride || (-limit <= *facts.stride && *facts.stride <= limit);
}

}  // namespace

/// Starts from the hope that variables are uniform and loops do not diverge, and repeats until nothing changes.
class LaneShapes::Analysis {
 public:
  Analysis(const ir::Function& function, LaneShapes& shapes, Pieces pieces)
      : function_(function),
        shapes_(shapes),
        pieces_(pieces),
        is_spoiled_(shapes.facts_.size()),
        test_sizes_(shapes.facts_.size()) {}

  void run() {
    for (ir::Id id = shapes_.loop; id < shapes_.end(); ++id) {
      const ir::Node& node = function_[id];
      if (node.op == Write && node.operands[0] < shapes_.loop) carried_.insert(node.operands[0]);
      if (ir::writes_memory(node.op)) stores_.emplace(node.immediate, id);
    }
    facts(shapes_.loop) = {.shape = LaneShape::Linear, .stride = 1, .is_early = true};
    do {
      has_changed_ = false;
      walk(function_[shapes_.loop].blocks[0], {.loop = shapes_.loop});
    } while (has_changed_);
  }

 private:
  /// The innermost constructs around a block. A node's number is above those of the nodes around it.
  struct Context {
    ir::Id loop = 0;
    ir::Id divergent = 0;
    ir::Id serial_branch = 0;
    unsigned loop_depth = 0;
    bool is_nested = false;
  };

  LaneFacts& facts(ir::Id id) { return shapes_.facts_[id - shapes_.loop]; }
  const LaneFacts& operand(const ir::Node& node, std::size_t k) const { return shapes_[node.operands[k]]; }
  bool all_operands(const ir::Node& node, bool (LaneFacts::*test)() const) const {
    return std::ranges::all_of(node.operands, [&](ir::Id k) { return (shapes_[k].*test)(); });
  }

  /// Makes a variable varying, or a loop divergent.
  void spoil(ir::Id id) {
    if (id <= shapes_.loop || is_spoiled_[id - shapes_.loop]) return;
    is_spoiled_[id - shapes_.loop] = has_changed_ = true;
  }

  void walk(const ir::Block& block, const Context& context) {
    for (const ir::Id id : block) {
      const ir::Node& node = function_[id];
      LaneFacts found = node.blocks.empty() ? of_statement(id, context) : of_control(id);
      if (context.serial_branch != 0) found.serial_branch = context.serial_branch;
      found.loop_depth = context.loop_depth;
      facts(id) = found;
      Context inner = {ir::is_loop(node.op) ? id : context.loop, found.is_divergent ? id : context.divergent,
                       found.serial_branch, context.loop_depth + (ir::is_loop(node.op) ? 1 : 0), true};
      for (const ir::Block& nested : node.blocks) {
        walk(nested, inner);
        inner.serial_branch = context.serial_branch;
      }
    }
  }

  LaneFacts of_control(ir::Id id) const {
    const ir::Node& node = function_[id];
    LaneFacts found = node.op == For && !operand(node, 0).is_uniform() ? varying : LaneFacts();
    found.is_divergent = is_spoiled_[id - shapes_.loop] || !all_operands(node, &LaneFacts::is_uniform);
    if (node.op != If || function_.jumps_out(id)) return found;
    const bool is_rare = static_cast<ir::Likelihood>(node.immediate) == ir::Likelihood::Rare;
    if (is_rare || std::ranges::any_of(node.blocks[0], [&](ir::Id k) { return ir::is_atomic(function_[k].op); })) {
      found.serial_branch = id;
      found.is_divergent = true;
    }
    return found;
  }

  LaneFacts of_statement(ir::Id id, const Context& context) {
    const ir::Node& node = function_[id];
    if (ir::is_pure(node.op)) return of_pure(id);
    if (ir::is_jump(node.op) && context.divergent > context.loop) spoil(context.loop);
    switch (node.op) {
      case Variable: {
        const LaneFacts& first = operand(node, 0);
        const bool is_kept = !is_spoiled_[id - shapes_.loop] && first.is_affine() && first.stride;
        return is_kept ? with_stride(first.stride, node.type) : varying;
      }
      case Read: return carried_.contains(node.operands[0]) ? varying : operand(node, 0);
      case Write: {
        const bool is_partial = context.divergent > node.operands[0];
        if (is_partial || !operand(node, 1).is_affine() || operand(node, 1).stride != operand(node, 0).stride)
          spoil(node.operands[0]);
        return {.is_divergent = is_partial};
      }
      case Load: {
        if (!operand(node, 0).is_uniform()) return varying;
        // Within a branch, its index may be in range only if that is taken.
        return {.is_early = !context.is_nested && operand(node, 0).is_early && !may_be_overwritten(node)};
      }
      default: return ir::is_access(node.op) ? varying : LaneFacts();
    }
  }

  bool may_be_overwritten(const ir::Node& load) const {
    return std::ranges::any_of(
        stores_, [&](const auto& store) { return may_overlap(function_, load, function_[store.second]); });
  }

  LaneFacts of_pure(ir::Id id) {
    const ir::Node& node = function_[id];
    const bool is_early = std::ranges::all_of(node.operands, [&](ir::Id k) { return shapes_[k].is_early; });
    LaneFacts found;
    if (!all_operands(node, &LaneFacts::is_uniform)) {
      found = all_operands(node, &LaneFacts::is_affine) ? of_affine_operands(node, is_early) : varying;
      if (found.is_varying() && is_range_test(id)) found.shape = LaneShape::RangeTest;
    }
    found.is_early = is_early && found.is_affine();
    return found;
  }

  bool is_range_test(ir::Id id) {
    const ir::Node& node = function_[id];
    unsigned& size = test_sizes_[id - shapes_.loop] = 1;
    if (node.op == Less || node.op == LessEqual) {
      return std::ranges::all_of(node.operands, [&](ir::Id k) {
        return shapes_[k].is_affine() && has_stride_within(shapes_[k], largest_steady_stride(function_[k].type));
      });
    }
    if (node.type != DType::Bool || (node.op != And && node.op != Or && node.op != Not)) return false;
    for (const ir::Id used : node.operands) {
      if (shapes_[used].is_varying()) return false;
      if (!shapes_[used].is_uniform()) size += test_sizes_[used - shapes_.loop];
    }
    return size <= most_nodes_in_range_test;
  }

  Stride constant(ir::Id id) const {
    const std::optional<Scalar> number = function_.constant(id);
    return number ? Stride(static_cast<std::int64_t>(number->bits)) : std::nullopt;
  }

  LaneFacts of_affine_operands(const ir::Node& node, bool is_early) const {
    if (node.type != DType::Bool && (!is_integer(node.type) || size_of(node.type) < 4)) return varying;
    const LaneFacts& a = operand(node, 0);
    const LaneFacts& b = shapes_[node.operands.back()];
    const auto product = [&](const LaneFacts& linear, Stride factor) {
      return with_stride(combined(linear.stride, factor, std::multiplies()), node.type);
    };
    switch (node.op) {
      case Add: return with_stride(combined(a.stride, b.stride, std::plus()), node.type);
      case Subtract: return with_stride(combined(a.stride, b.stride, std::minus()), node.type);
      case Negate: return product(a, -1);
      case Multiply:
        if (a.is_uniform()) return product(b, constant(node.operands[0]));
        return b.is_uniform() ? product(a, constant(node.operands[1])) : varying;
      case ShiftLeft: {
        const Stride places = constant(node.operands[1]);
        return places && *places < 32 ? product(a, std::int64_t{1} << *places) : varying;
      }
      case Select: return with_stride(operand(node, 1).stride == b.stride ? b.stride : std::nullopt, node.type);
      case Bitcast: return with_stride(a.stride, node.type);
      case Cast:
        if (node.type == DType::Bool) return varying;
        // The counter never wraps around.
        if (node.operands[0] == shapes_.loop || size_of(node.type) <= size_of(function_[node.operands[0]].type))
          return with_stride(a.stride, node.type);
        [[fallthrough]];
      default: return is_early && pieces_ == Pieces::Assumed ? of_piecewise_linear(node, a, b) : varying;
    }
  }

  /// An operation that would take a step every few iterations, as in a hash of the counter, is better left as it is.
  LaneFacts of_piecewise_linear(const ir::Node& node, const LaneFacts& a, const LaneFacts& b) const {
    const DType from = function_[node.operands[0]].type;
    const auto is_steady = [&](const LaneFacts& one) {
      return has_stride_within(one, largest_steady_stride(from)) && (one.stride || size_of(from) == 8);
    };
    if (!is_steady(a) || !is_steady(b)) return varying;
    if (ir::is_comparison(node.op)) return assumed({});
    const Stride known = constant(node.operands.back());
    switch (node.op) {
      case Cast: return assumed(with_stride(a.stride, node.type));
      case Min:
      case Max: return assumed(with_stride(a.stride == b.stride ? a.stride : std::nullopt, node.type));
      case Divide:
      case Remainder: return b.is_uniform() ? of_division(node, a.stride, known) : varying;
      case ShiftRight: return known && *known < 31 ? of_division(node, a.stride, std::int64_t{1} << *known) : varying;
      case And: {
        const bool is_mask = known && *known > 0 && *known < 1 << 30 && (*known & (*known + 1)) == 0;
        return is_mask ? of_division(node, a.stride, *known + 1) : varying;
      }
      default: return varying;
    }
  }

  static LaneFacts of_division(const ir::Node& node, Stride stride, Stride divisor) {
    const bool gives_quotient = node.op == Divide || node.op == ShiftRight;
    const bool is_unit = stride && std::abs(*stride) == 1;
    if (!divisor) return assumed(with_stride(is_unit ? Stride(gives_quotient ? 0 : *stride) : std::nullopt, node.type));
    if (!stride || *divisor <= 1 || (*stride < 0 && !is_unit)) return varying;
    if (std::abs(*stride % *divisor) > *divisor / most_lanes) return varying;
    return assumed(with_stride(gives_quotient ? *stride / *divisor : *stride % *divisor, node.type));
  }

  const ir::Function& function_;
  LaneShapes& shapes_;
  Pieces pieces_;
  std::vector<bool> is_spoiled_;
  std::vector<unsigned> test_sizes_;
  std::set<ir::Id> carried_;                ///< The variables through which one iteration passes values to the next.
  std::map<std::uint64_t, ir::Id> stores_;  ///< One for each memory that the loop writes.
  bool has_changed_ = false;
};

LaneShapes::LaneShapes(const ir::Function& function, ir::Id loop, Pieces pieces)
    : loop(loop), facts_(end_of(function, loop) - loop) {
  Analysis(function, *this, pieces).run();
}

void LaneShapes::add_with_operands(const ir::Function& function, ir::Id id, std::set<ir::Id>& nodes) const {
  for (std::vector<ir::Id> pending = {id}; !pending.empty();) {
    const ir::Id next = pending.back();
    pending.pop_back();
    if (next <= loop || !nodes.insert(next).second) continue;
    pending.insert(pending.end(), function[next].operands.begin(), function[next].operands.end());
  }
}

bool may_overlap(const ir::Function& function, const ir::Node& a, const ir::Node& b) {
  const auto is_aliased = [&](const ir::Node& access) {
    return function.memory_of(access).space == ir::Space::Buffer && function.memory_of(access).aliased;
  };
  return a.immediate == b.immediate || (is_aliased(a) && is_aliased(b));
}

bool is_short_loop(const ir::Function& function, const ir::Node& loop) {
  const std::optional<Scalar> end = function.constant(loop.operands[1]);
  return end && end->bits < most_lanes / 2;
}

ir::Id end_of(const ir::Function& function, ir::Id id) {
  const std::vector<ir::Block>& blocks = function[id].blocks;
  const auto last =
      std::ranges::find_if(blocks.rbegin(), blocks.rend(), [](const ir::Block& block) { return !block.empty(); });
  return last == blocks.rend() ? id + 1 : end_of(function, last->back());
}

}  // namespace treadle::passes
