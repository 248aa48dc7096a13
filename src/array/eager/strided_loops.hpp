// The loops of an eager operation over its operands.
//
// The axes are merged where all operands allow it, and the last gives the columns of a Row. On the host a kernel runs
// the last two axes, and the caller any others. Steps of 0 and 1 along a row are compiled in, so that the C compiler
// can vectorize. On a device the loops become one statement of its queue.
#pragma once

#include "array/eager/host_kernel.hpp"
#include "array/eager/site.hpp"

namespace treadle::lazy {

/// The code for one body and one list of types, by what it has compiled in.
class EagerKernels {
 public:
  std::vector<std::pair<std::uint64_t, std::unique_ptr<eager::HostKernel>>> by_steps;
  std::vector<std::shared_ptr<const eager::StatementForm>> forms;
};

namespace eager {

/// What a body does with its rows.
enum class RowUse : std::uint8_t {
  Items,  ///< Each item is on its own, so any axis may give the columns.
  Whole,  ///< The rows must be along the last axis, whatever its length.
};

class StridedLoops {  // NOLINT(*-member-init): only the entries that are in use are written, and read.
 public:
  static constexpr std::size_t most_axes = most_loop_axes;
  static constexpr std::size_t most_operands = 12;
  using Operand = LoopOperand;

  /// The shape has at most `most_axes` axes, and none is empty.
  StridedLoops(Site site, std::span<const std::int64_t> shape);

  /// Adds a node's items as an operand, with the strides that they have in `shape`, which has the node's size. The
  /// caller moves those to the loops' axes if the shapes differ. Null if the items are not at hand with such strides.
  Operand* add(Node& node, std::span<const std::int64_t> shape);
  /// The same for a node whose own shape broadcasts to that of the loops.
  bool add_broadcast(Node& node);
  /// The same for a node of one item, and for the items of a node at a layout that has the loops' shape.
  bool add_single(Node& node);
  bool add_view(Node& parent, const ArrayLayout& layout);
  /// Adds memory in which the loops' items lie in row-major order.
  Operand& add(Memory memory, ItemType type);
  /// Adds an operand whose items are all its `number`, which the caller sets.
  Operand& add_number(ItemType type);

  /// Calls `body` with each row and `state`. It captures nothing, since a device keeps it, with a copy of the state.
  template <class Body, class... State>
  void run(EagerKernels& kernels, RowUse use, Body body, const State&... state) {
    static_assert(std::is_empty_v<Body>);
    const std::uint64_t steps = merge_axes(use == RowUse::Whole);
    if (!run_known(kernels, steps, use)) {
      learn(kernels, steps, [body, state...](const Row& row) { body(row, state...); });
      run_known(kernels, steps, use);
    }
  }

 private:
  static void set_row_major(Operand& operand, std::span<const std::int64_t> shape);
  std::uint64_t merge_axes(bool keeps_last_axis);
  bool run_known(const EagerKernels& kernels, std::uint64_t steps, RowUse use);
  void learn(EagerKernels& kernels, std::uint64_t steps, RowBody body) const;
  void run_on_host(HostKernel& kernel);

  Site site_;
  Strides shape_;
  std::size_t axes_;
  std::array<Operand, most_operands> operands_;
  std::size_t count_ = 0;
};

}  // namespace eager
}  // namespace treadle::lazy
