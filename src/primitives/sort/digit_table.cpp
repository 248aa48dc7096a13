#include "primitives/sort/digit_table.hpp"

#include <numeric>

#include "primitives/common/count_argument.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {

DigitTable::DigitTable(Stream& stream, const Count& count, const TileShape& shape, std::uint64_t item_bytes)
    : count_(count),
      shape_(shape),
      destinations_(stream.device(), counting_type(count.capacity()),
                    digit_values * ceil_div(count.capacity(), shape.size())) {
  // A scan in place is slower on some devices, so it is kept for when a second table would pass 15% of the data.
  const bool has_room = 14 * digit_values * size_of(type()) <= shape.size() * item_bytes;
  counts_ = has_room ? Buffer<>(stream.device(), type(), destinations_.size()) : destinations_;
  if (count.on_device()) fill(stream, entries_.emplace(stream.device(), 1), 0);
}

Value<UIndex> DigitTable::entry_of(const Value<>& digit) const {
  return ceil_div(extent<UIndex>(), shape_.size()) * digit + workgroup_index<UIndex>();
}

void DigitTable::prepare(Stream& stream, const Function& reader, const RadixDigit& digit,
                         const ConstantDigits& constant) const {
  KernelCall call("sort_count");
  call.streaming(reader).with(digit, counts_, entries_, constant);
  call.launch(stream, count_, {shape_.threads, shape_.size()},
              [&] { constant.unless_skipped([&] { count_tile(reader, digit); }); });
  const Count entries = entries_ ? Count(*entries_, counts_.size()) : Count(counts_.size());
  exclusive_scan(stream, Source(counts_).first(entries), destinations_);
}

void DigitTable::count_tile(const Function& reader, const RadixDigit& digit) const {
  const InOut<std::uint32_t> counts = Shared<std::uint32_t>(digit_values).unchecked();
  const Range own_digits = {local_index(), digit_values, shape_.threads};
  for_(own_digits, [&](const Value<>& value) { counts.store(value, 0); });
  if (shape_.threads == 1) {
    for_each_in_tile(shape_.size(), workgroup_index<UIndex>(),
                     [&](const Value<>& index) { counts.atomic_add(digit.of(reader({index})[0]), 1); });
  } else {
    const Tile tile(shape_, std::gcd(run_length({reader}), shape_.items), shape_.threads, workgroup_index<UIndex>());
    const std::vector<Tuple> items = tile.load(reader);
    shared_barrier();
    for (unsigned k = 0; k < shape_.items; ++k) {
      if_(tile.index(k) < extent<UIndex>(), [&] { counts.atomic_add(digit.of(items[k][0]), 1); });
    }
    shared_barrier();
  }
  for_(own_digits,
       [&](const Value<>& value) { counts_.view().unchecked().store(entry_of(value), cast(counts[value], type())); });
  if (!entries_) return;
  if_(global_index<UIndex>() == 0, [&] { entries_->store(0, cast<std::uint64_t>(entry_of(Value<>(digit_values)))); });
}

}  // namespace treadle::primitives
