#include <algorithm>

#include "base/lists.hpp"
#include "ir/evaluate.hpp"
#include "lang/rewriter.hpp"
#include "passes/legalization/half_bits.hpp"
#include "passes/passes.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {
namespace {

bool is_narrow(DType type) { return type != DType::Bool && size_of(type) < 4; }

bool is_narrow_float(DType type) { return is_float(type) && size_of(type) < 4; }

/// Narrow integers are held extended to 32 bits.
DType held_type(DType type) {
  if (!is_narrow(type)) return type;
  return is_signed(type) ? DType::I32 : DType::U32;
}

Scalar held_constant(Scalar number) {
  return is_narrow_float(number.type) ? Scalar(DType::U32, number.bits) : ir::convert(number, held_type(number.type));
}

/// The low bits of an integer, held as a narrow `type`.
Value<> wrap(const Value<>& integer, DType type) {
  const Value<> word = cast(integer, held_type(type));
  const unsigned spare = 32 - bits_of(type);
  return is_signed(type) ? (word << spare) >> spare : word & low_bits(bits_of(type));
}

/// To any type but a narrow float.
Value<> convert_held(const Value<>& value, DType to) {
  if (!is_narrow(to)) return cast(value, to);
  if (!is_float(value.type())) return wrap(value, to);
  // A signed word holds either range, and x86 converts to no other before AVX-512.
  const auto bound = [](Scalar own) { return Value<std::int32_t>(cast<std::int32_t>(Value<>(held_constant(own)))); };
  return cast(maximum(minimum(cast<std::int32_t>(value), bound(Scalar::highest(to))), bound(Scalar::lowest(to))),
              held_type(to));
}

Value<> integer_arithmetic(const ir::Node& node, DType type, Tuple operands) {
  const unsigned width = bits_of(type);
  const auto own_bits = [&] { return operands[0] & low_bits(width); };
  switch (node.op) {
    case ir::Op::PopCount: return popcount(own_bits());
    case ir::Op::LeadingZeros: return leading_zeros(own_bits()) - (32 - width);
    case ir::Op::TrailingZeros: return trailing_zeros(operands[0] | (1 << width));
    case ir::Op::ReverseBits: return lang::unary(node.op, operands[0], node.where) >> (32 - width);
    case ir::Op::MultiplyHigh: return (operands[0] * operands[1]) >> width;
    default: break;
  }
  if (ir::is_shift(node.op)) operands[1] = operands[1] % width;
  const Value<> result = Trace::current().emit({.op = node.op, .type = held_type(node.type)}, operands);
  const bool stays_in_range = ir::is_comparison(node.op) || node.op == ir::Op::Min || node.op == ir::Op::Max;
  return stays_in_range ? result : wrap(result, type);
}

class Widening : public Rewriter {
 public:
  Widening(const ir::Function& function, const Target& target)
      : Rewriter(function), target_(target), unrounded_(function.nodes.size()) {}

