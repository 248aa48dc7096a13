#include "treadle/primitives/sort.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/common/tuned_tile.hpp"
#include "primitives/cpu_sort/cpu_sort.hpp"
#include "primitives/sort/radix_pass.hpp"
#include "primitives/sort/sort_options.hpp"
#include "primitives/sort/tile_sort.hpp"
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
    const std::vector<DType> types = items.types();
    const auto one_column = [&](const Tuple& inputs) {
      sink.columns()[k].view().unchecked().store(inputs[0], inputs[2 + types.size() + k]);
    };
    return Function::cached(primitives::key_of("sorted_column", types).add(k), {{sink.columns()[k].range()}, {}},
                            primitives::writer_inputs(types, types), one_column);
  });
}

/// One or two radix passes move the items no more often, and a given or tuned tile asks for the radix sort.
bool suits_distribution(const Device& device, const Source& items, const SortOptions& options) {
  return primitives::is_sequential(device) && primitives::pass_count(options) > 2 && !options.tile &&
         items.count().capacity() >> 32 == 0 &&
         !primitives::tuned_tile(sort_tuner(device, items.types()), items.count());
}

/// A `spare` that is given holds the items.
void distribute_items(Stream& stream, Source items, const Sink& sink, std::optional<Place> home,
                      std::optional<Place> spare, const SortOptions& options) {
  const auto is_in_columns = [](const std::optional<Place>& place) { return place && !place->sink.columns().empty(); };
  if (!is_in_columns(home)) home = new_place(stream.device(), items.types(), items.count());
  if (spare) {
    transform(stream, items, home->sink);
    items = home->source;
  } else {
    spare = new_place(stream.device(), items.types(), items.count());
  }
  primitives::sort_by_distribution(stream, items, {home->sink.columns(), spare->sink.columns()},
                                   primitives::KeyOrder(options));
  if (sink.columns().empty()) transform(stream, home->source, sink);
}

/// Passes alternate between a spare place and `home`, which reads what `sink` writes or else is scratch too.
void sort_items(Stream& stream, const Source& items, const Sink& sink, std::optional<Place> home,
                std::optional<Place> spare, const SortOptions& options) {
  if (primitives::sort_in_one_tile(stream, items, sink, options)) return;
  if (suits_distribution(stream.device(), items, options))
    return distribute_items(stream, items, sink, home, spare, options);
  const std::vector<DType> types = items.types();
  const unsigned passes = primitives::pass_count(options);
  const auto place_after = [&](unsigned steps_left) -> const Place& {
    std::optional<Place>& place = steps_left % 2 == 1 ? spare : home;
    if (!place) place = new_place(stream.device(), types, items.count());
    return *place;
  };
  // A pass cannot write what it reads. If the first would, all go the other way round, and a copy ends the sort.
  const Sink& first_sink = passes == 1 ? sink : place_after(passes - 1).sink;
  const bool copies = primitives::writes_what_is_read(items.reader(), first_sink.writer("sort", items, types));

  primitives::RadixPasses radix(stream, items, options, copies || !sink.columns().empty() ? passes : passes - 1);
  Source rest = items;
  for (unsigned steps_left = passes - 1 + (copies ? 1 : 0); steps_left != 0; --steps_left) {
    const Place& next = place_after(steps_left);
    radix.run(rest.reader(), writers_of(next.sink, items));
    rest = next.source;
  }
  if (copies) return transform(stream, rest, sink);
  radix.run(rest.reader(), writers_of(sink, items));
}

}  // namespace

void sort(Stream& stream, const Source& items, const Sink& sink, const SortOptions& options) {
  const Device& device = stream.device();
  const SortOptions checked = primitives::checked_options("sort", items, options);
  const Function writer = sink.writer("sort", items, items.types());
  primitives::check_same_device("sort", stream, items.reader(), items.count().on_device());
  primitives::check_same_device("sort", stream, writer, sink.count());
  const auto home_for = [&](const Count& count) {
    return sink.columns().empty() ? std::nullopt : std::optional(place_of(sink.columns(), count));
  };
  if (!items.is_filtered() && !sink.count()) {
    if (sink.columns().empty() || !suits_distribution(device, items, checked))
      return sort_items(stream, items, sink, home_for(items.count()), {}, checked);
    // Making sources and sinks of these would take a tenth of a small sort's time.
    const std::uint64_t size = items.count().capacity();
    const primitives::SortMemory memory = {
        map_list(sink.columns(), [&](const Buffer<>& column) { return column.slice(0, size); }),
        map_list(items.types(), [&](DType type) { return Buffer<>(device, type, size); })};
    return primitives::sort_by_distribution(stream, items, memory, primitives::KeyOrder(checked));
  }

  // The kept items go where the first pass does not write, so that they need no place of their own.
  const std::uint64_t capacity = items.count().capacity();
  const Buffer<> kept = sink.count().value_or(Buffer<>(device, primitives::counting_type(capacity), 1));
  const Count count(kept, capacity);
  std::optional<Place> home = home_for(count);
  std::optional<Place> spare;
  const bool at_home =
      primitives::pass_count(checked) % 2 == 0 && !(home && primitives::writes_what_is_read(items.reader(), writer));
  std::optional<Place>& selected = at_home ? home : spare;
  if (!selected) selected = new_place(device, items.types(), count);
  select(stream, items, selected->sink.counting(kept));
  sort_items(stream, selected->source, sink.without_count(), home, spare, checked);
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
  const Source all = Source::generate(pairs.size() / 2, [&](const Value<UIndex>& index) {
    return pairs.view().unchecked().load_run(2 * index, 2).lanes();
  });
  const Place home = {count ? all.first(*count) : all, [&](const SinkItem& item) {
                        pairs.view().unchecked().store_run(2 * Value<UIndex>(item.rank), Vector<>(item.result));
                      }};
  sort_items(stream, home.source, home.sink, home, {}, primitives::checked_options("sort_interleaved", all, options));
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
