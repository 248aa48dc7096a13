#include <algorithm>
#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/legalization/bits.hpp"
#include "passes/legalization/wide_product.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

Value<> negated_if(const Value<>& negative, const Value<>& bits) { return select(negative, 0 - bits, bits); }
Value<> magnitude(const Value<>& value) {
  return is_signed(value.type()) ? negated_if(value < 0, as_bits(value)) : value;
}

// Drivers differ on signed division and remainder, so both are made from unsigned ones.
Value<> divide_integers(ir::Op op, const Value<>& a, const Value<>& b) {
  const Value<> divisor = select(b == 0, 1, magnitude(b));
  const Value<> size = op == Divide ? select(b == 0, 0, magnitude(a) / divisor) : magnitude(a) % divisor;
  if (!is_signed(a.type())) return size;
  return negated_if(op == Divide ? (a < 0) != (b < 0) : a < 0, size);
}

Value<> count_bits(ir::Op op, const Value<>& bits) {
  const auto count = [&](const Value<>& word) { return lang::unary(op, word, Where::current()); };
  const Tuple words = pack_words({bits});
  if (words.size() == 1) return count(words[0]);
  const Value<>& near = words[op == LeadingZeros ? 1 : 0];
  const Value<>& far = words[op == LeadingZeros ? 0 : 1];
  return cast(count(near) + (op == PopCount ? count(far) : select(near == 0, count(far), 0)), bits.type());
}

// Most processors cannot convert vectors of 64-bit integers. Each half goes into the fraction of an f64 instead.
Value<> long_to_float(const Value<>& integer, DType type) {
  Value<> size = magnitude(integer);
  // Bits that an f64 would round away must still break the tie of an f32.
  if (type == DType::F32) size = select((size >> 53) == 0, size, (size | ((size & 0x7ff) + 0x7ff)) & ~0x7ffULL);
  const Value<> high = bitcast<double>((size >> 32) | Scalar(0x1p84).bits) - (0x1p84 + 0x1p52);
  const Value<> sum = high + bitcast<double>((size & 0xffffffffU) | Scalar(0x1p52).bits);
  return cast(is_signed(integer.type()) ? select(integer < 0, -sum, sum) : sum, type);
}

std::optional<Value<>> float_to_integer(const Value<>& value, DType type) {
  const Value<> limit = cast(std::ldexp(is_signed(type) ? 0.5 : 1.0, static_cast<int>(bits_of(type))), value.type());
  const Value<> too_high = limit <= value;
  const Value<> too_low = value <= (is_signed(type) ? -limit : cast(0, value.type()));
  const Value<> in_range = cast(select(too_high || too_low || isnan(value), 0, value), type);
  return select(too_high, Scalar::highest(type), select(too_low, Scalar::lowest(type), in_range));
}

// Two zeros, or any NaN, are settled by their bits.
Value<> float_extreme(ir::Op op, const Value<>& a, const Value<>& b) {
  const Value<> either = as_bits(a) | as_bits(b);
  const Value<> tied = op == Min ? either : select(a == b, as_bits(a) & as_bits(b), either);
  const Value<> a_first = a < b;
  const Value<> b_first = b < a;
  return select(op == Min ? a_first : b_first, a, select(a_first || b_first, b, bitcast(tied, a.type())));
}

// The same from two selects that are each one instruction of x86. They differ only for two zeros or a NaN.
Value<> float_extreme_in_both_orders(ir::Op op, const Value<>& a, const Value<>& b) {
  const Value<> first = as_bits(select(op == Min ? a < b : b < a, a, b));
  const Value<> second = as_bits(select(op == Min ? b < a : a < b, b, a));
  const std::uint64_t sign = std::uint64_t{1} << (bits_of(a.type()) - 1);
  return bitcast(op == Min ? first | second : (first | second) ^ ((first ^ second) & sign), a.type());
}

