#include "primitives/radix_pass.hpp"

#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/count_argument.hpp"
#include "primitives/readers.hpp"
#include "primitives/tuned_tile.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

TileShape sort_shape(const Device& handle, const Count& count, const std::vector<DType>& types,
                     const SortOptions& options) {
  if (const auto& tile = options.tile) {
    if (tile->items != 0 && (tile->threads == 1 || tile->threads % 32 == 0)) return *tile;
    throw ArgumentError(concat("sort: a tile of ", tile->threads, " threads with ", tile->items,
                               " items each; the threads must be 1 or a multiple of 32"));
  }
  if (const auto tuned = tuned_tile(sort_tuner(handle, types), count)) return *tuned;
  const DeviceProperties& device = handle.properties();
  if (device.kind == DeviceKind::Cpu) return {1, 1 << 17};
  const Target& target = device.target;
  const unsigned words = register_words(types);
  // Measured on an H100.
  if (target.subgroup_size == 32 && target.shared_bytes >= 48 << 10 && words <= 2) {
    if (target.is_wgsl()) return {384, 20};
    if (words == 1) return {256, 28};
    return target.shared_bytes >= 72 << 10 ? TileShape{512, 24, 1} : TileShape{256, 28, 2};
  }
  const std::uint32_t threads = target.subgroup_size >= 32 && target.shared_bytes >= 32 << 10 ? 256 : 128;
  const std::uint64_t spare =
      target.shared_bytes - rank_shared_bytes({threads, target.subgroup_size}) - 8ULL * digit_values;
  const auto items = std::min<std::uint64_t>({spare / 4 / threads, 64 / (words + 1), 16});
  return {threads, static_cast<std::uint32_t>(std::max<std::uint64_t>(items / 4 * 4, 2))};
}

/// A key that sorts after or with all others.
Scalar last_key(DType type, bool descending) {
  if (descending) return Scalar::lowest(type);
  return is_float(type) ? Scalar(type, low_bits(bits_of(type) - 1)) : Scalar::highest(type);
}

}  // namespace

RadixPasses::RadixPasses(Stream& stream, const Count& count, const std::vector<DType>& types,
                         const SortOptions& options)
    : stream_(stream),
      count_(count),
      descending_(options.descending),
      shape_(sort_shape(stream.device(), count, types, options)),
      counts_(stream.device(), digit_values * ceil_div(count.capacity(), shape_.size())),
      destinations_(stream.device(), counting_type(count.capacity()), counts_.size()) {
  if (count.on_device()) fill(stream, entries_.emplace(stream.device(), 1), 0);
}

Value<std::uint32_t> RadixPasses::Digit::of(const Value<>& key) const {
  const Value<> radix = radix_of(key);
  return cast<std::uint32_t>((descending ? ~radix : radix) >> shift.get()) & (mask.get() % digit_values);
}

Value<Index> RadixPasses::entry_of(const Value<>& digit) const {
  return ceil_div(extent(), shape_.size()) * digit + workgroup_index();
}

void RadixPasses::run(const Function& reader, const std::vector<Function>& writers, unsigned shift, unsigned bits) {
  const Digit digit = {Param(shift), Param((1U << bits) - 1), descending_};
  count_digits(reader, digit);
  const Source counts = Source(counts_).first(entries_ ? Count(*entries_, counts_.size()) : Count(counts_.size()));
  exclusive_scan(stream_, counts.map([&](const Value<>& count) { return cast(count, destinations_.type()); }),
                 destinations_);

  KernelCall call("sort_move");
  call.streaming(reader)
      .with(writers, digit, destinations_)
      .launch(stream_, count_, {shape_.threads, shape_.size(), shape_.residents}, [&] {
        if (shape_.threads == 1) return move_in_sequence(reader, writers, digit);
        move_tile(reader, writers, digit);
      });
}

void RadixPasses::count_digits(const Function& reader, const Digit& digit) {
  KernelCall call("sort_count");
  call.streaming(reader).with(digit, counts_, entries_).launch(stream_, count_, {shape_.threads, shape_.size()}, [&] {
    const InOut<std::uint32_t> counts = Shared<std::uint32_t>(digit_values).unchecked();
    const Range own_digits = {local_index(), digit_values, shape_.threads};
    for_(own_digits, [&](const Value<>& value) { counts.store(value, 0); });
    if (shape_.threads == 1) {
      for_each_in_tile(shape_.size(), workgroup_index(),
                       [&](const Value<>& index) { counts.atomic_add(digit.of(reader({index})[0]), 1); });
    } else {
      const Tile tile(shape_, std::gcd(run_length({reader}), shape_.items), shape_.threads, workgroup_index());
      const std::vector<Tuple> items = tile.load(reader);
      shared_barrier();
      for (unsigned k = 0; k < shape_.items; ++k) {
        if_(tile.index(k) < extent(), [&] { counts.atomic_add(digit.of(items[k][0]), 1); });
      }
      shared_barrier();
    }
    for_(own_digits, [&](const Value<>& value) { counts_.view().unchecked().store(entry_of(value), counts[value]); });
    if (!entries_) return;
    if_(global_index() == 0, [&] { entries_->store(0, cast<std::uint64_t>(entry_of(Value<>(digit_values)))); });
  });
}

