// What the eager operations share.
#pragma once

#include "array/eager/strided_loops.hpp"

namespace treadle::lazy::eager {

/// The kernels of one operation whose body depends on nothing but one or two types.
class KernelsByType {
 public:
  EagerKernels& operator()(ItemType first, ItemType second = bool_) {
    const std::uint64_t key = code_of(first) << 8 | code_of(second);
    return last_ != nullptr && key == last_key_ ? *last_ : *(last_ = &all_[last_key_ = key]);
  }

 private:
  std::unordered_map<std::uint64_t, EagerKernels> all_;
  std::uint64_t last_key_ = 0;
  EagerKernels* last_ = nullptr;
};

/// Where an operation writes: a new array, or on the host the number of a Constant if it has no axes.
class Result {
 public:
  Result(Site site, ItemType type, const SharedShape& shape, const Place& place)
      : site_(site),
        type_(type),
        place_(place),
        node_(site.is_host() && shape.get().empty() ? nullptr : site.new_array(type, shape, place)) {}

  Memory memory() { return node_ ? site_.memory_of(*node_) : Memory{reinterpret_cast<std::byte*>(number_.data())}; }
  NodePtr finish() { return node_ ? std::move(node_) : constant_node(number_at(number_.data(), type_), type_, place_); }

 private:
  Site site_;
  ItemType type_;
  const Place& place_;
  NodePtr node_;
  std::array<std::uint64_t, 2> number_ = {};
};

/// While one runs, map() notes its calls here and computes nothing. The graph's lock guards it.
struct Probe {
  NodePtr note(const std::shared_ptr<const TracedFormula>& called, std::span<const Array> given, ItemType type,
               const SharedShape& shape);

  static inline Probe* running = nullptr;
  unsigned calls = 0;
  std::shared_ptr<const TracedFormula> formula{};
  std::vector<NodePtr> operands{};
  NodePtr result{};
};

/// Whether it can be eager there: it checks nothing, and on a device captures nothing.
bool suits(Site site, const Function& function);

/// On a device a mask is left pending. Two that are written alike then share a count, which the host need not read.
inline bool stays_pending(Site site, ItemType type, std::size_t axes) {
  return !site.is_host() && type == bool_ && axes != 0;
}

/// Runs loops whose first operands are a formula's. Its result goes to the next, or `in_place` to the first.
void apply_formula(StridedLoops& loops, const TracedFormula& formula, std::size_t operands, bool in_place);

/// The memory of a base's value, to change these items in place, or without a layout any. A small value is copied first
/// if something else would see that. Nowhere if it is not at hand.
Memory memory_to_write(Site site, Array& base, const ArrayLayout* written);

/// Runs loops whose two operands are a source and a destination of that type.
void copy_items(StridedLoops& loops, ItemType type);

}  // namespace treadle::lazy::eager
