#include "primitives/sort/digit_chain.hpp"

#include "base/lists.hpp"
#include "primitives/common/claim_next.hpp"
#include "primitives/common/count_argument.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t count_mask = (1U << 30) - 1;
constexpr std::uint32_t pass_words = digit_values + 1;

/// Adds the digits of the workgroup's share of the tiles to `totals`. With several copies of each shared counter, the
/// lanes of a subgroup seldom meet in a bank.
void count_all_digits(const Function& reader, const std::vector<RadixDigit>& digits, const TileShape& shape,
                      unsigned copies, const Value<UIndex>& count, const InOut<std::uint32_t>& totals) {
  const std::uint32_t bins = digits.size() * digit_values;
  const InOut<std::uint32_t> counts = Shared<std::uint32_t>(std::uint64_t{bins} * copies).unchecked();
  for_({local_index(), bins * copies, shape.threads}, [&](const Value<>& word) { counts.store(word, 0); });
  shared_barrier();
  for_({workgroup_index<UIndex>(), ceil_div(count, shape.size()), extent<UIndex>()}, [&](const Value<UIndex>& number) {
    const Tile tile(shape, run_length({reader}), shape.threads, number, count);
    const std::vector<Tuple> items = tile.load(reader);
    for (unsigned k = 0; k < shape.items; ++k) {
      if_(tile.index(k) < count, [&] {
        for (unsigned pass = 0; pass < digits.size(); ++pass) {
          const Value<> bin = digits[pass].of(items[k][0]) + pass * digit_values;
          counts.atomic_add(bin * copies + local_index() % copies, 1);
        }
      });
    }
  });
  shared_barrier();
  for_({local_index(), bins, shape.threads}, [&](const Value<std::uint32_t>& bin) {
    Value<std::uint32_t> sum = 0;
    for (unsigned copy = 0; copy < copies; ++copy) sum = sum + counts[bin * copies + (bin + copy) % copies];
    if_(sum != 0, [&] { totals.atomic_add(bin + bin / digit_values, sum); });
  });
}

}  // namespace

DigitChain::DigitChain(Stream& stream, const Count& count, const TileShape& shape, const Function& reader,
                       const std::vector<RadixDigit>& digits)
    : totals_(stream.device(), digits.size() * pass_words),
      states_(stream.device(), digit_values * ceil_div(count.capacity(), shape.size())) {
  fill(stream, totals_, 0);
  const DeviceProperties& device = stream.device().properties();
  const TileShape counting = {1024, 16};
  const auto copies = static_cast<unsigned>(32 / std::bit_ceil(digits.size()));
  const std::uint64_t workgroups =
      std::min(ceil_div(count.capacity(), counting.size()), ceil_div(device.resident_threads, counting.threads));
  const CountArgument items(count);
  KernelCall call("sort_totals");
  call.with(reader, digits, items, totals_, states_, shape.size(), copies);
  call.launch(stream, workgroups, {counting.threads, 1}, [&] {
    const Value<UIndex> size = items.get();
    for_({4 * global_index<UIndex>(), digit_values * ceil_div(size, shape.size()),
          4 * counting.threads * extent<UIndex>()},
         [&](const Value<>& word) {
           states_.view().unchecked().store_run(word, Vector<std::uint32_t>::broadcast(0, 4));
         });
    if_(workgroup_index<UIndex>() * counting.size() < size,
        [&] { count_all_digits(reader, digits, counting, copies, size, totals_.view().unchecked()); });
  });
}

Value<UIndex> DigitChain::claim_tile() const { return claim_next(totals_, pass_.get() * pass_words + digit_values); }

Value<std::uint32_t> DigitChain::bits_of(Status status) const {
  return (2 * pass_.get() + static_cast<std::uint32_t>(status)) << 30;
}

void DigitChain::publish(const Value<UIndex>& tile, Status status, const Value<std::uint32_t>& count) const {
  states_.view().unchecked().atomic_store(tile * digit_values + local_index(), bits_of(status) | (count & count_mask));
}

Value<> DigitChain::publish_counts(const Value<UIndex>& tile, const In<>& firsts, std::uint64_t tile_size) const {
  const Value<std::uint32_t> next = local_index() + 1;
  const Value<> count =
      select(next < digit_values, firsts[next % digit_values], tile_size) - firsts[local_index() % digit_values];
  if_(local_index() < digit_values && tile != 0, [&] { publish(tile, Status::Total, count); });
  return count;
}

// Tiles start far faster than the cache answers, so each turn asks after two. More crowd out the items.
Value<std::uint32_t> DigitChain::look_back(const Value<UIndex>& tile) const {
  constexpr unsigned tiles_a_turn = 2;
  Var<UIndex> unknown(tile);
  Var<std::uint32_t> sum(0);
  while_([&] { return unknown != 0; },
         [&] {
           const Tuple words = make_list(tiles_a_turn, [&](unsigned k) -> Value<> {
             const Value<UIndex> earlier = unknown - minimum(unknown, k + 1);
             return states_.view().unchecked().atomic_load(earlier * digit_values + local_index());
           });
           Value<bool> reached = true;
           for (const Value<>& word : words) {
             const Value<bool> is_total = reached && (word & ~count_mask) == bits_of(Status::Total);
             const Value<bool> is_prefix = reached && (word & ~count_mask) == bits_of(Status::Prefix);
             sum += select(is_total || is_prefix, word, 0);
             unknown = select(is_prefix, 0, unknown - cast<UIndex>(is_total));
             reached = is_total;
           }
         });
  return sum & count_mask;
}

void DigitChain::find_bases(const WorkgroupShape& workgroup, const Value<UIndex>& tile, const Value<>& count,
                            const InOut<>& firsts) const {
  const Value<bool> has_digit = local_index() < digit_values;
  Var<std::uint32_t> place(0);
  if_(tile == 0, [&] {
    const Value<> total = select(has_digit, totals_[pass_.get() * pass_words + local_index()], 0);
    place = workgroup_exclusive_scan(workgroup, {total}, {Value<>(0U)}, lang::add_tuples).before[0];
  });
  if_(has_digit, [&] {
    place += look_back(tile);
    publish(tile, Status::Prefix, place + count);
    firsts.store(local_index(), place - firsts[local_index()]);
  });
  shared_barrier();
}

}  // namespace treadle::primitives
