#include "backends/interpreter/machine.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::interpreter {
namespace {

using Word = std::uint64_t;
/// The threads that are running, in rising order.
using Threads = std::vector<std::uint32_t>;

Threads united(const Threads& a, const Threads& b) {
  Threads both(a.size() + b.size());
  std::ranges::merge(a, b, both.begin());
  return both;
}

Word combine(ir::Op op, DType type, Word a, Word b) {
  Word result = 0;
  ir::evaluate(op, type, type, {&a, &b, &a}, {&result, 1});
  return result;
}

template <class Bits>
Word atomic_access(const ir::Node& node, std::byte* address, Word value, Word desired) {
  const std::atomic_ref item(*reinterpret_cast<Bits*>(address));
  auto seen = static_cast<Bits>(value);
  if (node.op == ir::Op::AtomicLoad) return item.load();
  if (node.op == ir::Op::AtomicStore || node.op == ir::Op::AtomicExchange) return item.exchange(seen);
  if (node.op == ir::Op::AtomicCompareExchange) {
    item.compare_exchange_strong(seen, static_cast<Bits>(desired));
    return seen;
  }
  seen = item.load();
  while (
      !item.compare_exchange_weak(seen, static_cast<Bits>(combine(arithmetic_of(node.op), node.type, seen, value)))) {
  }
  return seen;
}

class Machine {
 public:
  Machine(const ir::Function& function, std::uint32_t subgroup_size, const host::HostDispatch& dispatch,
          Checker* checker)
      : function_(function),
        checker_(checker),
        dispatch_(dispatch),
        width_(function.workgroup_size),
        subgroup_size_(subgroup_size),
        registers_(function.nodes.size() * width_) {
    std::size_t buffers = 0;
    for (const ir::Memory& memory : function.memories) {
      const bool is_buffer = memory.space == ir::Space::Buffer;
      arrays_.push_back(is_buffer ? bound_buffer(memory, buffers++) : own_array(memory));
    }
  }

  void run(std::uint32_t workgroup) {
    workgroup_ = workgroup;
    if (checker_ != nullptr) checker_->begin_workgroup(workgroup);
    // A pattern that no kernel expects shows up reads of what was never written.
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      if (function_.memories[k].space != ir::Space::Table) std::ranges::fill(arrays_[k].owned, 0xcdcdcdcdcdcdcdcd);
    }
    Threads all(width_);
    for (std::uint32_t thread = 0; thread < width_; ++thread) all[thread] = thread;
    run_block(function_.body, all);
    if (!fault_.empty()) throw ExecutionError(fault_);
  }

 private:
  struct Array {
    std::byte* bytes = nullptr;
    std::uint64_t size = 0;
    std::uint64_t thread_stride = 0;  ///< In items.
    std::vector<Word> owned{};
  };

  Array bound_buffer(const ir::Memory& memory, std::size_t position) const {
    const auto size = std::ranges::find_if(function_.parameters, [&](const ir::Parameter& parameter) {
      return parameter.origin == ir::Origin::BufferSize && parameter.argument == memory.argument;
    });
    return {static_cast<std::byte*>(dispatch_.buffers[position]),
            dispatch_.parameters.at(size - function_.parameters.begin())};
  }

  Array own_array(const ir::Memory& memory) const {
    const bool local = memory.space == ir::Space::Local;
    const unsigned item_bytes = size_of(memory.type);
    Array array = {.size = memory.count, .thread_stride = local ? memory.count : 0};
    array.owned.resize(ceil_div(memory.count * item_bytes * (local ? width_ : 1), sizeof(Word)));
    array.bytes = reinterpret_cast<std::byte*>(array.owned.data());
    for (std::size_t k = 0; k < memory.data.size(); ++k) {
      std::memcpy(array.bytes + k * item_bytes, &memory.data[k], item_bytes);
    }
    return array;
  }

  Word* column(ir::Id id) { return &registers_[static_cast<std::size_t>(id) * width_]; }
  Word* operand(const ir::Node& node, std::size_t k) { return column(node.operands[k < node.operands.size() ? k : 0]); }

