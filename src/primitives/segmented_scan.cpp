#include "base/lists.hpp"
#include "primitives/bisection.hpp"
#include "primitives/checks.hpp"
#include "primitives/readers.hpp"
#include "primitives/restarting_scan.hpp"
#include "primitives/segment_ends.hpp"
#include "treadle/primitives/segmented.hpp"

namespace treadle {
namespace {

void scan_segments(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Source& offsets,
                   const Sink& sink, const Monoid& op, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  const primitives::Segments segments(name, offsets, source.count());
  const Function reader = primitives::mark_segment_ends(stream, segments, source);
  primitives::run_scan(stream, primitives::restarting_scan(name, inclusive, source, reader, true, sink, op), options);
}

/// The segment whose last item is `last`, given how many earlier ones have items. Unless one is empty, that is it.
Value<Index> segment_ending_at(const primitives::Segments& segments, const Value<Index>& last,
                               const Value<Index>& filled_before) {
  const auto ends_earlier = [&](const Value<>& segment) { return segments.offset(segment + 1) <= last; };
  return primitives::bisect(filled_before, select(ends_earlier(filled_before), segments.count() - 1, filled_before),
                            ends_earlier);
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
  primitives::check_overlap(name, offsets.reader(), writer, false);
  const auto give = [&](const Value<>& segment, const Tuple& total) {
    writer(joined({segment, segment}, joined(total, total)));
  };

  const Function masked = primitives::masked_reader(source, typed);
  const Source values =
      Source::generate(source.count(), [&](const Value<>& index) { return sublist(masked({index}), 0, types.size()); });
  const auto at_end = [&](const Tuple& inputs) {
    give(segment_ending_at(segments, inputs[1], inputs[0]), sublist(inputs, 2 + types.size()));
  };
  primitives::run_scan(stream,
                       {.name = name,
                        .count = source.count(),
                        .reader = primitives::mark_segment_ends(stream, segments, values),
                        .op = typed,
                        .flags = primitives::Flags::Segments,
                        .compacts = true,
                        .writer = Function(primitives::writer_inputs(types, types), at_end)},
                       options);
  segments.check_each(stream, [&](const Value<Index>& segment, const Value<Index>& begin, const Value<Index>& end) {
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
