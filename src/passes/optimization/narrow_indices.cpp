// Positions are i64 as the kernel's author sees them. This pass redoes each i64 operation in a narrower type where the
// intervals of its operands and its result allow, between casts, and simplify() then removes the casts that meet:
//
//     x[maximum(i - 1, 0)]   becomes   x[u32(maximum(i32(i - 1u), 0))]
//
// Two kinds of operation differ in what they need. The low bits of a sum, a product or a bitwise result depend only on
// the low bits of the operands, so only the result must fit. A comparison or a quotient needs its operands whole.
//
// Even where UIndex has 64 bits, values that cannot be negative become UIndex, because the later passes prove bounds
// checks from unsigned comparisons.
#include <algorithm>

#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/optimization/intervals.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

bool is_signed_access(const ir::Function& function, const ir::Node& node) {
  return ir::is_access(node.op) && function[node.operands[0]].type == DType::I64;
}

bool needs_low_bits_only(ir::Op op) {
  return op == Negate || op == Not || op == Add || op == Subtract || op == Multiply || op == And || op == Or ||
         op == Xor || op == ShiftLeft || op == Select;
}

bool needs_whole_operands(ir::Op op) {
  return op == Abs || op == Divide || op == Remainder || op == Min || op == Max || op == ShiftRight ||
         ir::is_comparison(op);
}

