#include "treadle/primitives/select.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/select/runs.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

/// The source as a sink sees it when only some of its items arrive.
Source as_filtered(const Source& source) {
  return source.is_filtered() ? source : source.filter([](const Tuple&) { return true; });
}

/// A job that scans nothing and passes on the items that are flagged.
primitives::ScanJob compaction(std::string_view name, const Source& source, const Function& reader, const Sink& sink) {
  const Function writer = sink.writer(name, as_filtered(source), source.types());
  const auto item_as_result = [&](const Tuple& inputs) { writer(joined(inputs, sublist(inputs, 2))); };
  return {.name = name,
          .count = source.count(),
          .reader = reader,
          .op = Monoid::sum().typed(name, {}),
          .flags = primitives::Flags::Count,
          .compacts = true,
          .writer = Function(primitives::writer_inputs(source.types(), {}), item_as_result),
          .kept = sink.count()};
}

void reduce_runs(std::string_view name, Stream& stream, const Source& keys, const Source& values, const Sink& sink,
                 const Monoid& op, const SameKey& same, const ScanOptions& options) {
  const Source items = primitives::values_and_keys(name, values, keys);
  const std::size_t value_count = values.types().size();
  const Function writer = sink.writer(name, as_filtered(keys), joined(keys.types(), values.types()));
  const auto keys_first = [&](const Tuple& inputs) {
    const Tuple key = sublist(inputs, 2 + value_count, keys.types().size());
    writer(joined(joined(sublist(inputs, 0, 2), key), sublist(inputs, 2 + value_count)));
  };
  primitives::run_scan(stream,
                       {.name = name,
                        .count = items.count(),
                        .reader = items.reader(),
                        .op = op.typed(name, values.types()),
                        .flags = primitives::Flags::Segments,
                        .neighbour = primitives::key_test(name, items, value_count, same, true),
                        .compacts = true,
                        .writer = Function(primitives::writer_inputs(items.types(), values.types()), keys_first),
                        .kept = sink.count()},
                       options);
}

}  // namespace

void select(Stream& stream, const Source& source, const Sink& sink, const ScanOptions& options) {
  primitives::run_scan(stream, compaction("select", source, as_filtered(source).reader(), sink), options);
}

Counted select(Stream& stream, const Buffer<>& items, const Callable& predicate) {
  const Buffer<> kept(stream.device(), items.type(), items.size());
  const Buffer<> count(stream.device(), primitives::counting_type(items.size()), 1);
  select(stream, Source(items).filter(predicate), Sink(kept).counting(count));
  return {kept, Count(count, items.size())};
}

void unique(Stream& stream, const Source& items, const Sink& sink, const SameKey& same, const ScanOptions& options) {
  primitives::ScanJob job = compaction("unique", items, items.reader(), sink);
  job.neighbour = primitives::key_test("unique", items, 0, same, false);
  primitives::run_scan(stream, job, options);
}

void reduce_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink, const Monoid& op,
                   const SameKey& same, const ScanOptions& options) {
  reduce_runs("reduce_by_key", stream, keys, values, sink, op, same, options);
}

void run_length_encode(Stream& stream, const Source& items, const Sink& sink, DType length_type,
                       const ScanOptions& options) {
  if (!is_integer(length_type) || items.count().capacity() > Scalar::highest(length_type).bits) {
    throw ArgumentError(
        concat("run_length_encode: ", name_of(length_type), " cannot hold a length of ", items.count().capacity()));
  }
  const Source ones = Source::generate(items.count(), [&](const Value<>&) { return cast(1, length_type); });
  reduce_runs("run_length_encode", stream, items, ones, sink, Monoid::sum(), {}, options);
}

}  // namespace treadle
