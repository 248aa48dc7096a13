// Where a thread stands in its launch, and how it works with its neighbours.
#pragma once

#include <functional>

#include "treadle/lang/operators.hpp"

namespace treadle {

/// The thread's number in the launch. Whole workgroups run, so it may be past extent().
Value<Index> global_index(const Where& where = Where::current());
/// The number of items that the launch covers.
Value<Index> extent(const Where& where = Where::current());
Value<Index> workgroup_index(const Where& where = Where::current());
Value<std::uint32_t> workgroup_size(const Where& where = Where::current());
/// The thread's number in its workgroup.
Value<std::uint32_t> local_index(const Where& where = Where::current());

/// Waits for the whole workgroup and makes its writes visible within it. All its threads must reach the same call.
void barrier(const Where& where = Where::current());
/// A cheaper barrier() that orders Shared memory only.
void shared_barrier(const Where& where = Where::current());

// A subgroup is a power of two of consecutive threads that exchange values without memory. It is a single thread on
// a device without subgroups, and when the device's size does not divide the workgroup's. All its threads must reach
// the same call.
Value<std::uint32_t> subgroup_size(const Where& where = Where::current());
Value<std::uint32_t> subgroup_lane(const Where& where = Where::current());
/// The subgroup's number in its workgroup.
Value<std::uint32_t> subgroup_index(const Where& where = Where::current());

/// The values that the thread at `lane`, modulo the subgroup's size, holds.
Tuple subgroup_shuffle(const Tuple& values, const Operand& lane);
template <Traced V>
Value<typename V::TracedType> subgroup_shuffle(const V& value, const Operand& lane) {
  return subgroup_shuffle(Tuple{Operand(value).value}, lane)[0];
}

/// A set of a subgroup's lanes.
class LaneMask {
 public:
  /// The lanes before the calling thread's.
  static LaneMask earlier(const Where& where = Where::current());

  Value<bool> any() const;
  Value<std::uint32_t> count() const;
  /// The lowest lane of the set, which must not be empty.
  Value<std::uint32_t> first() const;
  /// The highest lane of the set, which must not be empty.
  Value<std::uint32_t> last() const;

  LaneMask operator&(const LaneMask& other) const;

 private:
  friend LaneMask subgroup_ballot(const Operand& condition);
  friend LaneMask subgroup_match(const Operand& value, unsigned bits);
  /// Takes four words, of which only those within the subgroup count.
  explicit LaneMask(const Tuple& words);

  Tuple words_;
};

/// The lanes where `condition` holds.
LaneMask subgroup_ballot(const Operand& condition);
/// The lanes whose u32 `value` agrees with this lane's in its lowest `bits`. The cost grows with `bits`.
LaneMask subgroup_match(const Operand& value, unsigned bits);
Value<bool> subgroup_any(const Operand& condition);
Value<bool> subgroup_all(const Operand& condition);

/// An associative operation. Its first argument comes from the earlier items.
using Combine = std::function<Tuple(const Tuple&, const Tuple&)>;

/// The combination of the values of this lane and all before it.
Tuple subgroup_inclusive_scan(const Tuple& values, const Combine& combine, const Where& where = Where::current());
/// The combination of all lanes' values, in lane order. Every lane gets it.
Tuple subgroup_reduce(const Tuple& values, const Combine& combine, const Where& where = Where::current());

namespace lang {

Tuple add_tuples(const Tuple& a, const Tuple& b);

}  // namespace lang

template <Traced V>
Value<typename V::TracedType> subgroup_inclusive_sum(const V& value, const Where& where = Where::current()) {
  return subgroup_inclusive_scan({Operand(value).value}, lang::add_tuples, where)[0];
}
template <Traced V>
Value<typename V::TracedType> subgroup_sum(const V& value, const Where& where = Where::current()) {
  return subgroup_reduce({Operand(value).value}, lang::add_tuples, where)[0];
}

}  // namespace treadle