class IndexNarrowing : public Rewriter {
 public:
  IndexNarrowing(const ir::Function& function, const Variant& variant)
      : Rewriter(function),
        variant_(variant),
        narrows_(variant.optimize && has_signed_positions(function)),
        intervals_(narrows_ ? intervals_of(function, variant)
                            : std::vector(function.nodes.size(), Interval::of(DType::I64))) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == Position) return define(id, cast(operand(node, 0), DType::I64));
    if (is_signed_access(source, node)) return rewrite_access(id, node);
    if (!narrows_) return copy(id, node);
    if (ir::is_comparison(node.op) && intervals_[id].is_one_number())
      return define(id, Value<>(intervals_[id].least != 0));
    const bool takes_index = !node.operands.empty() && source[node.operands.back()].type == DType::I64;
    if (node.type != DType::I64 && !takes_index) return copy(id, node);

    switch (node.op) {
      case For: return rewrite_loop(id, node);
      case Variable:
        return define(id, lang::declare_variable(cast(operand(node, 0), type_for(intervals_[id])), node.where));
      case Read: return define(id, cast(lang::read_variable(operand(node, 0), node.where), DType::I64));
      case Write: return lang::write_variable(operand(node, 0), cast(operand(node, 1), operand(node, 0).type()));
      case Cast:
        if (!takes_index || !is_float(node.type)) return copy(id, node);
        return copy(id, node, {cast(operand(node, 0), narrowest_for(intervals_[node.operands[0]]))});
      default: return compute_in(type_for(id, node), id, node);
    }
  }

  /// The type in which to hold such values. It is I64 if no other will do.
  DType type_for(const Interval& values) const {
    if (variant_.wide_index) return values.least >= 0 ? DType::UIndex : DType::I64;
    if (Interval::of(DType::U32).holds(values)) return DType::UIndex;
    return Interval::of(DType::I32).holds(values) ? DType::I32 : DType::I64;
  }

  /// For divisions and conversions to floats, which a CPU does much faster in 32 bits than in 64.
  DType narrowest_for(const Interval& values) const {
    return variant_.wide_index && Interval::of(DType::I32).holds(values) ? DType::I32 : type_for(values);
  }

  DType type_for(ir::Id id, const ir::Node& node) const {
    if (ir::is_shift(node.op) && intervals_[node.operands[1]].most >= 32) return DType::I64;
    Interval values = intervals_[id];
    if (needs_low_bits_only(node.op)) {
      // Unsigned arithmetic wraps in every dialect, and the cast to the result's own type restores its sign.
      return type_for(values) != DType::I64 || variant_.wide_index ? DType::UIndex : DType::I64;
    }
    if (!needs_whole_operands(node.op)) return DType::I64;
    for (const ir::Id used : node.operands) values = hull(values, intervals_[used]);
    const bool divides = node.op == Divide || node.op == Remainder;
    if (divides && Interval::of(DType::U32).holds(values)) return DType::U32;
    // The least i32 over -1 overflows, although its remainder does not.
    if (divides && values.least == Interval::of(DType::I32).least) return DType::I64;
    return divides ? narrowest_for(values) : type_for(values);
  }

  void compute_in(DType type, ir::Id id, const ir::Node& node) {
    if (type == DType::I64) return copy(id, node);
    ir::Node narrow = bare(node);
    if (node.type == DType::I64) narrow.type = type;
    Tuple inputs = operands(node);
    for (Value<>& input : inputs) {
      if (input.type() == DType::I64) input = cast(input, type);
    }
    // Stepping back by an addition keeps the form `counter + constant`, which the CPU's passes look for.
    if (node.op == Subtract && source[node.operands[1]].op == Constant) {
      narrow.op = Add;
      inputs[1] = -inputs[1];
    }
    const Value<> result = trace().emit(narrow, inputs);
    if (node.type != DType::I64) return define(id, result);
    const bool lost_its_sign = type == DType::UIndex && intervals_[id].least < 0;
    define(id, cast(lost_its_sign ? cast(result, type_for(intervals_[id])) : result, DType::I64));
  }

  void rewrite_loop(ir::Id id, const ir::Node& node) {
    const Interval begin = intervals_[node.operands[0]];
    Interval end = intervals_[node.operands[1]];
    Tuple bounds = operands(node);
    // A negative end means no iteration, as 0 does, and would keep the counter signed.
    if (begin.least >= 0 && end.least < 0) {
      bounds[1] = cast(maximum(cast(bounds[1], type_for(end)), 0), DType::I64);
      end = {0, std::max<Interval::Bound>(end.most, 0)};
    }
    ir::Node loop = bare(node);
    loop.type = type_for(hull(hull(begin, end), intervals_[node.operands[2]]));
    const Value<> counter =
        trace().emit(loop, map_list(bounds, [&](const Value<>& bound) { return cast(bound, loop.type); }));
    trace().fill_block(Trace::position_of(counter), 0, [&] {
      define(id, cast(counter, DType::I64));
      replay(node.blocks[0]);
    });
  }

  void rewrite_access(ir::Id id, const ir::Node& node) {
    const ir::Memory& memory = source.memory_of(node);
    const bool is_buffer = memory.space == ir::Space::Buffer;
    const Interval values = intervals_[node.operands[0]];
    ir::Node access = bare(node);
    if (!is_buffer && values.least >= 0 && values.most + source.items_of(node) <= memory.count) {
      access.bounds = Bounds::Unchecked;
    }
    // With a 32-bit index, memory has under 2^31 items, so a negative i32 is out of range as a u32 too.
    constexpr std::uint32_t out_of_range = 1U << 31;
    const Interval safe_to_truncate = hull(Interval::of(DType::I32), Interval::of(DType::U32));
    Tuple inputs = operands(node);
    Value<> index = cast(inputs[0], is_buffer ? DType::UIndex : DType::U32);
    if (!(is_buffer && variant_.wide_index) && node.bounds != Bounds::Unchecked && !safe_to_truncate.holds(values)) {
      index = select(cast(inputs[0], DType::U64) < out_of_range, index, out_of_range);
    }
    inputs[0] = index;
    copy(id, access, inputs);
  }

  const Variant& variant_;
  bool narrows_;
  std::vector<Interval> intervals_;
};

}  // namespace

bool has_signed_positions(const ir::Function& kernel) {
  const bool is_launched_by_user = !kernel.signature.empty();
  return kernel.any_node([&](const ir::Node& node) {
    if (is_launched_by_user && node.type == DType::I64) return node.op != Position;
    return std::ranges::any_of(node.operands, [&](ir::Id used) { return kernel[used].op == Position; });
  });
}

ir::Function narrow_indices(ir::Function function, const Variant& variant) {
  const bool has_work =
      function.any_node([&](const ir::Node& node) { return node.op == Position || is_signed_access(function, node); });
  return has_work || has_signed_positions(function) ? IndexNarrowing(function, variant).run() : std::move(function);
}

}  // namespace treadle::passes
