#include "base/lists.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/restarting_scan.hpp"
#include "primitives/segmented/segment_ends.hpp"
#include "primitives/segmented/segment_walk.hpp"
#include "treadle/primitives/segmented.hpp"

namespace treadle {
namespace {

bool walks_segments(const Stream& stream, const ScanOptions& options) {
  return primitives::is_sequential(stream.device()) && !options.tile;
}

void scan_segments(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Source& offsets,
                   const Sink& sink, const Monoid& op, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  const primitives::Segments segments(name, offsets, source.count());
  const TypedMonoid typed = op.typed(name, source.types());
  const Function writer = sink.uncounted(name).writer(name, source, source.types());
  primitives::check_overlap(name, offsets.reader(), writer, false);
  primitives::check_count_unwritten(name, offsets.count(), writer);
  if (walks_segments(stream, options)) {
    primitives::check_overlap(name, typed.function, writer, false);
    primitives::check_overlap(name, source.reader(), writer, true);
    segments.check_each(stream);
    return primitives::SegmentWalk(stream, segments, source, typed).scan(writer, inclusive);
  }
  const Function reader = primitives::mark_segment_ends(stream, segments, source);
  primitives::run_scan(stream, primitives::restarting_scan(name, inclusive, source, reader, true, sink, op), options);
}

/// The segment whose last item is `last`, given how many earlier ones have items. Unless one is empty, that is it.
Value<UIndex> segment_ending_at(const primitives::Segments& segments, const Value<UIndex>& last,
                                const Value<UIndex>& filled_before) {
  const auto ends_earlier = [&](const Value<>& segment) { return segments.offset(segment + 1) <= last; };
  return primitives::bisect(filled_before, select(ends_earlier(filled_before), segments.count() - 1, filled_before),
                            ends_earlier);
}

void reduce_by_scanning(std::string_view name, Stream& stream, const primitives::Segments& segments,
                        const Source& values, const TypedMonoid& op, const Function& give, const ScanOptions& options) {
  const std::vector<DType> types = values.types();
  const auto at_end = [&](const Tuple& inputs) {
    give(joined({segment_ending_at(segments, inputs[1], inputs[0])}, sublist(inputs, 2 + types.size())));
  };
  primitives::run_scan(stream,
                       {.name = name,
                        .count = values.count(),
                        .reader = primitives::mark_segment_ends(stream, segments, values),
                        .op = op,
                        .flags = primitives::Flags::Segments,
                        .compacts = true,
                        .writer = Function(primitives::writer_inputs(types, types), at_end)},
                       options);
}

}  // namespace

void segmented_reduce(Stream& stream, const Source& source, const Source& offsets, const Sink& sink, const Monoid& op,
                      const ScanOptions& options) {
  constexpr std::string_view name = "segmented_reduce";
  const primitives::Segments segments(name, offsets, source.count());
  const std::vector<DType> types = source.types();
  const TypedMonoid typed = op.typed(name, types);
  const Source identities =
      Source::generate(segments.capacity(), [&](const Value<>&) { return constants(typed.identity); });
  const Function writer = sink.uncounted(name).writer(name, identities, types);
  for (const Function& input : {offsets.reader(), source.reader(), typed.function}) {
    primitives::check_overlap(name, input, writer, false);
  }
  for (const Count& count : {offsets.count(), source.count()}) primitives::check_count_unwritten(name, count, writer);
  const auto give = [&](const Value<>& segment, const Tuple& total) {
    writer(joined({segment, segment}, joined(total, total)));
  };

  const Function masked = primitives::masked_reader(source, typed);
  const Source values =
      Source::generate(source.count(), [&](const Value<>& index) { return sublist(masked({index}), 0, types.size()); });
  const auto give_first = [&](const Tuple& inputs) { give(inputs[0], sublist(inputs, 1)); };
  const Function give_total(joined({DType::UIndex}, types), give_first);
  if (walks_segments(stream, options)) {
    primitives::SegmentWalk(stream, segments, values, typed).reduce(give_total);
  } else {
    reduce_by_scanning(name, stream, segments, values, typed, give_total, options);
  }
  segments.check_each(stream, [&](const Value<UIndex>& segment, const Value<UIndex>& begin, const Value<UIndex>& end) {
    if_(begin == end, [&] { give(segment, constants(typed.identity)); });
  });
}

void segmented_inclusive_scan(Stream& stream, const Source& source, const Source& offsets, const Sink& sink,
                              const Monoid& op, const ScanOptions& options) {
  scan_segments("segmented_inclusive_scan", true, stream, source, offsets, sink, op, options);
}

void segmented_exclusive_scan(Stream& stream, const Source& source, const Source& offsets, const Sink& sink,
                              const Monoid& op, const ScanOptions& options) {
  scan_segments("segmented_exclusive_scan", false, stream, source, offsets, sink, op, options);
}

}  // namespace treadle
