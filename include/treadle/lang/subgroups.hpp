// A subgroup is a power of two of consecutive threads that exchange values without memory. It is a single thread on
// a device without subgroups, and when the device's size does not divide the workgroup's. All its threads must reach
// the same call.
#pragma once

#include <functional>

#include "treadle/lang/operators.hpp"

namespace treadle {

/// From 1 to 128, by device; and the thread's number below that.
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

/// The value of lane `lane`, which is the same in every thread.
template <Traced V>
Value<typename V::TracedType> subgroup_broadcast(const V& value, const Operand& lane) {
  return subgroup_shuffle(value, lane);
}
/// The value of the lane whose number differs from this one's in the bits of `mask`.
template <Traced V>
Value<typename V::TracedType> subgroup_shuffle_xor(const V& value, const Operand& mask) {
  return subgroup_shuffle(value, {subgroup_lane() ^ mask, mask.where});
}
/// The value of the lane `distance` before this one, or after it. A lane that has none keeps its own.
template <Traced V>
Value<typename V::TracedType> subgroup_shuffle_up(const V& value, const Operand& distance) {
  const Value<std::uint32_t> lane = subgroup_lane();
  return subgroup_shuffle(value, {select(lane >= distance, lane - distance, lane), distance.where});
}
template <Traced V>
Value<typename V::TracedType> subgroup_shuffle_down(const V& value, const Operand& distance) {
  const Value<std::uint32_t> lane = subgroup_lane();
  return subgroup_shuffle(value, {select(subgroup_size() - lane > distance, lane + distance, lane), distance.where});
}

/// True in one lane, the first.
inline Value<bool> subgroup_elect(const Where& where = Where::current()) { return subgroup_lane(where) == 0; }

/// A set of a subgroup's lanes.
class LaneMask {
 public:
  /// The lanes before the calling thread's.
  static LaneMask earlier(const Where& where = Where::current());

  /// Whether the set has a lane, and how many.
  Value<bool> any() const;
  Value<std::uint32_t> count() const;
  /// The lowest lane of the set, which must not be empty.
  Value<std::uint32_t> first() const;
  /// The highest lane of the set, which must not be empty.
  Value<std::uint32_t> last() const;

  /// `lane` is a u32.
  Value<bool> contains(const Operand& lane) const;
  /// Lane k is bit k % 32 of word k / 32, in four u32.
  const Tuple& words() const { return words_; }

  /// The lanes that are in both.
  LaneMask operator&(const LaneMask& other) const;

 private:
  friend LaneMask subgroup_ballot(const Operand& condition);
  friend LaneMask subgroup_match(const Operand& value, unsigned bits);
  explicit LaneMask(Tuple words) : words_(std::move(words)) {}
  /// Takes four words, of which only those within the subgroup count.
  static LaneMask of_votes(const Tuple& words);

  Tuple words_;
};

/// The lanes where `condition` holds.
LaneMask subgroup_ballot(const Operand& condition);
/// The lanes whose u32 `value` agrees with this lane's in its lowest `bits`. The cost grows with `bits`.
LaneMask subgroup_match(const Operand& value, unsigned bits);
/// Whether it holds in some lane, or in every one. All lanes get the answer.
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

enum class Lanes : std::uint8_t { All, UpToOwn, BeforeOwn };
/// Combines some lanes' values by one of Add, Multiply, Min, Max, And, Or and Xor.
Value<> combine_lanes(ir::Op op, Lanes lanes, const Operand& value);

}  // namespace lang

// subgroup_sum() combines all lanes, subgroup_inclusive_sum() those up to this one, and subgroup_exclusive_sum() those
// before it, which gives the first lane the operation's identity. Each other operation has the same three.
#define TREADLE_LANES(name, op, lanes)                                                        \
  template <Traced V>                                                                         \
  Value<typename V::TracedType> name(const V& value, const Where& where = Where::current()) { \
    return lang::combine_lanes(ir::Op::op, lang::Lanes::lanes, {value, where});               \
  }
#define TREADLE_SUBGROUP(name, op)                      \
  TREADLE_LANES(subgroup_##name, op, All)               \
  TREADLE_LANES(subgroup_inclusive_##name, op, UpToOwn) \
  TREADLE_LANES(subgroup_exclusive_##name, op, BeforeOwn)
TREADLE_SUBGROUP(sum, Add)
TREADLE_SUBGROUP(product, Multiply)
TREADLE_SUBGROUP(min, Min)
TREADLE_SUBGROUP(max, Max)
TREADLE_SUBGROUP(bit_and, And)
TREADLE_SUBGROUP(bit_or, Or)
TREADLE_SUBGROUP(bit_xor, Xor)
#undef TREADLE_SUBGROUP
#undef TREADLE_LANES

}  // namespace treadle
