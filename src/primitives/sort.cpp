#include "treadle/primitives/sort.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/count_argument.hpp"
#include "primitives/radix_pass.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

/// Somewhere that items can rest between passes.
struct Place {
  Source source;
  Sink sink;
};

Place place_of(const std::vector<Buffer<>>& columns, const Count& count) {
  const auto used = map_list(columns, [&](const Buffer<>& column) { return column.slice(0, count.capacity()); });
  return {Source::zip(used).first(count), Sink::zip(used)};
}

Place new_place(const Device& device, const std::vector<DType>& types, const Count& count) {
  return place_of(map_list(types, [&](DType type) { return Buffer<>(device, type, count.capacity()); }), count);
}

std::vector<Function> writers_of(const Sink& sink, const Source& items) {
  if (sink.columns().empty()) return {sink.writer("sort", items, items.types())};
  return make_list(sink.columns().size(), [&](unsigned k) {
    const Sink one_column = [&](const SinkItem& item) {
      sink.columns()[k].view().unchecked().store(item.rank, item.result[k]);
    };
    return one_column.writer("sort", items, items.types());
  });
}

/// The bit after the last that counts.
unsigned checked_end_bit(const Source& items, const SortOptions& options) {
  const std::vector<DType> types = items.types();
  if (std::ranges::count(types, DType::Index) != 0) {
    throw ArgumentError("sort: an Index has no fixed width; cast it to u32 or u64");
  }
  const unsigned end_bit = options.end_bit.value_or(bits_of(types[0]));
  if (options.begin_bit > end_bit || end_bit > bits_of(types[0])) {
    throw ArgumentError(
        concat("sort: bits ", options.begin_bit, " to ", end_bit, " are not within a key of ", name_of(types[0])));
  }
  return end_bit;
}

/// Passes alternate between `spare` and `home`, which reads what `sink` writes or else is scratch too.
void sort_items(Stream& stream, const Source& items, const Sink& sink, const Place& spare, std::optional<Place> home,
                const SortOptions& options) {
  const std::vector<DType> types = items.types();
  const unsigned end_bit = checked_end_bit(items, options);
  const auto passes = std::max<unsigned>(ceil_div(end_bit - options.begin_bit, digit_bits), 1);
  const Function last_writer = sink.writer("sort", items, types);
  // A pass cannot write what it reads. If the first would, all go the other way round, and a copy ends the sort.
  const bool via_home = home.has_value() || passes == 1;
  const bool copies = via_home && passes % 2 == 1 && primitives::writes_what_is_read(items.reader(), last_writer);
  if (!home && passes > 2) home = new_place(stream.device(), types, items.count());

  primitives::RadixPasses radix(stream, items.count(), types, options);
  Function reader = items.reader();
  for (unsigned pass = 0; pass < passes; ++pass) {
    const unsigned steps_left = passes - 1 - pass + (copies ? 1 : 0);
    const unsigned shift = options.begin_bit + pass * digit_bits;
    const unsigned bits = std::min(end_bit - shift, digit_bits);
    if (steps_left == 0) return radix.run(reader, writers_of(sink, items), shift, bits);
    const Place& next = steps_left % 2 == 1 ? spare : home.value();
    radix.run(reader, writers_of(next.sink, items), shift, bits);
    reader = next.source.reader();
  }
  transform(stream, spare.source, sink);
}

}  // namespace

void sort(Stream& stream, const Source& items, const Sink& sink, const SortOptions& options) {
  const Device& device = stream.device();
  checked_end_bit(items, options);
  sink.writer("sort", items, items.types());
  Source dense = items;
  if (items.is_filtered() || sink.count()) {
    const std::uint64_t capacity = items.count().capacity();
    const Buffer<> kept = sink.count().value_or(Buffer<>(device, primitives::counting_type(capacity), 1));
    const Place selected = new_place(device, items.types(), Count(kept, capacity));
    select(stream, items, selected.sink.counting(kept));
    dense = selected.source;
  }
  const auto home = sink.columns().empty() ? std::nullopt : std::optional(place_of(sink.columns(), dense.count()));
  sort_items(stream, dense, sink.without_count(), new_place(device, items.types(), dense.count()), home, options);
}

void sort(Stream& stream, const Buffer<>& keys, const SortOptions& options) { sort(stream, keys, keys, options); }

void sort(Stream& stream, const Counted& keys, const SortOptions& options) { sort(stream, keys, keys.items, options); }

void sort_pairs(Stream& stream, const Buffer<>& keys, const Buffer<>& values, const SortOptions& options) {
  sort(stream, Source::zip({keys, values}), Sink::zip({keys, values}), options);
}

void sort_interleaved(Stream& stream, const Buffer<>& pairs, const SortOptions& options,
                      const std::optional<Count>& count) {
  if (pairs.size() % 2 != 0)
    throw ArgumentError(concat("sort_interleaved: ", pairs.size(), " items are not whole pairs"));
  const Source all = Source::generate(
      pairs.size() / 2, [&](const Value<>& index) { return pairs.view().unchecked().load_run(2 * index, 2).lanes(); });
  const Place home = {count ? all.first(*count) : all, [&](const SinkItem& item) {
                        pairs.view().unchecked().store_run(2 * item.rank, Vector<>(item.result));
                      }};
  sort_items(stream, home.source, home.sink, new_place(stream.device(), all.types(), home.source.count()), home,
             options);
}

void argsort(Stream& stream, const Source& keys, const Buffer<>& indices, const SortOptions& options) {
  const std::uint64_t capacity = keys.count().capacity();
  if (!is_integer(indices.type()) || (capacity != 0 && capacity - 1 > Scalar::highest(indices.type()).bits)) {
    throw ArgumentError(
        concat("argsort: ", name_of(indices.type()), " cannot hold the indices of ", capacity, " keys"));
  }
  const Source pairs = keys.map([](const Tuple& item) { return item[0]; }).with_index(indices.type());
  sort(stream, pairs, Sink::zip({Buffer<>(stream.device(), keys.types()[0], capacity), indices}), options);
}

}  // namespace treadle
