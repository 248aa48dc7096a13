#include "array/eager/strided_loops.hpp"

#include <cstring>
#include <numeric>

#include "array/schedule/program.hpp"
#include "base/lists.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lazy::eager {
namespace {

/// Shorter rows do not repay a kernel of their own.
constexpr std::int64_t least_vector_columns = 4;
/// In a kernel's key each operand has two bits: its step, or this.
constexpr std::uint64_t any_step = 2;

/// A Positions node is a view of this.
std::uint64_t* counting_numbers(std::int64_t count) {
  static auto& numbers = *new std::vector<std::uint64_t>(1 << 16);
  if (numbers.back() == 0) std::iota(numbers.begin(), numbers.end(), 0);
  return count <= std::ssize(numbers) ? numbers.data() : nullptr;
}

/// As ArrayLayout::reshaped() for a merged layout, without allocating.
bool find_strides(const ArrayLayout& layout, std::span<const std::int64_t> shape, Strides& strides) {
  std::size_t next = layout.shape.size();
  std::int64_t left = 1;
  std::int64_t stride = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    if (left == 1 && shape[axis] != 1) {
      left = layout.shape[--next];
      stride = layout.strides[next];
    }
    if (left != shape[axis] && left % shape[axis] != 0) return false;
    left = left == shape[axis] ? 1 : left / shape[axis];
    strides[axis] = stride;
  }
  return true;
}

Value<> declare_number() { return lang::declare({ir::Argument::Kind::Scalar, DType::U64}).scalars[0]; }

}  // namespace

// NOLINTNEXTLINE(*-member-init): only the entries that are in use are written, and read.
StridedLoops::StridedLoops(Site site, std::span<const std::int64_t> shape) : site_(site), axes_(shape.size()) {
  for (std::size_t axis = 0; axis < axes_; ++axis) shape_[axis] = shape[axis];
}

void StridedLoops::set_row_major(Operand& operand, std::span<const std::int64_t> shape) {
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) operand.strides[axis] = stride;
}

StridedLoops::Operand& StridedLoops::add(Memory memory, ItemType type) {
  Operand& operand = operands_[count_++];
  operand.memory = memory.address;
  operand.allocation = memory.allocation;
  operand.part = type.part;
  operand.is_complex = type.is_complex;
  operand.first = 0;
  set_row_major(operand, {shape_.data(), axes_});
  return operand;
}

StridedLoops::Operand& StridedLoops::add_number(ItemType type) {
  Operand& operand = add(Memory(), type);
  operand.memory = reinterpret_cast<std::byte*>(operand.number.data());
  operand.strides = {};
  return operand;
}

StridedLoops::Operand* StridedLoops::add(Node& node, std::span<const std::int64_t> shape) {
  if (node.count || count_ == most_operands) return nullptr;
  // Evaluating a view's operand leaves the view as it is.
  Node& holder = holder_of(node);
  Operand& operand = operands_[count_];
  Memory memory;
  if (holder.is_constant) {
    operand.number = bytes_of(holder.number(), holder.type);
    memory = {reinterpret_cast<std::byte*>(operand.number.data())};
  } else if (holder.kind == Kind::Positions && site_.is_host()) {
    memory = {reinterpret_cast<std::byte*>(counting_numbers(holder.size))};
  } else {
    memory = site_.memory_of(holder);
  }
  if (!memory) return nullptr;
  operand.memory = memory.address;
  operand.allocation = memory.allocation;
  operand.part = node.type.part;
  operand.is_complex = node.type.is_complex;
  const bool is_view = &holder != &node;
  if (is_view && node.kind != Kind::View) return add(node, shape);
  operand.first = is_view ? node.layout().offset : 0;
  if (!is_view) set_row_major(operand, shape);
  if (is_view && !find_strides(node.layout(), shape, operand.strides)) {
    // Strides cannot express it, so it is put in memory of its own.
    return site_.memory_of(node) ? add(node, shape) : nullptr;
  }
  ++count_;
  return &operand;
}

bool StridedLoops::add_broadcast(Node& node) {
  Operand* operand = add(node, node.shape);
  if (operand == nullptr) return false;
  const std::size_t missing = axes_ - node.shape.size();
  for (std::size_t axis = axes_; axis-- > 0;) {
    operand->strides[axis] = axis < missing || node.shape[axis - missing] == 1 ? 0 : operand->strides[axis - missing];
  }
  return true;
}

bool StridedLoops::add_single(Node& node) {
  Operand* operand = add(node, {});
  if (operand != nullptr) operand->strides = {};
  return operand != nullptr;
}

bool StridedLoops::add_view(Node& parent, const ArrayLayout& layout) {
  Operand* operand = add(parent, std::array{parent.size});
  if (operand == nullptr) return false;
  const std::int64_t step = operand->strides[0];
  operand->first += layout.offset * step;
  for (std::size_t axis = 0; axis < axes_; ++axis) operand->strides[axis] = layout.strides[axis] * step;
  return true;
}

