#include <algorithm>
#include <numeric>
#include <ranges>

#include "lang/rewriter.hpp"
#include "passes/legalization/retyping.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

/// Nodes from `first` to `last`, in program order.
struct Stretch {
  ir::Id first = ~0U;
  ir::Id last = 0;

  void include(const Stretch& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

class SharedLifetimes {
 public:
  explicit SharedLifetimes(const ir::Function& function)
      : function_(function), lives_(function.memories.size()), plain_(function.memories.size(), true) {
    walk(function.body, std::nullopt);
    for (const ir::Id copy : copies_in_flight_) lives_[function[copy].immediate].last = ~0U;
    for (const ir::Node& node : function.nodes) {
      // Such a copy has landed by the time that its barrier object is destroyed.
      if (node.op == ir::Op::TensorCopy) lives_[node.immediate].include(lives_[function[node.operands[2]].immediate]);
    }
  }

  /// Whether every thread is done with one array before any starts on the other.
  bool are_apart(std::size_t a, std::size_t b) const {
    const auto parts = [&](const Stretch& earlier, const Stretch& later) {
      return std::ranges::any_of(fences_, [&](const Stretch& fence) {
        return earlier.last < fence.first && fence.first < later.first && later.last <= fence.last;
      });
    };
    return parts(lives_[a], lives_[b]) || parts(lives_[b], lives_[a]);
  }

  /// Whether it is only loaded and stored, so that its items may be held as another type.
  bool is_plain(std::size_t memory) const { return plain_[memory]; }

 private:
  ir::Id last_in(ir::Id id) const {
    ir::Id last = id;
    for (const ir::Block& block : function_[id].blocks) last = block.empty() ? last : last_in(block.back());
    return last;
  }

  // Nothing is kept in Shared memory from one turn of a counted launch's workgroup to the next.
  bool takes_turns(const ir::Node& loop) const {
    if (loop.op != ir::Op::For) return false;
    const ir::Node& step = function_[loop.operands[2]];
    return (step.op == ir::Op::Cast ? function_[step.operands[0]] : step).op == ir::Op::DispatchSize;
  }

  bool waits_for_all_copies(ir::Id id) const {
    return function_[id].op == ir::Op::WaitForCopies && function_[id].immediate == 0 &&
           function_[id - 1].op == ir::Op::CommitCopies;
  }

  void land_copies(const Stretch& started) {
    for (; !copies_in_flight_.empty() && copies_in_flight_.back() >= started.first; copies_in_flight_.pop_back())
      lives_[function_[copies_in_flight_.back()].immediate].include({started.last, started.last});
  }

  /// An array that a loop uses may carry items from turn to turn, so it lives for all of the outermost one.
  void walk(const ir::Block& block, const std::optional<Stretch>& loop) {
    for (const ir::Id id : block) {
      const ir::Node& node = function_[id];
      if (!loop && std::ranges::binary_search(block, id - 1) && waits_for_all_copies(id))
        land_copies({block.front(), id});
      if (node.op == ir::Op::Barrier) fences_.push_back({id, last_in(block.back())});
      if (ir::is_access(node.op)) {
        lives_[node.immediate].include(loop.value_or(Stretch{id, id}));
        if (node.op == ir::Op::AsyncCopy || node.op == ir::Op::AsyncStore) copies_in_flight_.push_back(id);
        if ((node.op != ir::Op::Load && node.op != ir::Op::Store) || node.lanes > 1) plain_[node.immediate] = false;
      }
      const bool outermost = !loop && ir::is_loop(node.op) && !takes_turns(node);
      for (const ir::Block& nested : node.blocks) walk(nested, outermost ? Stretch{id, last_in(id)} : loop);
    }
  }

  const ir::Function& function_;
  std::vector<Stretch> lives_;
  std::vector<bool> plain_;
  std::vector<ir::Id> copies_in_flight_;  ///< Each may land at any time until all are committed and waited for.
  std::vector<Stretch> fences_;           ///< From each barrier to the end of its block.
};

/// For each memory, the one whose storage it takes.
std::vector<std::size_t> choose_hosts(const ir::Function& function) {
  const std::vector<ir::Memory>& memories = function.memories;
  const SharedLifetimes lifetimes(function);
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(function);
  const auto fits_in = [&](std::size_t guest, std::size_t host) {
    const DType own = memories[guest].type;
    const DType other = memories[host].type;
    const bool converts = own != DType::Bool && bits_of(own) == bits_of(other) && lifetimes.is_plain(guest);
    return (own == other || converts) && uses[guest].atomic == uses[host].atomic;
  };

  std::vector<std::size_t> hosts(memories.size());
  std::iota(hosts.begin(), hosts.end(), 0);
  std::vector<std::size_t> largest_first = hosts;
  std::erase_if(largest_first, [&](std::size_t k) { return memories[k].space != ir::Space::Shared; });
  std::ranges::stable_sort(largest_first, std::greater(), [&](std::size_t k) { return memories[k].count; });
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t guest : largest_first) {
    const auto group = std::ranges::find_if(groups, [&](const std::vector<std::size_t>& members) {
      return fits_in(guest, members[0]) &&
             std::ranges::all_of(members, [&](std::size_t member) { return lifetimes.are_apart(guest, member); });
    });
    if (group == groups.end()) {
      groups.push_back({guest});
    } else {
      group->push_back(guest);
      hosts[guest] = group->front();
    }
  }
  return hosts;
}

class SharedMerger : public Rewriter {
 public:
  SharedMerger(const ir::Function& function, const std::vector<std::size_t>& hosts)
      : Rewriter(function), hosts_(hosts) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_access(node.op) || hosts_[node.immediate] == node.immediate) return copy(id, node);
    ir::Node moved = bare(node);
    moved.immediate = hosts_[node.immediate];
    if (source.memory_of(moved).type == source.memory_of(node).type) return copy(id, moved, operands(node));
    define(id, access_retyped(moved, operands(node)));
  }

  const std::vector<std::size_t>& hosts_;
};

}  // namespace

ir::Function reuse_shared_memory(ir::Function function) {
  if (std::ranges::count(function.memories, ir::Space::Shared, &ir::Memory::space) < 2) return function;
  const std::vector<std::size_t> hosts = choose_hosts(function);
  if (std::ranges::equal(hosts, std::views::iota(std::size_t{0}, hosts.size()))) return function;
  function = SharedMerger(function, hosts).run();
  remove_dead_code(function);
  return function;
}

}  // namespace treadle::passes