  /// Threads that jump out of the block leave `threads`.
  void run_block(const ir::Block& block, Threads& threads) {
    for (std::size_t k = 0; k < block.size() && !threads.empty(); ++k) {
      const ir::Id id = block[k];
      const ir::Node& node = function_[id];
      switch (ir::info(node.op).kind) {
        case ir::OpKind::Leaf: run_leaf(id, node, threads); break;
        case ir::OpKind::Arithmetic: run_arithmetic(id, node, threads); break;
        case ir::OpKind::Variable: run_variable(id, node, threads); break;
        case ir::OpKind::Access: run_access(id, node, threads); break;
        case ir::OpKind::Collective: run_collective(id, node, threads); break;
        case ir::OpKind::Control: run_control(id, node, threads); break;
      }
    }
  }

  void run_leaf(ir::Id id, const ir::Node& node, const Threads& threads) {
    Word value = node.immediate;
    if (node.op == ir::Op::Parameter) value = dispatch_.parameters[node.immediate] & low_bits(bits_of(node.type));
    if (node.op == ir::Op::DispatchIndex) value = workgroup_;
    if (node.op == ir::Op::DispatchSize) value = dispatch_.workgroups;
    Word* out = column(id);
    for (const std::uint32_t thread : threads) out[thread] = node.op == ir::Op::LocalIndex ? thread : value;
  }

  // Idle threads between running ones compute too: that is faster than skipping them, and nothing reads the result.
  void run_arithmetic(ir::Id id, const ir::Node& node, const Threads& threads) {
    if (node.op == ir::Op::Extract) return run_ballot_word(id, node, threads);
    const std::uint32_t first = threads.front();
    ir::evaluate(node.op, function_[node.operands[0]].type, node.type,
                 {operand(node, 0) + first, operand(node, 1) + first, operand(node, 2) + first},
                 {column(id) + first, threads.back() - first + 1});
  }

  void run_variable(ir::Id id, const ir::Node& node, const Threads& threads) {
    Word* to = node.op == ir::Op::Write ? operand(node, 0) : column(id);
    const Word* from = operand(node, 1);
    for (const std::uint32_t thread : threads) to[thread] = from[thread];
  }

  void run_access(ir::Id id, const ir::Node& node, const Threads& threads) {
    const Array& array = arrays_[node.immediate];
    if (checker_ != nullptr) show_access(id, node, threads);
    const unsigned item_bytes = size_of(node.type);
    const Word* indices = operand(node, 0);
    const Word* values = operand(node, 1);
    Word* out = column(id);
    for (const std::uint32_t thread : threads) {
      out[thread] = 0;
      if (indices[thread] >= array.size) {
        if (node.bounds == Bounds::Unchecked) report_overrun(node, thread, indices[thread], array.size);
        continue;
      }
      std::byte* address = array.bytes + (thread * array.thread_stride + indices[thread]) * item_bytes;
      if (ir::is_atomic(node.op)) {
        const auto access = item_bytes == 4 ? atomic_access<std::uint32_t> : atomic_access<std::uint64_t>;
        out[thread] = access(node, address, values[thread], operand(node, 2)[thread]);
      } else if (ir::is_store(node.op)) {
        std::memcpy(address, &values[thread], item_bytes);
      } else {
        std::memcpy(&out[thread], address, item_bytes);
      }
    }
  }

  void show_access(ir::Id id, const ir::Node& node, const Threads& threads) {
    const Array& array = arrays_[node.immediate];
    if (node.op == ir::Op::UniformLoad) checker_->barrier(ir::Fence::SharedMemory);
    for (const std::uint32_t thread : threads) {
      const Word index = operand(node, 0)[thread];
      if (index < array.size) {
        checker_->access(id, thread, index, array.bytes + (thread * array.thread_stride + index) * size_of(node.type));
      } else if (node.bounds == Bounds::Checked) {
        checker_->out_of_range(id, thread, index, array.size);
      }
    }
    if (node.op == ir::Op::UniformLoad) checker_->barrier(ir::Fence::SharedMemory);
  }

  // A copy has arrived as soon as it is started, so these matter only to the checker.
  void order_copies(const ir::Node& node, const Threads& threads) const {
    if (checker_ == nullptr) return;
    for (const std::uint32_t thread : threads) {
      if (node.op == ir::Op::CommitCopies) checker_->commit_copies(thread);
      if (node.op == ir::Op::WaitForCopies) checker_->wait_for_copies(thread, node.immediate);
    }
  }

