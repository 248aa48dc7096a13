#include "treadle/primitives/workgroup_sort.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"

namespace treadle {
namespace {

using RankWord = Value<std::uint32_t>;

// Each stripe has 256 counters, so smaller subgroups than this would need too many.
bool ranks_by_ballot(const WorkgroupShape& shape) { return shape.subgroup >= 16; }

void clear_words(const InOut<std::uint32_t>& words, std::uint32_t count, std::uint32_t threads) {
  for (std::uint32_t first = 0; first < count; first += threads) words.clipped().store(local_index() + first, 0);
}

/// Counts one item of each lane in its stripe's counters, and gives how many with its digit came before it.
RankWord count_by_ballot(const InOut<std::uint32_t>& counters, const RankWord& counter, const RankWord& digit,
                         const LaneMask& earlier_lanes) {
  const LaneMask peers = subgroup_match(digit, digit_bits);
  const RankWord earlier = (peers & earlier_lanes).count();
  const RankWord leader = peers.last();
  Var<std::uint32_t> before(0);
  // The shuffle waits for this atomic, which orders it before the next item's.
  if_(subgroup_lane() == leader, [&] { before = counters.unchecked().atomic_add(counter, earlier + 1); });
  return subgroup_shuffle(before, leader) + earlier;
}

/// The same without subgroups: 32 threads find their peers by marking a word for each digit.
RankWord count_by_marks(const InOut<std::uint32_t>& counters, const InOut<std::uint32_t>& marks,
                        const RankWord& counter) {
  const RankWord own = 1U << (local_index() % 32);
  marks.atomic_or(counter, own);
  shared_barrier();
  const RankWord peers = marks.atomic_load(counter);
  const RankWord rank = counters.unchecked()[counter] + popcount(peers & (own - 1));
  shared_barrier();
  marks.atomic_and(counter, ~own);
  if_((peers >> 1) < own, [&] { counters.unchecked().store(counter, rank + 1); });
  return rank;
}

/// Replaces the counts by the position of each stripe's first item of each digit.
void counts_to_positions(const WorkgroupShape& shape, const InOut<std::uint32_t>& counters,
                         const std::function<void(const Value<>&, const Value<>&)>& on_digit) {
  const unsigned stripes = shape.threads / rank_stripe(shape);
  const auto own_digits = static_cast<unsigned>(ceil_div(digit_values, shape.threads));
  const auto for_own_digits = [&](const std::function<void(const RankWord&)>& body) {
    for (unsigned k = 0; k < own_digits; ++k) {
      const RankWord digit = local_index() * own_digits + k;
      if_(digit < digit_values, [&] { body(digit); });
    }
  };
  Var<std::uint32_t> total(0);
  for_own_digits([&](const RankWord& digit) {
    for (unsigned stripe = 0; stripe < stripes; ++stripe) total += counters[stripe * digit_values + digit];
  });
  Var<std::uint32_t> position(
      workgroup_exclusive_scan(shape, {total.get()}, {RankWord(0)}, lang::add_tuples).before[0]);
  for_own_digits([&](const RankWord& digit) {
    if (on_digit) on_digit(digit, position.get());
    for (unsigned stripe = 0; stripe < stripes; ++stripe) {
      const RankWord count = counters[stripe * digit_values + digit];
      counters.store(stripe * digit_values + digit, position);
      position += count;
    }
  });
}

}  // namespace

Value<> radix_of(const Value<>& key) {
  const DType type = bits_type(key.type());
  if (key.type() == DType::Bool) return cast(key, type);
  const Value<> bits = bitcast(key, type);
  const std::uint64_t sign = 1ULL << (bits_of(type) - 1);
  if (!is_float(key.type())) return is_signed(key.type()) ? bits ^ sign : bits;
  // Negating the magnitude, where flipping its bits would also do, is what brings -0 and 0 together.
  const Value<> magnitude = bits & (sign - 1);
  return select(isnan(key), Scalar::highest(type), select(bits >= sign, sign - magnitude, sign + magnitude));
}

unsigned rank_stripe(const WorkgroupShape& shape) { return ranks_by_ballot(shape) ? shape.subgroup : 32; }

std::uint64_t rank_shared_bytes(const WorkgroupShape& shape) {
  const std::uint64_t counters = std::uint64_t{digit_values} * (shape.threads / rank_stripe(shape));
  return 4 * (counters * (ranks_by_ballot(shape) ? 1 : 2) + round_up(shape.subgroups(), 4));
}

Tuple workgroup_rank(const WorkgroupShape& shape, unsigned items, const std::function<Value<>(unsigned)>& digit,
                     const std::function<void(const Value<>&, const Value<>&)>& on_digit) {
  if (shape.threads % 32 != 0) {
    throw ArgumentError(concat("workgroup_rank: ", shape.threads, " threads are not a multiple of 32"));
  }
  const std::uint32_t count = digit_values * (shape.threads / rank_stripe(shape));
  const Shared<std::uint32_t> counters(count);
  std::optional<Shared<std::uint32_t>> marks;
  shared_barrier();
  clear_words(counters, count, shape.threads);
  if (!ranks_by_ballot(shape)) clear_words(marks.emplace(count), count, shape.threads);
  shared_barrier();

  const LaneMask earlier_lanes = LaneMask::earlier();
  const RankWord own_counters = local_index() / rank_stripe(shape) * digit_values;
  // An item's rank and its counter's number share one register until the counters are ready.
  const Tuple pending = make_list(items, [&](unsigned k) -> Value<> {
    const RankWord value = digit(k);
    const RankWord counter = own_counters + value;
    const RankWord rank = marks ? count_by_marks(counters, marks->unchecked(), counter)
                                : count_by_ballot(counters, counter, value, earlier_lanes);
    const RankWord both = (rank << 16) + counter;
    // A shader compiler sees through opaque(), and would keep three registers until the word is used. It cannot move
    // a shuffle.
    return marks ? Value<>(opaque(both)) : Value<>(subgroup_shuffle(both, subgroup_lane()));
  });
  shared_barrier();
  counts_to_positions(shape, counters.unchecked(), on_digit);
  shared_barrier();
  return map_list(pending, [&](const Value<>& both) { return (both >> 16) + counters.unchecked()[both & 0xffff]; });
}

Exchange::Exchange(std::uint32_t threads, unsigned items, const Where& where)
    : words_(Shared<std::uint32_t>(std::uint64_t{threads} * items, where).unchecked()) {}

Tuple Exchange::operator()(const Tuple& values, const Tuple& to, const Tuple& from) const {
  std::vector<Tuple> words = map_list(values, [](const Value<>& value) { return pack_words({value}); });
  for (std::size_t word = 0; word < words[0].size(); ++word) {
    for (std::size_t k = 0; k < values.size(); ++k) words_.store(to[k], words[k][word]);
    shared_barrier();
    for (std::size_t k = 0; k < values.size(); ++k) words[k][word] = words_[from[k]];
    shared_barrier();
  }
  return map_list(words, [&](const Tuple& moved) { return unpack_words(moved, values[0].type(), 1)[0]; });
}

std::vector<Tuple> workgroup_sort(const WorkgroupShape& shape, const std::vector<Tuple>& items, unsigned begin_bit,
                                  unsigned end_bit) {
  const auto count = static_cast<unsigned>(items.size());
  const unsigned stripe = rank_stripe(shape);
  const Exchange exchange(shape.threads, count);
  const Tuple own = make_list(count, [&](unsigned k) -> Value<> {
    return local_index() / stripe * (stripe * count) + k * stripe + local_index() % stripe;
  });
  std::vector<TupleVar> columns = make_list(items[0].size(), [&](unsigned column) {
    return TupleVar(map_list(items, [&](const Tuple& item) { return item[column]; }));
  });
  for_({begin_bit, end_bit, digit_bits, Unroll::Never}, [&](const RankWord& shift) {
    const Tuple keys = columns[0].get();
    const RankWord mask = (1U << minimum(end_bit - shift, digit_bits)) - 1;
    const Tuple positions = workgroup_rank(
        shape, count, [&](unsigned k) { return cast<std::uint32_t>(radix_of(keys[k]) >> shift) & mask; });
    for (TupleVar& column : columns) column.set(exchange(column.get(), positions, own));
  });
  const std::vector<Tuple> sorted = map_list(columns, [](const TupleVar& column) { return column.get(); });
  return make_list(count, [&](unsigned k) { return map_list(sorted, [&](const Tuple& column) { return column[k]; }); });
}

}  // namespace treadle
