#include <algorithm>
#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/legalization/wide_product.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

Value<> as_bits(const Value<>& value) { return bitcast(value, bits_type(value.type())); }
std::uint64_t sign_bit(DType type) { return 1ULL << (bits_of(type) - 1); }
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

class Legalizer : public Rewriter {
 public:
  Legalizer(const ir::Function& function, const Target& target)
      : Rewriter(function), target_(target), uses_(ir::memory_uses(function)), strict_(function.nodes.size()) {
    for (const ir::Node& node : function.nodes) {
      if (node.op == Opaque) strict_[node.operands[0]] = true;
    }
  }

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == For) return rewrite_for(id, node);
    std::optional<Value<>> result;
    if (node.op == Constant && is_float(node.type)) {
      result = float_constant(*source.constant(id));
    } else if (node.op == Opaque) {
      // CUDA's compiler is kept from seeing through a word, so that a kernel can choose what its registers hold.
      if (target_.dialect == Dialect::Cuda && node.type == DType::U32) return copy(id, node);
      result = source[node.operands[0]].op == Opaque ? operand(node, 0) : hidden(operand(node, 0));
    } else if (node.op == Cast) {
      result = conversion(operand(node, 0), node.type);
    } else if (ir::info(node.op).kind == ir::OpKind::Arithmetic && node.op != Select && node.op != Bitcast &&
               node.op != HalfToFloat && node.op != FloatToHalf) {
      const Value<>& a = operand(node, 0);
      const Value<>& b = value(node.operands.back());
      result = is_float(a.type()) ? on_floats(node, a, b) : on_integers(node, a, b);
      if (!result && is_float(a.type()) && target_.is_wgsl()) result = kept_from_folding(id, node);
    }
    if (!result) return copy(id, node);
    define(id, bitcast(*result, node.type));
  }

  // Only WebGPU's drivers fold and reorder float arithmetic; the other compilers are told not to. A value
  // that is hidden twice must stay so, which rules out XOR. Each `which` is a zero that may differ from the others.
  Value<> hidden(const Value<>& value, std::uint32_t which = 0) const {
    if (!target_.is_wgsl()) return value;
    const Value<> zero = trace().parameter({.origin = ir::Origin::Zero, .argument = which});
    const Value<> wide_zero = cast(zero, bits_type(value.type()));
    // OR leaves a word of ones as it is, which any compiler can see.
    const ir::Node& node = trace().node_of(value);
    const bool absorbs = node.op == Constant && static_cast<std::uint32_t>(node.immediate) == ~0U;
    // NVIDIA's GPUs have more units that can add than units that can OR.
    const bool adds = absorbs || value.type() == DType::F32;
    return bitcast(adds ? as_bits(value) + wide_zero : as_bits(value) | wide_zero, value.type());
  }

  /// Whether no driver can know the value while it compiles.
  bool is_hidden(ir::Id id) const {
    const ir::Node& node = source[id];
    if (node.op == Abs || node.op == Negate || node.op == Bitcast || node.op == Extract) {
      return is_hidden(node.operands[0]);
    }
    if (node.op == Load) return source.memory_of(node).space == ir::Space::Buffer && !uses_[node.immediate].written;
    return node.op == Opaque || node.op == Parameter;
  }

  // WGSL has no infinite or NaN constants, and drivers lose the sign of a zero.
  Value<> float_constant(Scalar number) const {
    const bool ordinary = std::isfinite(number.as_double()) && number.bits != sign_bit(number.type);
    if (ordinary) return Value<>(number);
    return bitcast(hidden(Value<>(Scalar(bits_type(number.type), number.bits))), number.type);
  }

  Value<> compare_floats(ir::Op op, const Value<>& a, const Value<>& b) const {
    if (!target_.is_wgsl()) return lang::binary(op, a, b, Where::current());
    if (op == NotEqual) return !compare_floats(Equal, a, b);
    return lang::binary(op, a, b, Where::current()) && !isnan(a) && !isnan(b);
  }

  std::optional<Value<>> conversion(const Value<>& value, DType type) const {
    if (type == DType::Bool) return (is_float(value.type()) ? as_bits(value) << 1 : value) != 0;
    if (value.type() == DType::Bool) return select(value, cast(1, type), 0);
    // lavapipe takes a negative i32 that it has extended for positive when it compares that with a constant.
    const bool extends_sign = value.type() == DType::I32 && is_integer(type) && size_of(type) == 8;
    if (extends_sign && target_.is_wgsl() && target_.has_i64) {
      return cast(as_bits(value) ^ 0x80000000U, DType::U64) - 0x80000000U;
    }
    const bool from_long = is_integer(value.type()) && size_of(value.type()) == 8;
    if (from_long && is_float(type) && target_.dialect == Dialect::C) return long_to_float(value, type);
    if (!is_float(value.type()) || is_float(type)) return std::nullopt;
    const Value<> limit = cast(std::ldexp(is_signed(type) ? 0.5 : 1.0, static_cast<int>(bits_of(type))), value.type());
    const Value<> too_high = compare_floats(LessEqual, limit, value);
    const Value<> too_low = compare_floats(LessEqual, value, is_signed(type) ? -limit : cast(0, value.type()));
    const Value<> in_range = cast(select(too_high || too_low || isnan(value), 0, value), type);
    return select(too_high, Scalar::highest(type), select(too_low, Scalar::lowest(type), in_range));
  }

  // Mesa rounds an f64 by adding and subtracting 2^52, and then folds the pair away.
  Value<> nearest_integer(const Value<>& value) const {
    const Value<> size = as_bits(value) & (sign_bit(DType::F64) - 1);
    const Value<> rounded = hidden(hidden(bitcast<double>(size)) + 0x1p52) - 0x1p52;
    return select(size < Scalar(0x1p52).bits, as_bits(rounded) | (as_bits(value) ^ size), as_bits(value));
  }

  std::optional<Value<>> on_floats(const ir::Node& node, const Value<>& a, const Value<>& b) const {
    if (node.op == Less && target_.is_wgsl() && source[node.operands[0]].op == Abs) {
      // Sizes order as their bits do, with NaN last, which saves the test for it.
      const auto limit = source.constant(node.operands[1]);
      if (limit && limit->as_double() > 0) return as_bits(a) < limit->bits;
    }
    if (ir::is_comparison(node.op)) return compare_floats(node.op, a, b);
    if (node.op == Min || node.op == Max) {
      if (target_.has_tensor_cores && a.type() == DType::F32) return std::nullopt;
      // Two zeros, or any NaN, are settled by their bits.
      const Value<> either = as_bits(a) | as_bits(b);
      const Value<> tied =
          node.op == Min ? either : select(compare_floats(Equal, a, b), as_bits(a) & as_bits(b), either);
      const Value<> a_first = compare_floats(Less, a, b);
      const Value<> b_first = compare_floats(Less, b, a);
      return select(node.op == Min ? a_first : b_first, a, select(a_first || b_first, b, bitcast(tied, a.type())));
    }
    if (!target_.is_wgsl()) return std::nullopt;
    if (node.op == Negate) return as_bits(a) ^ sign_bit(a.type());
    if (node.op == Abs) return as_bits(a) & (sign_bit(a.type()) - 1);
    if (node.op == Rint && node.type == DType::F64) return nearest_integer(a);
    // lavapipe's own leaves a large f64 its fraction.
    if (node.op == Trunc && node.type == DType::F64) return as_bits(floor(abs(a))) | (as_bits(a) & sign_bit(a.type()));
    return std::nullopt;
  }

  // Drivers take x * 0, x - x and x / x for constants, which NaN and infinity prove wrong. They may see a zero or a
  // repeat where this pass does not, so an operation whose result is opaque shows them neither.
  std::optional<Value<>> kept_from_folding(ir::Id id, const ir::Node& node) const {
    if ((node.op < Add || node.op > Divide) && node.op != MultiplyAdd) return std::nullopt;
    const bool scales = node.op != Add && node.op != Subtract;
    const auto is_negated = [&](ir::Id id) { return source[id].op == Negate; };
    const bool cancels =
        node.op == Subtract || node.op == Divide || (node.op == Add && std::ranges::any_of(node.operands, is_negated));
    // lavapipe leaves a quotient undefined once it sees a divisor of 0. The scaling below hides an unknown f32 one.
    const bool is_guarded = strict_[id] || (node.op == Divide && node.type == DType::F64);
    Tuple shown = operands(node);
    for (std::size_t k = 0; k < 2; ++k) {
      const auto known = source.constant(node.operands[k]);
      const bool may_be_zero = is_guarded && scales && !is_hidden(node.operands[k]);
      if (k == 1 && cancels && !known && (is_guarded || node.operands[0] == node.operands[1])) {
        shown[k] = hidden(shown[k], 1);
      } else if (known ? known->bits == 0 : may_be_zero) {
        shown[k] = hidden(shown[k], k);
      }
    }
    const auto divisor = source.constant(node.operands[1]);
    if (node.op == Divide && node.type == DType::F32 && (!divisor || std::abs(divisor->as_double()) > 0x1p126)) {
      // Drivers multiply by the reciprocal, which for a divisor this large is subnormal and so 0.
      const Value<> scale = select((as_bits(shown[1]) & 0x7fffffff) > Scalar(0x1p126F).bits, 0.25F, 1.0F);
      shown = {hidden(shown[0] * scale), hidden(shown[1] * scale, 1)};
    }
    return trace().emit(bare(node), shown);
  }

  // NVIDIA's Vulkan driver takes a signed comparison to settle an unsigned one of the same operands, such as the test
  // of an index that follows it, so the two never share a bound. It also gets some 64-bit constant bounds wrong.
  Value<> hidden_bound(ir::Id id) const {
    const DType type = source[id].type;
    const std::optional<Scalar> known = source.constant(id);
    const bool is_miscompiled = is_signed(type) ? known != Scalar(type, 0) : known && known->bits >> 32 != 0;
    return is_miscompiled ? hidden(value(id), 1) : value(id);
  }

  // NVIDIA's assembler takes an absolute value never to be negative, which that of MIN is. Subtracting from a zero that
  // it cannot see keeps it from recognising one.
  Value<> negated(const Value<>& value) const {
    const bool is_miscompiled = is_signed(value.type()) && (target_.dialect == Dialect::Cuda || target_.is_wgsl());
    const Value<> zero = is_miscompiled ? trace().parameter({.origin = ir::Origin::Zero}) : Value<>(0U);
    return cast(zero, bits_type(value.type())) - as_bits(value);
  }

  // Signed overflow is undefined in C, so whatever wraps is done on the bits.
  std::optional<Value<>> on_integers(const ir::Node& node, const Value<>& a, const Value<>& b) const {
    const ir::Op op = node.op;
    if (a.type() == DType::Bool) return op == Xor ? std::optional<Value<>>(a != b) : std::nullopt;
    switch (op) {
      case Negate: return negated(a);
      case Abs: return is_signed(a.type()) ? select(a < 0, negated(a), as_bits(a)) : a;
      case Subtract:
        return source.constant(node.operands[0]) == Scalar(node.type, 0) ? negated(b) : as_bits(a) - as_bits(b);
      case Add:
      case Multiply: return lang::binary(op, as_bits(a), as_bits(b), Where::current());
      case Divide:
      case Remainder: return divide_integers(op, a, b);
      case MultiplyHigh: return multiply_high(a, b);
      case ShiftLeft: return as_bits(a) << (b % bits_of(a.type()));
      case ShiftRight: return a >> (b % bits_of(a.type()));
      case Less:
      case LessEqual:
      case Min:
      case Max:
        return lang::binary(op, source.constant(node.operands[0]) ? hidden_bound(node.operands[0]) : a,
                            hidden_bound(node.operands[1]), Where::current());
      case PopCount:
      case LeadingZeros:
      case TrailingZeros: return count_bits(op, as_bits(a));
      case ReverseBits: return reverse(as_bits(a));
      default: return std::nullopt;
    }
  }

  // C has no such function, so there ever longer runs of bits change places.
  Value<> reverse(const Value<>& bits) const {
    Tuple words = pack_words({bits});
    std::ranges::reverse(words);
    for (Value<>& word : words) {
      if (target_.dialect != Dialect::C) {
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
    const Value<> end = hidden_bound(node.operands[1]);
    if (native && source.constant(node.operands[2]) == Scalar(node.type, 1)) {
      return copy(id, node, {operand(node, 0), end, operand(node, 2)});
    }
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
  std::vector<ir::MemoryUse> uses_;
  std::vector<bool> strict_;  ///< Whether a node's result is made opaque.
};

}  // namespace

ir::Function legalize_operations(const ir::Function& function, const Target& target) {
  return Legalizer(function, target).run();
}

}  // namespace treadle::passes
