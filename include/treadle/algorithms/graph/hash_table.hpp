#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::graph {

/// Gives each distinct key a slot, so that kernels can keep what they like about it in buffers of slots() items. Any
/// number of threads may insert and find at once. Copies share the table, which takes one binding.
class HashTable {
 public:
  /// What a thread learns of one key. Which key has which slot differs between runs.
  struct Entry {
    Value<bool> found;          ///< The key is in the table, at least now.
    Value<bool> is_new;         ///< This call put it there.
    Value<std::uint32_t> slot;  ///< If it was found, and else slots().
  };

  /// An empty table for up to `capacity` keys, at most 2^29. They are u32, or u64 on a device with 64-bit atomics.
  HashTable(Stream& stream, std::uint64_t capacity, DType key_type = DType::U32);

  /// Between 2 and 4 for each key of the capacity.
  std::uint64_t slots() const { return cells_.size() - 1; }
  /// How many keys it holds, as one item of their type.
  Buffer<> count() const { return cells_.slice(slots()); }
  /// Removes all keys, in the stream's order. There is no way to remove one.
  void clear(Stream& stream) const;
  /// Lets a KernelCall list it.
  void add_to(KernelCall& call) const { call.with(cells_, capacity_); }

  /// In a kernel. Past the capacity, the launch fails with "the hash table is full".
  Entry insert(const Operand& key) const;
  /// In a kernel.
  Entry find(const Operand& key) const;
  /// In a kernel: whether a slot is in use, and its key if so.
  Value<bool> is_used(const Operand& slot) const;
  Value<> key_at(const Operand& slot) const;

 private:
  Entry probe(const Value<>& key, bool inserts) const;

  /// 0 where free, and else the key. Then a cell that is 1 if the key 0 is present, and the count.
  Buffer<> cells_;
  Param capacity_;
};

}  // namespace treadle::graph