 private:
  void rewrite_function() override {
    for (ir::Memory& memory : trace().function.memories) {
      const DType type = ir::stored_type(memory.type);
      memory.type = is_narrow_float(type) ? bits_type(type) : type;
      if (target_.instructions.narrow_memory) continue;
      memory.type = held_type(type);
      for (std::uint64_t& bits : memory.data) bits = held_constant({type, bits}).bits;
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    const DType from = node.operands.empty() ? node.type : source[node.operands[0]].type;
    if (node.op == Or && target_.has_tensor_cores && round_as_pair(id, node)) return;
    if (!is_narrow(node.type) && !is_narrow(from)) return copy(id, node);
    if (node.op == Constant) return define(id, Value<>(held_constant(*source.constant(id))));
    if (node.op == Cast) {
      const Value<> number = number_of(node.operands[0]);
      return is_narrow_float(node.type) ? define_half(id, number) : define(id, convert_held(number, node.type));
    }
    if (node.op == Bitcast) return define(id, wrap(operand(node, 0), node.type));
    if (ir::is_access(node.op)) return rewrite_access(id, node);
    if (ir::is_pure(node.op) && node.op != Select && node.op != Opaque) {
      return is_narrow_float(from) ? rewrite_half_arithmetic(id, node)
                                   : define(id, integer_arithmetic(node, from, operands(node)));
    }
    ir::Node wide = bare(node);
    wide.type = held_type(node.type);
    copy(id, wide, operands(node));
  }

  /// A narrow float as an f32, and any other number as it is held.
  Value<> number_of(ir::Id id) const {
    const DType type = source[id].type;
    if (!is_narrow_float(type)) return value(id);
    return unrounded_[id].empty() ? decode_half(value(id), type, target_) : round_to_f16(unrounded_[id]);
  }

  void define_half(ir::Id id, const Value<>& number) {
    const DType type = source[id].type;
    define(id, encode_half(number, type, target_));
    if (type == DType::F16 && number.type() == DType::F32 && !target_.instructions.half_conversions) {
      unrounded_[id] = number;
    }
  }

  void rewrite_half_arithmetic(ir::Id id, const ir::Node& node) {
    const std::uint32_t sign = 1U << (bits_of(source[node.operands[0]].type) - 1);
    if (node.op == ir::Op::Negate) return define(id, operand(node, 0) ^ sign);
    if (node.op == ir::Op::Abs) return define(id, operand(node, 0) & (sign - 1));
    const bool compares = ir::is_comparison(node.op);
    const Value<> result = trace().emit({.op = node.op, .type = compares ? DType::Bool : DType::F32},
                                        map_list(node.operands, [&](ir::Id half) { return number_of(half); }));
    if (compares) return define(id, result);
    // This keeps a driver from folding the operation, which opaque() of its rounded bits would not.
    define_half(id, target_.quirks.rearranges_floats ? opaque(result) : result);
  }

  /// The cast from f32 to a 16-bit float whose bits a word holds, or null.
  const ir::Node* rounding_in(ir::Id word) const {
    const ir::Node* node = &source[word];
    for (const auto& [op, type] : {std::pair(ir::Op::Cast, DType::U32), std::pair(ir::Op::Bitcast, DType::U16)}) {
      if (node->op != op || node->type != type) return nullptr;
      node = &source[node->operands[0]];
    }
    const bool rounds = node->op == ir::Op::Cast && is_float(node->type);
    return rounds && source[node->operands[0]].type == DType::F32 ? node : nullptr;
  }

  /// One instruction rounds two floats and packs them, as pack_words() does.
  bool round_as_pair(ir::Id id, const ir::Node& node) {
    const bool is_low_first = source[node.operands[1]].op == ir::Op::ShiftLeft;
    const ir::Node& shift = source[node.operands[is_low_first ? 1 : 0]];
    if (shift.op != ir::Op::ShiftLeft || source.constant(shift.operands[1]) != Scalar(16U)) return false;
    const ir::Node* low = rounding_in(node.operands[is_low_first ? 0 : 1]);
    const ir::Node* high = rounding_in(shift.operands[0]);
    if (low == nullptr || high == nullptr || low->type != high->type) return false;
    define(id, trace().emit({.op = low->type == DType::F16 ? ir::Op::FloatsToHalves : ir::Op::FloatsToBFloats},
                            {operand(*low, 0), operand(*high, 0)}));
    return true;
  }

  void rewrite_access(ir::Id id, const ir::Node& node) {
    ir::Node access = bare(node);
    access.type = trace().function.memory_of(node).type;
    if (ir::is_store(node.op)) return copy(id, access, {operand(node, 0), cast(operand(node, 1), access.type)});
    define(id, cast(trace().emit(access, {operand(node, 0)}), held_type(node.type)));
  }

  const Target& target_;
  /// The f32 that an f16 was rounded from, or nothing. Arithmetic starts from that, so that within a formula the bits
  /// are dead code.
  std::vector<Value<>> unrounded_;
};

}  // namespace

ir::Function widen_narrow_types(const ir::Function& function, const Target& target) {
  const bool used = function.any_node([](const ir::Node& node) { return is_narrow(node.type); }) ||
                    std::ranges::any_of(function.memories, [](const ir::Memory& m) { return size_of(m.type) < 4; });
  return used ? Widening(function, target).run() : function;
}

}  // namespace treadle::passes
