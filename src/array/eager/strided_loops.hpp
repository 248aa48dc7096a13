// Loops over arrays in the host's memory.
//
// The axes are merged where all operands allow it. A kernel runs the last two, as rows and columns, and the caller any
// others. Steps of 0 and 1 along a row are compiled in, so that the C compiler can vectorize.
#pragma once

#include <array>
#include <functional>

#include "array/eager/host_kernel.hpp"
#include "array/record/node.hpp"

namespace treadle::lazy {

/// The kernels of one body for one list of types, by the steps that they have compiled in.
class EagerKernels {
 public:
  std::vector<std::pair<std::uint64_t, std::unique_ptr<eager::HostKernel>>> by_steps;
};

namespace eager {

/// One row of the operands, in a kernel.
class Row {
 public:
  const Value<Index>& columns() const { return columns_; }
  Tuple load(std::size_t operand, const Value<>& column) const;
  void store(std::size_t operand, const Value<>& column, const Tuple& item) const;

 private:
  friend class StridedLoops;

  struct Operand {
    InOut<> memory;
    ItemType type;
    Value<std::uint64_t> first;
    Value<std::uint64_t> step;
  };

  Value<Index> columns_;
  std::vector<Operand> operands_;
};

class StridedLoops {  // NOLINT(*-member-init): only the entries that are in use are written, and read.
 public:
  static constexpr std::size_t most_axes = 8;
  static constexpr std::size_t most_operands = 12;
  using Strides = std::array<std::int64_t, most_axes>;

  /// Item (i, j, ...) is item first + i * strides[0] + j * strides[1] + ... of `memory`.
  struct Operand {
    void* memory;
    DType part;
    bool is_complex;
    std::int64_t first;
    Strides strides;
    std::array<std::uint64_t, 2> number;  ///< The memory of a Constant.
  };

  /// The shape has at most `most_axes` axes, and none is empty.
  explicit StridedLoops(std::span<const std::int64_t> shape);

  /// Adds a node's items as an operand, with the strides that they have in `shape`, which has the node's size. The
  /// caller moves those to the loops' axes if the shapes differ. Null if the items are not at hand with such strides.
  Operand* add(Node& node, std::span<const std::int64_t> shape);
  /// The same for a node whose own shape broadcasts to that of the loops.
  bool add_broadcast(Node& node);
  /// Adds memory in which the loops' items lie in row-major order.
  Operand& add(void* memory, ItemType type);

  /// Calls `body` on each row. With `keeps_last_axis` the rows are along that axis, whatever its length.
  template <class Body>
  void run(EagerKernels& kernels, bool keeps_last_axis, const Body& body) {
    const std::uint64_t steps = merge_axes(keeps_last_axis);
    HostKernel* kernel = find(kernels, steps);
    run(kernel != nullptr ? *kernel : trace(kernels, steps, body));
  }

 private:
  void set_row_major(Operand& operand, std::span<const std::int64_t> shape) const;
  std::uint64_t merge_axes(bool keeps_last_axis);
  static HostKernel* find(const EagerKernels& kernels, std::uint64_t steps);
  HostKernel& trace(EagerKernels& kernels, std::uint64_t steps, const std::function<void(const Row&)>& body) const;
  void run(HostKernel& kernel);

  Strides shape_;
  std::size_t axes_;
  std::array<Operand, most_operands> operands_;
  std::size_t count_ = 0;
};

}  // namespace eager
}  // namespace treadle::lazy
