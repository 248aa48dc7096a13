#include <algorithm>
#include <span>

#include "base/lists.hpp"
#include "ir/loop_marks.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

bool joins_threads(const ir::Node& node) { return node.op == ir::Op::Barrier || node.op == ir::Op::UniformLoad; }

enum class Role : std::uint8_t {
  Threaded,  ///< Runs once for each thread, in a region's loop.
  Hoisted,   ///< Pure and the same in all threads, so it runs once, before that loop.
  Joint,     ///< Ends a region: it is or holds a barrier, or leaves a loop that does.
};

class ThreadSerializer : public Rewriter {
 public:
  explicit ThreadSerializer(const ir::Function& function)
      : Rewriter(function),
        roles_(function.nodes.size()),
        regions_(function.nodes.size()),
        spills_(function.nodes.size()),
        recomputed_nodes_(function.nodes.size()) {}

 private:
  void rewrite_function() override {
    for (ir::Memory& memory : trace().function.memories) {
      if (memory.space == ir::Space::Local) memory.count *= source.workgroup_size;
    }
    assign_roles(source.body);
    for (ir::Id id = 0; id < source.nodes.size(); ++id) {
      recomputed_nodes_[id] = nodes_to_recompute(source[id]);
      for (const ir::Id used : source[id].operands) {
        const bool crosses = roles_[used] == Role::Threaded && regions_[used] != regions_[id];
        if (!crosses || spills_[used] || recomputed_nodes_[used] != 0) continue;
        spills_[used] = Local<>(source[used].type, source.workgroup_size).unchecked();
      }
    }
    replay(source.body);
  }

  /// A position is computed again in each region that uses it, and not stored, so that accesses through it
  /// stay consecutive. Gives how many operations that takes, or 0 for any other value.
  unsigned nodes_to_recompute(const ir::Node& node) const {
    using enum ir::Op;
    constexpr unsigned most = 8;
    if (node.op == LocalIndex) return 1;
    if ((node.op != Add && node.op != Multiply && node.op != Cast) || !is_integer(node.type)) return 0;
    unsigned nodes = 1;
    for (const ir::Id used : node.operands) {
      if (roles_[used] != Role::Threaded) continue;
      if (recomputed_nodes_[used] == 0) return 0;
      nodes += recomputed_nodes_[used];
    }
    return nodes <= most ? nodes : 0;
  }

  Value<> recomputed(ir::Id id, const Value<>& thread) const {
    if (source[id].op == ir::Op::LocalIndex) return thread;
    if (roles_[id] != Role::Threaded) return value(id);
    return trace().emit(bare(source[id]),
                        map_list(source[id].operands, [&](ir::Id used) { return recomputed(used, thread); }));
  }

  void assign_roles(const ir::Block& block) {
    ++region_count_;
    for (const ir::Id id : block) {
      const ir::Node& node = source[id];
      if (source.contains(id, joins_threads) || source.jumps_out(id)) {
        roles_[id] = Role::Joint;
        for (const ir::Block& nested : node.blocks) assign_roles(nested);
        ++region_count_;
        continue;
      }
      const bool same_for_all =
          ir::is_pure(node.op) && node.op != ir::Op::LocalIndex &&
          std::ranges::all_of(node.operands, [&](ir::Id k) { return roles_[k] != Role::Threaded; });
      roles_[id] = same_for_all ? Role::Hoisted : Role::Threaded;
      source.contains(id, [&](const ir::Node& inner) {
        regions_[&inner - source.nodes.data()] = region_count_;
        return false;
      });
    }
  }

  void replay(const ir::Block& block) override {
    if (!thread_.empty()) return Rewriter::replay(block);
    for (auto first = block.begin(); first != block.end();) {
      const auto joint = std::find_if(first, block.end(), [&](ir::Id id) { return roles_[id] == Role::Joint; });
      replay_region({first, joint});
      if (joint == block.end()) break;
      Rewriter::replay(*joint);
      first = joint + 1;
    }
  }

