// On the CPU a workgroup's threads become a loop, and a C compiler vectorises only innermost loops. So a kernel's own
// loops are moved outside the loop over threads. A barrier does that, since serialize_threads() splits the code there:
//
//     for each thread:                 for k in range(n):
//       for k in range(n):      ->       for each thread:
//         sum += x[k, i]                   sum[thread] += x[k, i]
//
// All threads must reach a barrier, which gives three cases:
//
// - A loop whose bounds all threads share, and that none leaves early, only needs the barrier.
// - Any other loop runs until no thread is left in it, with its branches turned into selections. Finished threads still
//   cost time, so this is done for a few threads at once, and only if the body is arithmetic that vectorises.
// - A branch around either takes a vote. If any thread would skip it, all run the code as it was written.
#include <algorithm>
#include <map>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;
using Word = Value<std::uint32_t>;

/// The threads that run a divergent loop together: one AVX-512 register of floats, or two of AVX2's.
constexpr std::uint32_t divergent_lanes = 16;
constexpr std::uint32_t all_ones = ~0U;
/// Each branch that takes a vote doubles the code within it.
constexpr std::size_t most_nodes = 4000;

bool is_barrier(const ir::Node& node) { return node.op == Barrier || node.op == UniformLoad; }

/// Decides which loops to move.
class LoopChoice {
 public:
  enum class Kind : std::uint8_t { Stays, Shared, Divergent, HoldsOne };

  explicit LoopChoice(const ir::Function& function)
      : cooperates(function.any_node(is_barrier) ||
                   std::ranges::count(function.memories, ir::Space::Shared, &ir::Memory::space) != 0),
        kinds(function.nodes.size()),
        is_invariant(function.nodes.size()),
        function_(function),
        depends_on_data_(function.nodes.size()) {
    for (ir::Id id = 0; id < function.nodes.size(); ++id) {
      const ir::Node& node = function[id];
      const bool is_computed = ir::is_pure(node.op) || node.op == For;
      is_invariant[id] = is_computed && node.op != LocalIndex &&
                         std::ranges::all_of(node.operands, [&](ir::Id k) { return is_invariant[k]; });
      depends_on_data_[id] =
          !is_computed || std::ranges::any_of(node.operands, [&](ir::Id k) { return depends_on_data_[k]; });
    }
    choose_in(function.body);
  }

  bool has(Kind kind) const { return std::ranges::count(kinds, kind) != 0; }

  const bool cooperates;
  std::vector<Kind> kinds;
  /// Whether every thread that computes it in one iteration gets the same value.
  std::vector<bool> is_invariant;

 private:
  /// The whole workgroup runs the block, or will.
  bool choose_in(const ir::Block& block) {
    bool found = false;
    for (const ir::Id id : block) {
      if (function_[id].blocks.empty() || function_.jumps_out(id)) continue;
      kinds[id] = kind_of(id);
      found |= kinds[id] != Kind::Stays;
    }
    return found;
  }

  Kind kind_of(ir::Id id) {
    const ir::Node& node = function_[id];
    if (node.op == If || function_.contains(id, is_barrier))
      return choose_in(node.blocks[0]) ? Kind::HoldsOne : Kind::Stays;
    const bool is_left_early =
        std::ranges::any_of(node.blocks[0], [&](ir::Id inner) { return function_.jumps_out(inner); });
    if (node.op == For && is_invariant[id] && !is_left_early) {
      const bool holds_one = choose_in(node.blocks[0]);
      const auto is_irregular = [&](const ir::Node& inner) {
        const bool gathers = ir::is_access(inner.op) && depends_on_data_[inner.operands[0]];
        return gathers || ir::is_atomic(inner.op) || ir::has_message(inner.op) ||
               (&inner != &node && ir::is_loop(inner.op));
      };
      return holds_one || !function_.contains(id, is_irregular) ? Kind::Shared : Kind::Stays;
    }
    const bool steps_by_one = node.op == Loop || function_.constant(node.operands[2]) == Scalar(node.type, 1);
    const bool can_split_workgroup = !cooperates && function_.workgroup_size % divergent_lanes == 0;
    const auto is_unfit = [&](const ir::Node& inner) { return &inner != &node && !vectorises_unmasked(inner); };
    return steps_by_one && can_split_workgroup && !function_.contains(id, is_unfit) ? Kind::Divergent : Kind::Stays;
  }

