#include "passes/optimization/ranges.hpp"

#include <algorithm>

#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {

std::uint64_t Ranges::most(ir::Id id) {
  while (most_.size() <= id) {
    const ir::Node& node = function_.nodes[most_.size()];
    most_.push_back(std::min(bound(node), low_bits(bits_of(node.type))));
  }
  return most_[id];
}

// A result above the type's range may have wrapped; most() turns it into the whole range.
std::uint64_t Ranges::bound(const ir::Node& node) const {
  using enum ir::Op;
  constexpr std::uint64_t unknown = ~0ULL;
  if (node.op == Constant) return node.immediate;
  if (is_float(node.type) || is_signed(node.type)) return unknown;
  if (node.op == LocalIndex) return function_.workgroup_size - 1;
  if (node.operands.empty()) return unknown;

  const std::uint64_t a = most_[node.operands[0]];
  const std::uint64_t b = most_[node.operands[std::min<std::size_t>(1, node.operands.size() - 1)]];
  const bool b_known = function_[node.operands.back()].op == Constant;
  const unsigned shift = b & (bits_of(node.type) - 1);
  std::uint64_t exact = 0;
  switch (node.op) {
    case Cast: return is_unsigned(function_[node.operands[0]].type) || a <= 1 ? std::max<std::uint64_t>(a, 1) : unknown;
    case Add: return __builtin_add_overflow(a, b, &exact) ? unknown : exact;
    case Multiply: return __builtin_mul_overflow(a, b, &exact) ? unknown : exact;
    case Divide: return b_known && b != 0 ? a / b : a;
    case Remainder: return std::min(a, b - 1);
    case And:
    case Min: return std::min(a, b);
    case Max: return std::max(a, b);
    case Or:
    case Xor: return low_bits(std::bit_width(a | b));
    case ShiftLeft: return b < bits_of(node.type) && std::bit_width(a) + b <= 64 ? a << b : unknown;
    case ShiftRight: return b_known ? a >> shift : a;
    case Select: return std::max(b, most_[node.operands[2]]);
    case FloatToHalf: return 0xffff;
    case Shuffle: return a;
    case PopCount:
    case LeadingZeros:
    case TrailingZeros: return bits_of(node.type);
    case For: return b - 1;
    default: return unknown;
  }
}

}  // namespace treadle::passes