class Legalizer : public Rewriter {
 public:
  Legalizer(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == For) return rewrite_for(id, node);
    std::optional<Value<>> result;
    if (node.op == Opaque) {
      // Other compilers keep floats as written. A word that stays opaque lets a kernel choose what registers hold.
      const bool stays = target_.quirks.folds_floats || (target_.instructions.opaque_words && node.type == DType::U32);
      if (!stays) result = operand(node, 0);
    } else if (node.op == Cast) {
      result = conversion(operand(node, 0), node.type);
    } else if (ir::info(node.op).kind == ir::OpKind::Arithmetic && node.op != Select && node.op != Bitcast &&
               !ir::is_lowered_only(node.op)) {
      const Value<>& a = operand(node, 0);
      const Value<>& b = value(node.operands.back());
      result = is_float(a.type()) ? on_floats(node, a, b) : on_integers(node, a, b);
    }
    if (!result) return copy(id, node);
    define(id, bitcast(*result, node.type));
  }

  std::optional<Value<>> conversion(const Value<>& value, DType type) const {
    if (type == DType::Bool) return (is_float(value.type()) ? as_bits(value) << 1 : value) != 0;
    if (value.type() == DType::Bool) return select(value, cast(1, type), 0);
    const bool from_long = is_integer(value.type()) && size_of(value.type()) == 8;
    if (from_long && is_float(type) && target_.tuning.vectorizes_loops) return long_to_float(value, type);
    return is_float(value.type()) && !is_float(type) ? float_to_integer(value, type) : std::nullopt;
  }

  std::optional<Value<>> on_floats(const ir::Node& node, const Value<>& a, const Value<>& b) const {
    if ((node.op != Min && node.op != Max) || (target_.has_tensor_cores && a.type() == DType::F32)) return std::nullopt;
    return (target_.tuning.vectorizes_loops ? float_extreme_in_both_orders : float_extreme)(node.op, a, b);
  }

  // Signed overflow is undefined in C, so whatever wraps is done on the bits.
  std::optional<Value<>> on_integers(const ir::Node& node, const Value<>& a, const Value<>& b) const {
    const ir::Op op = node.op;
    if (a.type() == DType::Bool) return op == Xor ? std::optional<Value<>>(a != b) : std::nullopt;
    switch (op) {
      case Negate: return 0 - as_bits(a);
      case Abs: return magnitude(a);
      case Subtract:
      case Add:
      case Multiply: return lang::binary(op, as_bits(a), as_bits(b), Where::current());
      case Divide:
      case Remainder: return divide_integers(op, a, b);
      case MultiplyHigh: return multiply_high(a, b);
      case ShiftLeft: return as_bits(a) << (b % bits_of(a.type()));
      case ShiftRight: return a >> (b % bits_of(a.type()));
      case PopCount:
      case LeadingZeros:
      case TrailingZeros: return count_bits(op, as_bits(a));
      case ReverseBits: return reverse(as_bits(a));
      default: return std::nullopt;
    }
  }

  // Without the instruction, ever longer runs of bits change places.
  Value<> reverse(const Value<>& bits) const {
    Tuple words = pack_words({bits});
    std::ranges::reverse(words);
    for (Value<>& word : words) {
      if (target_.instructions.reverse_bits) {
        word = lang::unary(ReverseBits, word, Where::current());
        continue;
      }
      for (unsigned run = 1; run < 32; run *= 2) {
        const std::uint32_t mask = ~0U / ((1U << run) + 1);
        word = ((word & mask) << run) | ((word >> run) & mask);
      }
    }
    return unpack_words(words, bits.type(), 1)[0];
  }

  Value<> multiply_high(const Value<>& a, const Value<>& b) const {
    const auto widened = [](const Value<>& value) { return cast<std::uint64_t>(as_bits(value)); };
    const Value<> upper = size_of(a.type()) == 4 && target_.has_i64 ? cast((widened(a) * widened(b)) >> 32, DType::U32)
                                                                    : upper_product(as_bits(a), as_bits(b));
    return is_signed(a.type()) ? upper - select(a < 0, as_bits(b), 0) - select(b < 0, as_bits(a), 0) : upper;
  }

  void rewrite_for(ir::Id id, const ir::Node& node) {
    const bool native = target_.has_i64 || size_of(node.type) == 4;
    if (native && source.constant(node.operands[2]) == Scalar(node.type, 1)) return copy(id, node);
    const Value<>& end = operand(node, 1);
    const Value<> step = as_bits(operand(node, 2));
    Var<> next(operand(node, 0));
    loop_([&] {
      const Value<> counter = next.get();
      if_(counter >= end, [] { break_(); });
      const Value<bool> more = step - 1 < as_bits(end) - as_bits(counter) - 1;
      next = select(more, bitcast(as_bits(counter) + step, node.type), end);
      define(id, counter);
      replay(node.blocks[0]);
    });
  }

  const Target& target_;
};

}  // namespace

ir::Function legalize_operations(const ir::Function& function, const Target& target) {
  return Legalizer(function, target).run();
}

}  // namespace treadle::passes
