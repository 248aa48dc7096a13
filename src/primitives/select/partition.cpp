#include "treadle/primitives/partition.hpp"

#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/scan_job.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace {

/// The sink's writer, once all that a later launch could refuse has been checked.
Function partition_writer(Stream& stream, const Source& source, const Sink& sink) {
  if (!source.is_filtered()) throw ArgumentError("partition: the source has no filter to split it by; call filter()");
  Function writer = sink.writer("partition", source, source.types());
  primitives::check_overlap("partition", source.reader(), writer, false);
  primitives::check_same_device("partition", stream, writer, sink.count());
  return writer;
}

Source dropped_items(const Source& source) {
  return primitives::flagged_source(source.count(), [&](const Value<>& index) {
    const primitives::FlaggedItem item = primitives::item_of(source, index);
    return primitives::FlaggedItem{item.values, !item.kept};
  });
}

Buffer<> count_of_kept(Stream& stream, const Source& source, const Sink& sink) {
  if (sink.count()) return *sink.count();
  return {stream.device(), primitives::counting_type(source.count().capacity()), 1};
}

void check_sinks_apart(const Sink& one, const Sink& other, const Function& writer, const Function& other_writer) {
  const bool shared_count = one.count() && other.count() && one.count()->range().overlaps(other.count()->range());
  if (shared_count || primitives::writes_what_is_read(other_writer, writer)) {
    throw ArgumentError("partition: the two sinks overlap");
  }
  if (one.count()) primitives::check_apart("partition", *one.count(), other_writer);
}

using RankedVisit = std::function<void(const Value<>& index, const Tuple& item, const Value<bool>& is_kept,
                                       const Value<>& kept_before)>;

/// Visits every item, kept or not, in one pass.
void visit_ranked(Stream& stream, const Source& source, const RankedVisit& visit, const std::optional<Buffer<>>& kept,
                  const ScanOptions& options) {
  const std::vector<DType> types = source.types();
  const auto unpack = [&](const Tuple& inputs) {
    visit(inputs[1], sublist(inputs, 2, types.size()), inputs[inputs.size() - 2], cast<UIndex>(inputs.back()));
  };
  const std::vector<DType> flag_types = {DType::Bool, primitives::counting_type(source.count().capacity())};
  primitives::run_scan(stream,
                       {.name = "partition",
                        .count = source.count(),
                        .reader = source.reader(),
                        .op = Monoid::sum().typed("partition", {}),
                        .flags = primitives::Flags::Count,
                        .writer = Function(primitives::writer_inputs(types, flag_types), unpack),
                        .kept = kept},
                       options);
}

/// With the split counted first, an item's place is arithmetic, and a CPU has no branch to mispredict.
void partition_without_branches(Stream& stream, const Source& source, const Function& writer, const Buffer<>& split,
                                const ScanOptions& options) {
  const auto counts_one = [&](const Value<>& index) {
    return cast(primitives::item_of(source, index).kept, split.type());
  };
  reduce(stream, Source::generate(source.count(), counts_one), split);
  const auto place = [&](const Value<>& index, const Tuple& item, const Value<bool>& is_kept,
                         const Value<>& kept_before) {
    const Value<UIndex> if_dropped = cast<UIndex>(split.view().unchecked()[0]) + index - kept_before;
    writer(joined({if_dropped - opaque(cast<std::uint32_t>(is_kept)) * (if_dropped - kept_before), index},
                  joined(item, item)));
  };
  visit_ranked(stream, source, place, std::nullopt, options);
}

}  // namespace

void partition(Stream& stream, const Source& source, const Sink& kept, const Sink& dropped,
               const ScanOptions& options) {
  const Function keep = partition_writer(stream, source, kept);
  const Function drop = partition_writer(stream, source, dropped);
  check_sinks_apart(kept, dropped, keep, drop);
  check_sinks_apart(dropped, kept, drop, keep);

  // Beside the caller's buffers a scan binds its look-back, two counts and the error word.
  const std::size_t bindings =
      source.reader().captures().buffers.size() + keep.captures().buffers.size() + drop.captures().buffers.size() + 4;
  if (bindings > stream.device().properties().target.binding.max_bindings) {
    select(stream, source, kept, options);
    return select(stream, dropped_items(source), dropped, options);
  }

  const Buffer<> split = count_of_kept(stream, source, kept);
  const auto to_either = [&](const Value<>& index, const Tuple& item, const Value<bool>& is_kept,
                             const Value<>& kept_before) {
    if_(is_kept, [&] { keep(joined({kept_before, index}, joined(item, item))); }).else_([&] {
      drop(joined({index - kept_before, index}, joined(item, item)));
    });
  };
  visit_ranked(stream, source, to_either, split, options);
  if (!dropped.count()) return;
  const auto others = [&](const Value<>& number) {
    return cast(primitives::CountArgument(source.count()).get() - cast<UIndex>(number), dropped.count()->type());
  };
  transform(stream, Source(split).map(others), *dropped.count());
}

void partition(Stream& stream, const Source& source, const Sink& sink, const ScanOptions& options) {
  const Function writer = partition_writer(stream, source, sink);
  const Buffer<> split = count_of_kept(stream, source, sink);
  if (primitives::is_sequential(stream.device())) {
    return partition_without_branches(stream, source, writer, split, options);
  }
  select(stream, source, sink.counting(split), options);
  const auto after_split = [&](const SinkItem& item) {
    writer(joined({item.rank + cast<UIndex>(split[0]), item.index}, joined(item.input, item.result)));
  };
  select(stream, dropped_items(source), after_split, options);
}

}  // namespace treadle
