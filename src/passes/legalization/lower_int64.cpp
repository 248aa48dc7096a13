#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/legalization/word_pair.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

bool is_int64(DType type) { return type == DType::I64 || type == DType::U64; }

class Int64Lowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    for (ir::Memory& memory : trace().function.memories) {
      if (!is_int64(memory.type)) continue;
      memory.type = DType::U32;
      memory.count *= 2;
      memory.data = make_list(2 * memory.data.size(), [&](unsigned k) { return half_of(memory.data[k / 2], k % 2); });
    }
    replay(source.body);
  }

  static std::uint64_t half_of(std::uint64_t bits, unsigned half) { return (bits >> (32 * half)) & 0xffffffff; }

  void rewrite(ir::Id id, const ir::Node& node) override {
    const DType from = node.operands.empty() ? node.type : source[node.operands[0]].type;
    if (!is_int64(node.type) && !is_int64(from)) return copy(id, node);
    if (node.op == Cast || node.op == Bitcast) return define(id, converted(parts(node.operands[0]), from, node.type));
    const bool halves_are_apart = !ir::is_pure(node.op) || node.op == Constant || node.op == Select || node.op == Not ||
                                  node.op == And || node.op == Or || node.op == Xor;
    define(id, halves_are_apart ? Tuple{on_half(node, 0), on_half(node, 1)} : arithmetic(node, is_signed(from)));
  }

  Value<> on_half(const ir::Node& node, unsigned half) const {
    ir::Node word = bare(node);
    word.type = DType::U32;
    if (node.op == Constant) word.immediate = half_of(node.immediate, half);
    Tuple words = map_list(node.operands, [&](ir::Id id) { return parts(id)[is_int64(source[id].type) ? half : 0]; });
    if (ir::is_access(node.op)) words[0] = 2 * words[0] + half;
    return trace().emit(word, words);
  }

  static Tuple converted(const Tuple& value, DType from, DType to) {
    if (from == DType::F32) return WordPair::from_float(abs(value[0])).negated_if(value[0] < 0).words();
    if (!is_int64(from)) {
      return {cast(value[0], DType::U32), cast(is_signed(from) ? value[0] >> 31 : Value<>(0U), DType::U32)};
    }
    if (to != DType::F32) return is_int64(to) ? value : Tuple{cast(value[0], to)};
    const Value<bool> negative = WordPair(value).is_negative() && is_signed(from);
    const Value<float> size = WordPair(value).negated_if(negative).to_float();
    return {select(negative, -size, size)};
  }

  Tuple arithmetic(const ir::Node& node, bool with_sign) const {
    const WordPair a(parts(node.operands[0]));
    if (node.op == ShiftLeft) return a.shifted_left(operand(node, 1)).words();
    if (node.op == ShiftRight) return a.shifted_right(operand(node, 1), with_sign).words();
    const WordPair b(parts(node.operands[1]));
    switch (node.op) {
      case Add: return a.plus(b).words();
      case Subtract: return a.minus(b).words();
      case Multiply: return a.times(b).words();
      case Min: return select(a.less(b, with_sign), a.words(), b.words());
      case Max: return select(a.less(b, with_sign), b.words(), a.words());
      case Equal: return {a.low == b.low && a.high == b.high};
      case NotEqual: return {a.low != b.low || a.high != b.high};
      case Less: return {a.less(b, with_sign)};
      case LessEqual: return {!b.less(a, with_sign)};
      default: return a.divided(b, node.op == Remainder).words();
    }
  }
};

}  // namespace

ir::Function lower_int64(const ir::Function& function) {
  const bool used = function.any_node([](const ir::Node& node) { return is_int64(node.type); });
  return used ? Int64Lowering(function).run() : function;
}

}  // namespace treadle::passes
