#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::graph {

/// Disjoint sets of the numbers below a size. Any number of threads may find and unite at once, and none waits for
/// another. Copies share the sets, which take one binding. A number out of range fails the launch.
class UnionFind {
 public:
  /// Each number starts alone. There are under 2^31.
  UnionFind(Stream& stream, std::uint64_t size);

  std::uint64_t size() const { return parents_.size(); }
  /// Lets a KernelCall list it.
  void add_to(KernelCall& call) const { call.with(parents_); }

  /// In a kernel: the member that stands for a u32's set. It may change until all uniting has ended.
  Value<std::uint32_t> find(const Operand& member) const;
  /// In a kernel: joins two sets. Gives whether this call joined them, so the calls that did make a spanning forest.
  Value<bool> unite(const Operand& a, const Operand& b) const;

  /// Numbers the sets from 0 in the order of their least members. `labels` takes each member's set, and `count` how
  /// many there are.
  void label(Stream& stream, const Buffer<std::int32_t>& labels, const Buffer<std::int32_t>& count) const;

 private:
  Value<std::uint32_t> checked(const Operand& member) const;
  Value<std::uint32_t> root_of(const Value<std::uint32_t>& member) const;

  Buffer<std::uint32_t> parents_;
};

}  // namespace treadle::graph