  static bool vectorises_unmasked(const ir::Node& node) {
    if (node.op == If) return static_cast<ir::Likelihood>(node.immediate) != ir::Likelihood::Rare;
    if (node.op == Divide || node.op == Remainder) return is_float(node.type);
    return ir::is_pure(node.op) || ir::is_jump(node.op) || ir::info(node.op).kind == ir::OpKind::Variable;
  }

  const ir::Function& function_;
  std::vector<bool> depends_on_data_;
};

class LoopInterchange : public Rewriter {
 public:
  LoopInterchange(const ir::Function& function, const LoopChoice& choice) : Rewriter(function), choice_(choice) {}

 private:
  using Kind = LoopChoice::Kind;

  std::uint32_t lanes() const {
    if (choice_.has(Kind::Divergent)) return divergent_lanes;
    // One row of a workgroup's shape has consecutive coordinates.
    const auto row = static_cast<std::uint32_t>(source.workgroup_shape()[0]);
    return !choice_.cooperates && row >= divergent_lanes ? row : source.workgroup_size;
  }

  // Threads that do not cooperate can run as several smaller workgroups, one after another.
  void rewrite_function() override {
    lanes_ = lanes();
    trace().function.workgroup_size = lanes_;
    trace().function.workgroup_rows = trace().function.workgroup_layers = 1;
    if (lanes_ == source.workgroup_size) return replay(source.body);
    for_({0, cast<std::uint64_t>(source.workgroup_size / lanes_), 1, Unroll::Never}, [&](const Value<>& part) {
      first_thread_ = part * lanes_;
      replay(source.body);
      shared_barrier();
    });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (const std::optional<Value<>> place = place_in_whole_workgroup(node)) return define(id, *place);
    const Kind kind = is_as_written_ ? Kind::Stays : choice_.kinds[id];
    if (kind == Kind::Divergent) return run_until_all_leave(id, node);
    if (kind == Kind::Shared) {
      const Value<> counter = trace().emit(bare(node), operands(node));
      define(id, counter);
      return trace().fill_block(Trace::position_of(counter), 0, [&] {
        replay(node.blocks[0]);
        shared_barrier();
      });
    }
    if (kind == Kind::HoldsOne && !source.contains(id, is_barrier)) return branch_by_vote(id, node);
    copy(id, node);
  }

  /// The thread's number, and its coordinates, in a form from which the C compiler sees that they are consecutive.
  std::optional<Value<>> place_in_whole_workgroup(const ir::Node& node) const {
    if (first_thread_.empty()) return {};
    const auto from = [](const Value<>& first) {
      return cast<std::uint32_t>(first + cast<std::uint64_t>(local_index()));
    };
    if (node.op == LocalIndex) return from(first_thread_);
    if (node.operands.size() != 2 || source[node.operands[0]].op != LocalIndex || !std::has_single_bit(lanes_))
      return {};
    const std::uint64_t constant = source.constant(node.operands[1]).value_or(Scalar()).bits;
    if (node.op == And && (constant + 1) % lanes_ == 0) return from(first_thread_ & constant);
    if (node.op == ShiftRight && (lanes_ >> (constant % 32)) <= 1)
      return cast<std::uint32_t>(first_thread_) >> constant;
    return {};
  }

  static Value<bool> in_any_thread(const Word& flag) {
    const Shared<std::uint32_t> votes(1);
    shared_barrier();
    votes.unchecked().store(0, 0);
    shared_barrier();
    votes.unchecked().atomic_or(0, flag);
    return Value<std::uint32_t>(votes.unchecked().memory().load(UniformLoad, 0, DType::U32, 1)[0]) != 0;
  }

  void branch_by_vote(ir::Id id, const ir::Node& node) {
    const Value<bool> is_skipped = !Value<bool>(operand(node, 0));
    if_(choice_.is_invariant[node.operands[0]] ? is_skipped : in_any_thread(cast<std::uint32_t>(is_skipped)), [&] {
      const ScopedValue as_written(is_as_written_, true);
      copy(id, node);
    }).else_([&] { replay(node.blocks[0]); });
  }

