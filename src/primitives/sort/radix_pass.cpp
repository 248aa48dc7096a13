#include "primitives/sort/radix_pass.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/common/tuned_tile.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::primitives {
namespace {

/// One value of each of the thread's items. Those past the end have a key that sorts after or with all others.
Tuple load_column(const Tile& tile, const Function& reader, std::size_t which, bool descending) {
  const DType type = reader.result_types()[0];
  const Scalar greatest = is_float(type) ? Scalar(type, low_bits(bits_of(type) - 1)) : Scalar::highest(type);
  const std::vector<Tuple> items = tile.load(reader, [&](Tuple item, const Value<bool>& exists) {
    item[0] = select(exists, item[0], descending ? Scalar::lowest(type) : greatest);
    return item;
  });
  return map_list(items, [&](const Tuple& item) { return item[which]; });
}

}  // namespace

TileShape sort_shape(const Device& handle, const Source& source, const SortOptions& options) {
  if (options.tile) return *options.tile;
  const std::vector<DType> types = source.types();
  if (const auto tuned = tuned_tile(sort_tuner(handle, types), source.count())) return *tuned;
  const DeviceProperties& device = handle.properties();
  if (is_sequential(device)) return {1, 1 << 17};
  const Target& target = device.target;
  const unsigned words = register_words(types);
  // Measured on an H100.
  if (target.subgroup_size == 32 && target.shared_bytes >= 48 << 10 && words <= 2) {
    if (target.tuning.is_shader_compiler) {
      if (!device.forward_progress) return {384, 20};
      return words == 1 ? TileShape{256, 32} : TileShape{512, 14};
    }
    if (words == 1) return {256, 32, 3};
    return target.shared_bytes >= 80 << 10 ? TileShape{512, 28, 1} : TileShape{256, 28, 2};
  }
  const std::uint32_t threads = target.subgroup_size >= 32 && target.shared_bytes >= 32 << 10 ? 256 : 128;
  const std::uint64_t spare =
      target.shared_bytes - rank_shared_bytes({threads, target.subgroup_size}) - 8ULL * digit_values;
  const auto items = std::min<std::uint64_t>({spare / 4 / threads, 64 / (words + 1), 16});
  return {threads, static_cast<std::uint32_t>(std::max<std::uint64_t>(items / 4 * 4, 2))};
}

unsigned pass_count(const SortOptions& options) {
  return std::max<unsigned>(ceil_div(options.end_bit.value_or(0) - options.begin_bit, digit_bits), 1);
}

RadixPasses::RadixPasses(Stream& stream, const Source& items, const SortOptions& options, unsigned resting_passes)
    : stream_(stream),
      count_(items.count()),
      shape_(sort_shape(stream.device(), items, options)),
      digits_(make_list(pass_count(options),
                        [&](unsigned pass) {
                          const unsigned first = options.begin_bit + pass * digit_bits;
                          return RadixDigit(first, std::min(options.end_bit.value_or(0) - first, digit_bits),
                                            options.descending);
                        })),
      constant_digits_(stream, items, digits_, resting_passes) {
  if (DigitChain::suits(stream.device().properties(), count_, shape_)) {
    chain_.emplace(stream, count_, shape_, items.reader(), digits_);
  } else {
    table_.emplace(stream, count_, shape_, item_bytes(items.types()));
  }
}

void RadixPasses::run(const Function& reader, const std::vector<Function>& writers) {
  constant_digits_.prepare(pass_);
  if (chain_) chain_->prepare(pass_);
  if (table_) table_->prepare(stream_, reader, digit(), constant_digits_);
  KernelCall call("sort_move");
  call.streaming(reader).with(writers, digit(), chain_, table_, constant_digits_);
  call.launch(stream_, count_, {shape_.threads, shape_.size(), shape_.residents}, [&] {
    constant_digits_.unless_skipped([&] {
      if (table_ && shape_.threads == 1) return move_in_sequence(*table_, reader, writers);
      move_tile(reader, writers);
    });
  });
  ++pass_;
}

