// A complex64 is moved as one u64, which suits a GPU. On a CPU a loop with a 64-bit value has half as many lanes, so a
// buffer whose items are only ever taken apart and put together is accessed by its words instead.
#include <algorithm>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

bool is_by_32(const ir::Function& function, const ir::Node& node, ir::Op shift) {
  return node.op == shift && function.constant(node.operands[1]).value_or(Scalar()).bits == 32;
}

/// The two words that a u64 was put together from.
std::optional<std::array<ir::Id, 2>> words_of(const ir::Function& function, const ir::Node& joined) {
  if (joined.op != Or) return std::nullopt;
  const bool is_low_first = is_by_32(function, function[joined.operands[1]], ShiftLeft);
  const ir::Node& shift = function[joined.operands[is_low_first ? 1 : 0]];
  if (!is_by_32(function, shift, ShiftLeft)) return std::nullopt;
  const ir::Node& low = function[joined.operands[is_low_first ? 0 : 1]];
  const ir::Node& high = function[shift.operands[0]];
  const auto is_word = [&](const ir::Node& node) {
    return node.op == Cast && function[node.operands[0]].type == DType::U32;
  };
  return is_word(low) && is_word(high) ? std::optional(std::array{low.operands[0], high.operands[0]}) : std::nullopt;
}

/// The load, and which of its words, that a node takes.
std::optional<std::pair<ir::Id, unsigned>> word_taken(const ir::Function& function, const ir::Node& node) {
  if (node.op != Cast || node.type != DType::U32) return std::nullopt;
  const bool is_high = is_by_32(function, function[node.operands[0]], ShiftRight);
  const ir::Id whole = is_high ? function[node.operands[0]].operands[0] : node.operands[0];
  return function[whole].op == Load ? std::optional(std::pair(whole, is_high ? 1U : 0U)) : std::nullopt;
}

std::vector<bool> memories_of_pairs(const ir::Function& function) {
  std::vector<bool> holds_pairs;
  holds_pairs.reserve(function.memories.size());
  for (const ir::Memory& memory : function.memories)
    holds_pairs.push_back(memory.space == ir::Space::Buffer && memory.type == DType::U64);
  for (const ir::Node& node : function.nodes) {
    if (ir::is_access(node.op)) {
      const bool moves_pair = node.op == Load || (node.op == Store && words_of(function, function[node.operands[1]]));
      if (!moves_pair || node.type != DType::U64 || node.lanes != 1) holds_pairs[node.immediate] = false;
    }
    if (word_taken(function, node) || is_by_32(function, node, ShiftRight)) continue;
    for (const ir::Id used : node.operands) {
      if (function[used].op == Load) holds_pairs[function[used].immediate] = false;
    }
  }
  return holds_pairs;
}

class PairSplitter : public Rewriter {
 public:
  PairSplitter(const ir::Function& function, std::vector<bool> holds_pairs)
      : Rewriter(function), holds_pairs_(std::move(holds_pairs)), loaded_(function.nodes.size()) {}

 private:
  void rewrite_function() override {
    for (std::size_t k = 0; k < holds_pairs_.size(); ++k) {
      if (holds_pairs_[k]) trace().function.memories[k].type = DType::U32;
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (const auto taken = word_taken(source, node); taken && !loaded_[taken->first].empty())
      return define(id, loaded_[taken->first][taken->second]);
    if (!ir::is_access(node.op) || !holds_pairs_[node.immediate]) return copy(id, node);
    ir::Node access = bare(node);
    access.type = DType::U32;
    for (unsigned k = 0; k < 2; ++k) {
      const Value<> index = operand(node, 0) * 2 + k;
      if (node.op == Load) {
        loaded_[id].push_back(trace().emit(access, {index}));
      } else {
        trace().emit(access, {index, value(words_of(source, source[node.operands[1]]).value()[k])});
      }
    }
    if (node.op == Load) define(id, cast<std::uint64_t>(loaded_[id][0]) | cast<std::uint64_t>(loaded_[id][1]) << 32);
  }

  std::vector<bool> holds_pairs_;
  std::vector<Tuple> loaded_;
};

}  // namespace

ir::Function split_word_pairs(ir::Function function) {
  std::vector<bool> holds_pairs = memories_of_pairs(function);
  if (std::ranges::count(holds_pairs, true) == 0) return function;
  return PairSplitter(function, std::move(holds_pairs)).run();
}

}  // namespace treadle::passes