  void replay_region(std::span<const ir::Id> region) {
    const auto replay_all = [&](Role role) {
      for (const ir::Id id : region) {
        if (roles_[id] == role) Rewriter::replay(id);
      }
    };
    replay_all(Role::Hoisted);
    const auto as_thread = [&](const Value<>& thread) {
      const ScopedValue inside(thread_, cast(thread, DType::U32));
      replay_all(Role::Threaded);
    };
    if (source.workgroup_size == 1) return as_thread(Value<>(0U));
    // Atomics on workgroup memory become loads and stores, which are right only one thread at a time.
    const auto is_serialized = [&](const ir::Node& node) {
      return ir::is_atomic(node.op) && source.memory_of(node).space != ir::Space::Buffer;
    };
    const bool is_ordered = std::ranges::any_of(region, [&](ir::Id id) { return source.contains(id, is_serialized); });
    // A counter as wide as an address gives consecutive accesses that cannot wrap around.
    for_({0, cast<std::uint64_t>(source.workgroup_size), 1, Unroll::Never}, [&](const Value<>& thread) {
      if (!is_ordered) trace().function.nodes[Trace::position_of(thread)].immediate = ir::concurrent_iterations;
      as_thread(thread);
    });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    if (node.op == Barrier || node.op == LocalIndex) return;
    // What a joint node uses is the same in every thread.
    const Value<> thread = thread_.empty() ? Value<>(0U) : thread_;
    for (const ir::Id used : node.operands) {
      const bool is_elsewhere = source[used].op == LocalIndex || regions_[used] != regions_[id];
      if (recomputed_nodes_[used] != 0 && is_elsewhere) define(used, recomputed(used, thread));
      const auto& spill = spills_[used];
      if (spill && source[used].op != Variable && regions_[used] != regions_[id]) define(used, (*spill)[thread]);
    }
    const auto& spill = spills_[node.op == Read || node.op == Write ? node.operands[0] : id];
    if (spill && node.op == Variable) return spill->store(thread, operand(node, 0));
    if (spill && node.op == Write) return spill->store(thread, operand(node, 1));
    if (spill && node.op == Read) {
      define(id, (*spill)[thread]);
    } else if (ir::is_access(node.op) && source.memory_of(node).space != ir::Space::Buffer) {
      rewrite_array_access(id, node, thread);
    } else {
      copy(id, node);
    }
    if (const auto& own = spills_[id]) own->store(thread, value(id));
  }

  // One thread at a time needs no atomics on the workgroup's own memory.
  void rewrite_array_access(ir::Id id, const ir::Node& node, const Value<>& thread) {
    const ir::Memory& memory = source.memory_of(node);
    const Value<> index = operand(node, 0) + thread * (memory.space == ir::Space::Local ? memory.count : 0);
    ir::Node access = bare(node);
    access.op = ir::Op::Load;
    if (!ir::is_store(node.op)) define(id, trace().emit(access, {index}));
    if (!ir::writes_memory(node.op)) return;

    Value<> stored = operand(node, 1);
    if (node.op == ir::Op::AtomicCompareExchange) {
      stored = select(value(id) == stored, operand(node, 2), value(id));
    } else if (!ir::is_store(node.op) && node.op != ir::Op::AtomicExchange) {
      stored = lang::binary(ir::arithmetic_of(node.op), value(id), stored, node.where);
    }
    access.op = ir::Op::Store;
    trace().emit(access, {index, stored});
  }

  std::vector<Role> roles_;
  std::vector<std::uint32_t> regions_;  ///< 0 for joint nodes.
  std::vector<std::optional<InOut<>>> spills_;
  std::vector<unsigned> recomputed_nodes_;
  std::uint32_t region_count_ = 0;
  Value<> thread_;  ///< Empty between regions.
};

}  // namespace

ir::Function serialize_threads(const ir::Function& function) { return ThreadSerializer(function).run(); }

}  // namespace treadle::passes