void RadixPasses::move_in_sequence(const Function& reader, const std::vector<Function>& writers,
                                   const Digit& digit) const {
  const InOut<> next = Local<>(destinations_.type(), digit_values).unchecked();
  for_(0, digit_values,
       [&](const Value<>& value) { next.store(value, destinations_.view().unchecked()[entry_of(value)]); });
  for_each_in_tile(shape_.size(), workgroup_index(), [&](const Value<>& index) {
    const Tuple item = reader({index});
    const Value<> value = digit.of(item[0]);
    const Value<> place = next[value];
    next.store(value, place + 1);
    for (const Function& writer : writers) writer(joined(joined({cast<Index>(place), cast<Index>(place)}, item), item));
  });
}

// The tile is first sorted in shared memory, so that items with one digit leave together.
void RadixPasses::move_tile(const Function& reader, const std::vector<Function>& writers, const Digit& digit) const {
  const WorkgroupShape workgroup(shape_.threads, stream_.device().properties().target.subgroup_size);
  const Tile tile(shape_, 1, rank_stripe(workgroup), workgroup_index());
  const auto column = [&](std::size_t which) {
    const std::vector<Tuple> items = tile.load(reader, [&](Tuple item, const Value<bool>& exists) {
      item[0] = select(exists, item[0], last_key(item[0].type(), descending_));
      return item;
    });
    return map_list(items, [&](const Tuple& item) { return item[which]; });
  };
  const Tuple keys = column(0);

  // An item's destination is its digit's entry here plus its position in the sorted tile.
  const InOut<> bases = Shared<>(destinations_.type(), digit_values).unchecked();
  for_({local_index(), digit_values, shape_.threads},
       [&](const Value<>& value) { bases.store(value, destinations_.view().unchecked()[entry_of(value)]); });
  // Descending, no float has the last value of every digit, so the padding is given that value.
  const bool pads_digit = descending_ && is_float(keys[0].type());
  const auto digit_of = [&](unsigned k) {
    return pads_digit ? select(tile.index(k) < extent(), digit.of(keys[k]), digit_values - 1) : digit.of(keys[k]);
  };
  const Tuple positions =
      workgroup_rank(workgroup, shape_.items, digit_of, [&](const Value<>& value, const Value<>& first) {
        bases.store(value, bases[value] - cast(first, bases.type()));
      });

  const Exchange exchange(shape_.threads, shape_.items);
  const Tuple own = make_list(shape_.items, [&](unsigned k) -> Value<> { return local_index() + k * shape_.threads; });
  std::vector<Tuple> sorted = {exchange(keys, positions, own)};
  const Tuple places = make_list(shape_.items, [&](unsigned k) -> Value<> {
    return cast<Index>(bases[digit.of(sorted[0][k])] + cast(own[k], bases.type()));
  });
  const auto write = [&](const Function& writer) {
    const auto write_item = [&](unsigned k) {
      // A writer of one column ignores the others, and those that have not moved yet are zeros.
      const Tuple item = make_list(reader.result_types().size(), [&](unsigned which) {
        return which < sorted.size() ? sorted[which][k] : cast(0, reader.result_types()[which]);
      });
      writer(joined(joined({places[k], places[k]}, item), item));
    };
    if_(tile.is_whole(), [&] {
      for (unsigned k = 0; k < shape_.items; ++k) write_item(k);
    }).else_([&] {
      for (unsigned k = 0; k < shape_.items; ++k)
        if_(workgroup_index() * shape_.size() + own[k] < extent(), [&] { write_item(k); });
    });
  };
  for (std::size_t which = 1; which < reader.result_types().size(); ++which) {
    const Tuple values = column(which);
    if (writers.size() > 1) write(writers[which - 1]);
    sorted.push_back(exchange(values, positions, own));
  }
  write(writers.back());
}

}  // namespace treadle::primitives
