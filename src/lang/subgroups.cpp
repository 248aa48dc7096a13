#include "treadle/lang/subgroups.hpp"

#include "base/lists.hpp"
#include "lang/trace.hpp"

namespace treadle {
namespace {

constexpr unsigned mask_words = 4;

// The distances 1, 2, 4, ... below the subgroup's size.
void for_each_distance(const Where& where, const std::function<void(const Value<std::uint32_t>&)>& body) {
  for_({{0, where}, trailing_zeros(subgroup_size()), 1, Unroll::Always}, [&](const Value<>& k) { body(1U << k); });
}

Value<> identity_of(ir::Op op, DType type) {
  if (op == ir::Op::Min || op == ir::Op::Max)
    return Value<>(op == ir::Op::Min ? Scalar::highest(type) : Scalar::lowest(type));
  if (op == ir::Op::And) return ~cast(0, type);
  return cast(op == ir::Op::Multiply ? 1 : 0, type);
}

}  // namespace

Tuple subgroup_shuffle(const Tuple& values, const Operand& lane) {
  const Value<> source = lane.as(DType::U32);
  return map_list(values, [&](const Value<>& value) {
    return Trace::current(lane.where)
        .emit({.op = ir::Op::Shuffle, .type = value.type(), .where = lane.where}, {value, source});
  });
}

LaneMask LaneMask::of_votes(const Tuple& words) {
  const Value<std::uint32_t> size = subgroup_size();
  const Value<> none(0U);
  // Once the subgroup's size is known, the words past it fold away.
  return LaneMask(
      make_list(mask_words, [&](unsigned k) { return k == 0 ? words[0] : select(size > 32 * k, words[k], none); }));
}

LaneMask LaneMask::earlier(const Where& where) {
  const Value<std::uint32_t> lane = subgroup_lane(where);
  const Value<std::uint32_t> own_word = lane / 32;
  const Value<> below = (1U << lane) - 1;
  const Value<> none(0U);
  return LaneMask(make_list(mask_words, [&](unsigned word) {
    const Value<> number(word);
    return select(own_word == number, below, word + 1 == mask_words ? none : select(own_word > number, ~0U, none));
  }));
}

Value<bool> LaneMask::any() const { return (words_[0] | words_[1] | words_[2] | words_[3]) != 0; }

Value<std::uint32_t> LaneMask::count() const {
  return lang::sum_lanes(map_list(words_, [](const Value<>& word) { return popcount(word); }), Where::current());
}

Value<std::uint32_t> LaneMask::first() const {
  Value<> lane = trailing_zeros(words_[0]);
  for (unsigned word = 1; word < mask_words; ++word) {
    lane = select(subgroup_size() > 32 * word && lane == 32 * word, lane + trailing_zeros(words_[word]), lane);
  }
  return lane;
}

Value<std::uint32_t> LaneMask::last() const {
  Value<> lane = 31 - leading_zeros(words_[0]);
  for (unsigned word = 1; word < mask_words; ++word) {
    lane = select(words_[word] != 0, 32 * word + 31 - leading_zeros(words_[word]), lane);
  }
  return lane;
}

Value<bool> LaneMask::contains(const Operand& lane) const {
  const Value<std::uint32_t> number = lane.as(DType::U32);
  return (lang::extract_lane(words_, number / 32) >> number & 1) != 0;
}

LaneMask LaneMask::operator&(const LaneMask& other) const {
  return LaneMask(lang::each_lane(ir::Op::And, words_, other.words_, Where::current()));
}

LaneMask subgroup_ballot(const Operand& condition) {
  const ir::Node node = {.op = ir::Op::Ballot, .lanes = mask_words, .where = condition.where};
  return LaneMask::of_votes(Trace::current(condition.where).emit_lanes(node, {condition.as(DType::Bool)}));
}

LaneMask subgroup_match(const Operand& value, unsigned bits) {
  const ir::Node node = {.op = ir::Op::Match, .lanes = mask_words, .immediate = bits, .where = value.where};
  return LaneMask::of_votes(Trace::current(value.where).emit_lanes(node, {value.as(DType::U32)}));
}

Value<bool> subgroup_any(const Operand& condition) { return subgroup_ballot(condition).any(); }
Value<bool> subgroup_all(const Operand& condition) {
  return !subgroup_any({!condition.as(DType::Bool), condition.where});
}

Tuple subgroup_inclusive_scan(const Tuple& values, const Combine& combine, const Where& where) {
  TupleVar scanned(values, where);
  for_each_distance(where, [&](const Value<std::uint32_t>& distance) {
    const Tuple own = scanned.get();
    const Tuple earlier = subgroup_shuffle(own, {subgroup_lane() - distance, where});
    scanned.set(select(subgroup_lane() >= distance, combine(earlier, own), own), where);
  });
  return scanned.get();
}

Tuple subgroup_reduce(const Tuple& values, const Combine& combine, const Where& where) {
  // Only the last lane ends with the whole in order; the others need no guard, as their results are dropped.
  TupleVar partial(values, where);
  for_each_distance(where, [&](const Value<std::uint32_t>& distance) {
    const Tuple own = partial.get();
    partial.set(combine(subgroup_shuffle(own, {subgroup_lane() ^ distance, where}), own), where);
  });
  return subgroup_shuffle(partial.get(), {subgroup_size() - 1, where});
}

Value<> lang::combine_lanes(ir::Op op, Lanes lanes, const Operand& value) {
  const Where& where = value.where;
  const Combine combine = [&](const Tuple& a, const Tuple& b) { return each_lane(op, a, b, where); };
  if (lanes == Lanes::All) return subgroup_reduce({value.value}, combine, where)[0];
  const Value<> inclusive = subgroup_inclusive_scan({value.value}, combine, where)[0];
  if (lanes == Lanes::UpToOwn) return inclusive;
  return select(subgroup_elect(), identity_of(op, value.type()),
                subgroup_shuffle(inclusive, {subgroup_lane() - 1, where}));
}

Tuple lang::add_tuples(const Tuple& a, const Tuple& b) { return each_lane(ir::Op::Add, a, b, Where::current()); }

}  // namespace treadle