  void run_until_all_leave(ir::Id id, const ir::Node& node) {
    Var<std::uint32_t> is_inside(all_ones);
    std::optional<Var<>> counter;
    if (node.op == For) counter.emplace(operand(node, 0));
    const InOut<std::uint32_t> any_inside = Shared<std::uint32_t>(1).unchecked();
    loop_([&] {
      any_inside.store(0, 0);
      shared_barrier();
      stays_ = is_inside.get();
      if (counter) {
        define(id, counter->get());
        stays_ = stays_ & as_mask(value(id) < operand(node, 1));
        *counter += cast(stays_ & 1, node.type);
      }
      masks_.clear();
      replay_masked(node.blocks[0], stays_);
      is_inside = stays_;
      any_inside.atomic_or(0, stays_);
      if_(any_inside.memory().load(UniformLoad, 0, DType::U32, 1)[0] == 0, [] { break_(); });
    });
  }

  // GCC vectorises logic on bools only if they all come from comparisons of one width, so masks are words.
  static Word as_mask(const Value<>& condition) { return select(condition, Word(all_ones), 0); }
  static Word blended(const Word& mask, const Word& chosen, const Word& otherwise) {
    return (mask & chosen) | (~mask & otherwise);
  }
  Word mask_of(ir::Id id) const { return masks_.contains(id) ? masks_.at(id) : as_mask(value(id)); }

  /// Nothing unless it is logic on bools, or a bool variable of the loop's own.
  std::optional<Word> as_logic_on_masks(const ir::Node& node) const {
    if (node.type != DType::Bool || node.operands.empty()) return {};
    const auto mask = [&](std::size_t k) { return mask_of(node.operands[k]); };
    switch (node.op) {
      case Read: return masks_.contains(node.operands[0]) ? std::optional(mask(0)) : std::nullopt;
      case Variable: return mask(0);
      case Not: return ~mask(0);
      case And: return mask(0) & mask(1);
      case Or: return mask(0) | mask(1);
      case Select: return blended(mask(0), mask(1), mask(2));
      default: return {};
    }
  }

  /// Gives the threads of `active` that reach the block's end.
  Word replay_masked(const ir::Block& block, Word active) {
    for (const ir::Id id : block) {
      const ir::Node& node = source[id];
      if (node.op == If) {
        const Word condition = mask_of(node.operands[0]);
        const Word taken = replay_masked(node.blocks[0], active & condition);
        active = taken | replay_masked(node.blocks[1], active & ~condition);
      } else if (ir::is_jump(node.op)) {
        if (node.op == Break) stays_ = stays_ & ~active;
        active = 0;
      } else if (node.op == Write) {
        write_masked(node, active);
      } else if (const std::optional<Word> mask = as_logic_on_masks(node)) {
        masks_[id] = *mask;
        define(id, *mask != 0);
      } else {
        Rewriter::replay(id);
      }
    }
    return active;
  }

  void write_masked(const ir::Node& write, const Word& active) {
    if (const auto own = masks_.find(write.operands[0]); own != masks_.end()) {
      own->second = blended(active, mask_of(write.operands[1]), own->second);
      return;
    }
    const Value<> former = lang::read_variable(operand(write, 0), write.where);
    lang::write_variable(operand(write, 0), select(active != 0, operand(write, 1), former));
  }

  const LoopChoice& choice_;
  std::uint32_t lanes_ = 0;
  Value<> first_thread_;  ///< Of the present part of the workgroup. It is empty if that is not split.
  Word stays_;            ///< The mask of being still in the divergent loop.
  std::map<ir::Id, Word> masks_;
  bool is_as_written_ = false;
};

}  // namespace

ir::Function interchange_loops(ir::Function function) {
  // The library's kernels have no signature. Those that matter on the CPU have loop nests of their own.
  if (function.signature.empty() || function.workgroup_size < divergent_lanes || function.nodes.size() > most_nodes)
    return function;
  const LoopChoice choice(function);
  const bool moves_any = choice.has(LoopChoice::Kind::Shared) || choice.has(LoopChoice::Kind::Divergent);
  return moves_any ? LoopInterchange(function, choice).run() : std::move(function);
}

}  // namespace treadle::passes