void RadixPasses::move_in_sequence(const DigitTable& table, const Function& reader,
                                   const std::vector<Function>& writers) const {
  const InOut<> next = Local<>(table.type(), digit_values).unchecked();
  for_(0, digit_values, [&](const Value<>& value) { next.store(value, table.destination(value)); });
  for_each_in_tile(shape_.size(), workgroup_index<UIndex>(), [&](const Value<>& index) {
    const Tuple item = reader({index});
    const Value<> value = digit().of(item[0]);
    const Value<> place = next[value];
    next.store(value, place + 1);
    for (const Function& writer : writers)
      writer(joined(joined({cast<UIndex>(place), cast<UIndex>(place)}, item), item));
  });
}

RadixPasses::RankedTile RadixPasses::rank_tile(const WorkgroupShape& workgroup, const Tile& tile,
                                               const Tuple& keys) const {
  const InOut<> bases = Shared<>(table_ ? table_->type() : DType::U32, digit_values).unchecked();
  if (table_) {
    for_({local_index(), digit_values, shape_.threads},
         [&](const Value<>& value) { bases.store(value, table_->destination(value)); });
  }
  // Descending, no float has the last value of every digit, so the padding is given that value.
  const bool pads_digit = digit().descending && is_float(keys[0].type());
  const auto digit_of = [&](unsigned k) {
    return pads_digit ? select(tile.index(k) < extent<UIndex>(), digit().of(keys[k]), digit_values - 1)
                      : digit().of(keys[k]);
  };
  const auto note_first = [&](const Value<>& value, const Value<>& first) {
    bases.store(value, table_ ? bases[value] - cast(first, bases.type()) : first);
  };
  return {workgroup_rank(workgroup, shape_.items, digit_of, note_first), bases};
}

// The tile is first sorted in shared memory, so that items with one digit leave together.
void RadixPasses::move_tile(const Function& reader, const std::vector<Function>& writers) const {
  const WorkgroupShape workgroup(shape_.threads, stream_.device().properties().target.subgroup_size);
  const std::vector<DType>& types = reader.result_types();
  const Value<UIndex> number = chain_ ? chain_->claim_tile() : workgroup_index<UIndex>();
  const Tile tile(shape_, 1, rank_stripe(workgroup), number);
  const auto column = [&](std::size_t which) {
    return which < types.size() ? load_column(tile, reader, which, digit().descending) : Tuple();
  };
  const Tuple keys = column(0);
  const RankedTile ranked = rank_tile(workgroup, tile, keys);
  const Value<> digit_count = chain_ ? chain_->publish_counts(number, ranked.bases, shape_.size()) : Value<>();

  // The exchange gives earlier tiles time to publish, and the next column loads while this one looks back.
  const Exchange exchange(shape_.threads, shape_.items);
  const Tuple own = make_list(shape_.items, [&](unsigned k) -> Value<> { return local_index() + k * shape_.threads; });
  std::vector<Tuple> sorted = {exchange(keys, ranked.positions, own)};
  const Tuple second = column(1);
  if (chain_) chain_->find_bases(workgroup, number, digit_count, ranked.bases);
  const Tuple places = make_list(shape_.items, [&](unsigned k) -> Value<> {
    return cast<UIndex>(ranked.bases[digit().of(sorted[0][k])] + cast(own[k], ranked.bases.type()));
  });
  const auto write = [&](const Function& writer) {
    const auto write_item = [&](unsigned k) {
      // A writer of one column ignores the others, and those that have not moved yet are zeros.
      const Tuple item = make_list(types.size(), [&](unsigned which) {
        return which < sorted.size() ? sorted[which][k] : cast(0, types[which]);
      });
      writer(joined(joined({places[k], places[k]}, item), item));
    };
    if_(tile.is_whole(), [&] {
      for (unsigned k = 0; k < shape_.items; ++k) write_item(k);
    }).else_([&] {
      for (unsigned k = 0; k < shape_.items; ++k)
        if_(number * shape_.size() + own[k] < extent<UIndex>(), [&] { write_item(k); });
    });
  };
  for (std::size_t which = 1; which < types.size(); ++which) {
    const Tuple values = which == 1 ? second : column(which);
    if (writers.size() > 1) write(writers[which - 1]);
    sorted.push_back(exchange(values, ranked.positions, own));
  }
  write(writers.back());
}

}  // namespace treadle::primitives