// It leaves at least two axes, and gives the key of the kernel.
std::uint64_t StridedLoops::merge_axes(bool keeps_last_axis) {
  const std::span operands(operands_.data(), count_);
  const auto move_axis = [&](std::size_t from, std::size_t to) {
    for (Operand& operand : operands) operand.strides[to] = operand.strides[from];
  };
  std::size_t kept = 0;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    const bool stays_apart = keeps_last_axis && axis + 1 == axes_;
    if (shape_[axis] == 1 && !stays_apart) continue;
    const auto continues = [&](const Operand& one) {
      return one.strides[kept - 1] == shape_[axis] * one.strides[axis];
    };
    const bool merges = kept != 0 && !stays_apart && std::ranges::all_of(operands, continues);
    const std::int64_t side = merges ? shape_[--kept] * shape_[axis] : shape_[axis];
    shape_[kept] = side;
    move_axis(axis, kept++);
  }
  if (kept < 2) {
    shape_[1] = kept == 0 ? 1 : shape_[0];
    shape_[0] = 1;
    for (Operand& operand : operands)
      operand.strides[1] = std::exchange(operand.strides[0], 0) * static_cast<std::int64_t>(kept);
  }
  axes_ = std::max<std::size_t>(kept, 2);
  // The longer of two short axes makes the better row.
  if (!keeps_last_axis && shape_[axes_ - 1] < least_vector_columns && shape_[axes_ - 2] > shape_[axes_ - 1]) {
    std::swap(shape_[axes_ - 1], shape_[axes_ - 2]);
    for (Operand& operand : operands) std::swap(operand.strides[axes_ - 1], operand.strides[axes_ - 2]);
  }
  // The leading bit tells apart the forms of one body that take different numbers of operands.
  std::uint64_t steps = 1;
  for (const Operand& operand : operands) {
    const auto step = static_cast<std::uint64_t>(operand.strides[axes_ - 1]);
    steps = steps << 2 | (shape_[axes_ - 1] < least_vector_columns ? any_step : std::min(step, any_step));
  }
  return steps;
}

bool StridedLoops::run_known(const EagerKernels& kernels, std::uint64_t steps, RowUse use) {
  if (site_.is_host()) {
    for (const auto& [known, kernel] : kernels.by_steps) {
      if (known == steps) return run_on_host(*kernel), true;
    }
    return false;
  }
  const auto form = std::ranges::find_if(
      kernels.forms, [&](const auto& known) { return known->axes == axes_ && known->operands.size() == count_; });
  if (form == kernels.forms.end()) return false;
  site_.loops()->add(*form, {shape_.data(), axes_}, {operands_.data(), count_}, use == RowUse::Whole);
  return true;
}

// A host kernel's numbers are the rows, the columns, and for each operand its first item and its two strides.
void StridedLoops::learn(EagerKernels& kernels, std::uint64_t steps, RowBody body) const {
  const auto types = make_list(count_, [&](unsigned k) { return operands_[k].type(); });
  if (!site_.is_host()) return kernels.forms.push_back(std::make_shared<StatementForm>(std::move(body), types, axes_));
  Kernel kernel({}, "small", Workgroup{1}, [&] {
    const Tuple numbers = make_list(2 + 3 * count_, [](unsigned) { return declare_number(); });
    const auto memories = map_list(types, [](ItemType type) {
      return InOut<>(lang::declare({ir::Argument::Kind::Buffer, accessed_type(type)}).memory);
    });
    for_(0, cast<UIndex>(numbers[0]), [&](const Value<>& number) {
      body(Row(cast<UIndex>(numbers[1]), make_list(count_, [&](unsigned k) -> Row::Operand {
                 const std::uint64_t step = steps >> 2 * (count_ - 1 - k) & 3;
                 return {memories[k], types[k], numbers[2 + 3 * k] + cast<std::uint64_t>(number) * numbers[3 + 3 * k],
                         step == any_step ? numbers[4 + 3 * k] : Value<>(Value<std::uint64_t>(step))};
               })));
    });
  });
  kernels.by_steps.emplace_back(steps, std::make_unique<HostKernel>(std::move(kernel), 2 + 3 * count_));
}

void StridedLoops::run_on_host(HostKernel& kernel) {
  const std::size_t outer_axes = axes_ - 2;
  // NOLINTBEGIN(*-member-init): likewise.
  std::array<void*, most_operands + 1> buffers;
  std::array<std::uint64_t, 2 + 3 * most_operands> numbers;
  // NOLINTEND(*-member-init)
  numbers[0] = shape_[outer_axes];
  numbers[1] = shape_[outer_axes + 1];
  for (std::size_t k = 0; k < count_; ++k) {
    buffers[k] = operands_[k].memory;
    numbers[2 + 3 * k] = operands_[k].first;
    numbers[3 + 3 * k] = operands_[k].strides[outer_axes];
    numbers[4 + 3 * k] = operands_[k].strides[outer_axes + 1];
  }
  const std::int64_t items = shape_[outer_axes] * shape_[outer_axes + 1];
  if (outer_axes == 0) return kernel.run(buffers.data(), numbers.data(), items);
  Strides coordinates = {};
  for (std::size_t axis = 0; axis < outer_axes;) {
    kernel.run(buffers.data(), numbers.data(), items);
    for (axis = outer_axes - 1; axis < outer_axes; --axis) {
      const bool wraps = ++coordinates[axis] == shape_[axis];
      for (std::size_t k = 0; k < count_; ++k)
        numbers[2 + 3 * k] += operands_[k].strides[axis] * (wraps ? 1 - shape_[axis] : 1);
      if (!wraps) break;
      coordinates[axis] = 0;
    }
  }
}

}  // namespace treadle::lazy::eager
