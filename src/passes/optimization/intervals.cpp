#include "passes/optimization/intervals.hpp"

#include <algorithm>

namespace treadle::passes {
namespace {

using Bound = Interval::Bound;
using enum ir::Op;

/// Wider than every type, so that it stands for the whole range of whichever one the result has.
constexpr Interval unbounded = {-(Bound{1} << 100), Bound{1} << 100};
/// No launch has more threads, and no buffer more items.
constexpr Bound largest_size = Bound{1} << 58;

Bound magnitude(const Interval& a) { return std::max(-a.least, a.most); }
Interval truth(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Interval product(const Interval& a, const Interval& b) {
  if (magnitude(a) >> 63 != 0 || magnitude(b) >> 63 != 0) return unbounded;
  const auto [least, most] = std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

// Division by 0 gives 0, as does its remainder.
Interval quotient(const Interval& a, const Interval& b) {
  if (b.least < 0) return {-magnitude(a), magnitude(a)};
  const Bound divisor = std::max<Bound>(b.least, 1);
  const Interval farthest = {a.least / divisor, a.most / divisor};
  return b == Interval{divisor, divisor} ? farthest : hull(farthest, {});
}

Interval remainder(const Interval& a, const Interval& b) {
  const Bound largest = std::max<Bound>(magnitude(b) - 1, 0);
  return {std::clamp<Bound>(a.least, -largest, 0), std::clamp<Bound>(a.most, 0, largest)};
}

Interval bitwise(ir::Op op, const Interval& a, const Interval& b) {
  if (op == And && (a.least >= 0 || b.least >= 0)) {
    const Bound most = std::min(a.least >= 0 ? a.most : b.most, b.least >= 0 ? b.most : a.most);
    return {a == b && a.is_one_number() ? a.least : 0, most};
  }
  if (op == Xor && b == Interval()) return a;
  if (op == Xor && b == Interval{-1, -1}) return {~a.most, ~a.least};
  Bound mask = 0;
  while (mask < std::max({a.most, b.most, ~a.least, ~b.least})) mask = 2 * mask + 1;
  if (a.least < 0 || b.least < 0) return {~mask, mask};
  return {op == Or ? std::max(a.least, b.least) : 0, mask};
}

Interval shifted(ir::Op op, const Interval& a, const Interval& count, unsigned width) {
  // A count is taken modulo the width.
  if (count.most >= Bound{width}) return op == ShiftRight ? hull(a, {}) : unbounded;
  if (op == ShiftLeft) return product(a, {Bound{1} << count.least, Bound{1} << count.most});
  return hull({a.least >> count.least, a.most >> count.least}, {a.least >> count.most, a.most >> count.most});
}

Interval compared(ir::Op op, const Interval& a, const Interval& b) {
  const bool differ = a.most < b.least || b.most < a.least;
  const bool agree = a.is_one_number() && a == b;
  switch (op) {
    case Less: return truth(a.most < b.least, a.least >= b.most);
    case LessEqual: return truth(a.most <= b.least, a.least > b.most);
    case Equal: return truth(agree, differ);
    default: return truth(differ, agree);
  }
}

class IntervalAnalysis {
 public:
  IntervalAnalysis(const ir::Function& kernel, const Variant& variant)
      : kernel_(kernel), variant_(variant), intervals_(kernel.nodes.size()) {}

  // A variable that still grows after a few rounds is given its type's range, and finally all are.
  std::vector<Interval> run() {
    constexpr int exact_rounds = 3;
    constexpr int most_rounds = 8;
    for (int round = 0; one_round(round == 0, round >= exact_rounds); ++round) {
      for (ir::Id id = 0; id < intervals_.size() && round == most_rounds; ++id) {
        if (kernel_[id].op == Variable) intervals_[id] = whole(kernel_[id].type);
      }
    }
    return std::move(intervals_);
  }

 private:
  /// Whether any variable grew.
  bool one_round(bool is_first, bool gives_up) {
    bool grew = false;
    for (ir::Id id = 0; id < intervals_.size(); ++id) {
      const ir::Node& node = kernel_[id];
      if (node.op == Write || (node.op == Variable && !is_first)) {
        Interval& held = intervals_[node.op == Write ? node.operands[0] : id];
        const Interval written = intervals_[node.operands.back()];
        if (held.holds(written)) continue;
        held = gives_up ? whole(node.type) : hull(held, written);
        grew = true;
        continue;
      }
      const Interval exact = is_float(node.type) ? unbounded : result_of(node);
      intervals_[id] = whole(node.type).holds(exact) ? exact : whole(node.type);
    }
    return grew;
  }

  DType fixed(DType type) const {
    if (type != DType::UIndex) return type;
    return variant_.wide_index ? DType::U64 : DType::U32;
  }
  Interval whole(DType type) const { return is_float(type) ? unbounded : Interval::of(fixed(type)); }

  Bound largest_position() const { return variant_.wide_index ? largest_size : (Bound{1} << 31) - 1; }
  Interval any_size() const { return {0, variant_.small_sizes ? Variant::largest_small : largest_position()}; }

  Interval of_parameter(const ir::Parameter& parameter) const {
    if (parameter.argument >= 64 || (variant_.small_scalars >> parameter.argument & 1) == 0) return unbounded;
    const Bound largest = Variant::largest_small;
    return {is_signed(parameter.type) ? -largest : 0, largest};
  }

  Interval of_leaf(const ir::Node& node) const {
    const auto exactly = [](Bound number) { return Interval{number, number}; };
    switch (node.op) {
      case Constant:
        return exactly(is_signed(node.type) ? Bound{Scalar(node.type, node.immediate).as_signed()}
                                            : Bound{node.immediate});
      case Parameter: return of_parameter(kernel_.parameters[node.immediate]);
      case Size: {
        const ir::Memory& memory = kernel_.memories[node.immediate];
        return memory.space == ir::Space::Buffer ? any_size() : exactly(memory.count);
      }
      case WorkgroupSize: return exactly(kernel_.workgroup_size);
      case SubgroupSize: return {1, kernel_.workgroup_size};
      case LocalIndex:
      case SubgroupLane: return {0, kernel_.workgroup_size - 1};
      case WorkgroupIndex: return {0, any_size().most / kernel_.workgroup_size};
      // A side of an empty grid may be of any length, but then no thread runs.
      default: return any_size();
    }
  }

  Interval of_arithmetic(const ir::Node& node, const Interval& a, const Interval& b) const {
    switch (node.op) {
      case Cast: return node.type == DType::Bool ? compared(NotEqual, a, {}) : a;
      case Position: return {std::min(a.least, largest_position()), std::min(a.most, largest_position())};
      case Negate: return {-a.most, -a.least};
      case Not: {
        const Bound all_ones = is_signed(node.type) ? -1 : whole(node.type).most;
        return {all_ones - a.most, all_ones - a.least};
      }
      case Abs: return {std::max<Bound>({a.least, -a.most, 0}), magnitude(a)};
      case Add: return {a.least + b.least, a.most + b.most};
      case Subtract: return {a.least - b.most, a.most - b.least};
      case Multiply: return product(a, b);
      case Divide: return quotient(a, b);
      case Remainder: return remainder(a, b);
      case Min: return {std::min(a.least, b.least), std::min(a.most, b.most)};
      case Max: return {std::max(a.least, b.least), std::max(a.most, b.most)};
      case And:
      case Or:
      case Xor: return bitwise(node.op, a, b);
      case ShiftLeft:
      case ShiftRight: return shifted(node.op, a, b, bits_of(fixed(node.type)));
      case PopCount:
      case LeadingZeros:
      case TrailingZeros: return {0, 64};
      default: return ir::is_comparison(node.op) ? compared(node.op, a, b) : unbounded;
    }
  }

  Interval result_of(const ir::Node& node) const {
    if (ir::info(node.op).kind == ir::OpKind::Leaf) return of_leaf(node);
    if (node.operands.empty() || is_float(kernel_[node.operands[0]].type)) return unbounded;
    const auto operand = [&](std::size_t k) {
      return intervals_[node.operands[std::min(k, node.operands.size() - 1)]];
    };
    switch (node.op) {
      case Variable:
      case Read: return operand(0);
      case For: return {operand(0).least, std::max(operand(0).least, operand(1).most - 1)};
      case Select:
        if (operand(0).is_one_number()) return operand(operand(0).least != 0 ? 1 : 2);
        return hull(operand(1), operand(2));
      default: return ir::is_pure(node.op) ? of_arithmetic(node, operand(0), operand(1)) : unbounded;
    }
  }

  const ir::Function& kernel_;
  const Variant& variant_;
  std::vector<Interval> intervals_;
};

}  // namespace

Interval Interval::of(DType type) {
  const Bound most = Scalar::highest(type).bits;
  return {is_signed(type) ? ~most : 0, most};
}

Interval hull(const Interval& a, const Interval& b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

std::vector<Interval> intervals_of(const ir::Function& kernel, const Variant& variant) {
  return IntervalAnalysis(kernel, variant).run();
}

}  // namespace treadle::passes