  // The workgroup goes on, since another may be waiting for what it has yet to write.
  void report_overrun(const ir::Node& node, std::uint32_t thread, Word index, std::uint64_t size) {
    if (!fault_.empty()) return;
    fault_ = concat(node.where, ": kernel ", function_.name, " makes an unchecked ", ir::info(node.op).name,
                    " of item ", index, " of ", size, ", in thread ", thread, " of workgroup ", workgroup_);
  }

  // A ballot's column holds the votes, and each Extract gathers its word from them.
  void run_collective(ir::Id id, const ir::Node& node, const Threads& threads) {
    if (node.op == ir::Op::Barrier && checker_ != nullptr) checker_->barrier(static_cast<ir::Fence>(node.immediate));
    if (node.op == ir::Op::Barrier) return;
    const Word* values = operand(node, 0);
    const Word* lanes = operand(node, 1);
    Word* out = column(id);
    for (const std::uint32_t thread : threads) {
      const std::uint32_t subgroup = thread - thread % subgroup_size_;
      out[thread] = values[node.op == ir::Op::Shuffle ? subgroup + lanes[thread] % subgroup_size_ : thread];
    }
  }

  void run_ballot_word(ir::Id id, const ir::Node& node, const Threads& threads) {
    const Word* votes = operand(node, 0);
    for (const std::uint32_t thread : threads) {
      if (thread % subgroup_size_ != 0) continue;
      Word word = 0;
      const Word first = 32 * node.immediate;
      for (Word lane = first; lane < std::min<Word>(first + 32, subgroup_size_); ++lane) {
        word |= votes[thread + lane] << (lane - first);
      }
      std::fill_n(column(id) + thread, subgroup_size_, word);
    }
  }

  void run_control(ir::Id id, const ir::Node& node, Threads& threads) {
    if (ir::is_loop(node.op)) return run_loop(id, node, threads);
    if (node.op == ir::Op::CommitCopies || node.op == ir::Op::WaitForCopies) return order_copies(node, threads);
    if (node.op != ir::Op::If) {
      if (node.op == ir::Op::Continue) continuing_ = united(continuing_, threads);
      return threads.clear();
    }
    std::array<Threads, 2> sides;
    for (const std::uint32_t thread : threads) sides.at(operand(node, 0)[thread] != 0 ? 0 : 1).push_back(thread);
    run_block(node.blocks[0], sides[0]);
    run_block(node.blocks[1], sides[1]);
    threads = united(sides[0], sides[1]);
  }

  void run_loop(ir::Id id, const ir::Node& node, Threads threads) {
    const bool counted = node.op == ir::Op::For;
    Word* counter = column(id);
    if (counted) {
      std::erase_if(threads, [&](std::uint32_t thread) {
        counter[thread] = operand(node, 0)[thread];
        return combine(ir::Op::Less, node.type, counter[thread], operand(node, 1)[thread]) == 0;
      });
    }
    Threads outer = std::exchange(continuing_, {});
    while (!threads.empty()) {
      run_block(node.blocks[0], threads);
      if (!continuing_.empty()) threads = united(threads, std::exchange(continuing_, {}));
      if (!counted) continue;
      const Word mask = low_bits(bits_of(node.type));
      std::erase_if(threads, [&](std::uint32_t thread) {
        const Word left = (operand(node, 1)[thread] - counter[thread]) & mask;
        const Word step = operand(node, 2)[thread];
        counter[thread] = (counter[thread] + step) & mask;
        return step == 0 || step >= left;
      });
    }
    continuing_ = std::move(outer);
  }

  const ir::Function& function_;
  Checker* checker_;
  const host::HostDispatch& dispatch_;
  std::uint32_t width_;
  std::uint32_t subgroup_size_;
  std::uint32_t workgroup_ = 0;
  std::vector<Word> registers_;  ///< A column of one value a thread for each node.
  std::vector<Array> arrays_;
  Threads continuing_;
  std::string fault_;
};

}  // namespace

void run_workgroups(const ir::Function& function, std::uint32_t subgroup_size, const host::HostDispatch& dispatch,
                    std::uint32_t first, std::uint32_t end, Checker* checker) {
  Machine machine(function, subgroup_size, dispatch, checker);
  for (std::uint32_t workgroup = first; workgroup < end; ++workgroup) machine.run(workgroup);
}

}  // namespace treadle::interpreter
