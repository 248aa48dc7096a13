#include "treadle/primitives/directed_scan.hpp"

#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/restarting_scan.hpp"
#include "primitives/scan/reverse_tile_scan.hpp"
#include "primitives/select/runs.hpp"

namespace treadle {
namespace {

bool spans_bindings(const Function& function, const Target& target) {
  return std::ranges::any_of(function.captures().buffers, [&](const BufferRange& buffer) {
    return buffer.offset % target.binding.segment_bytes + buffer.bytes() > target.binding.segment_bytes;
  });
}

void scan_reverse(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Sink& sink,
                  const Monoid& monoid, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  const std::vector<DType> types = source.types();
  TypedMonoid swapped = monoid.typed(name, types);
  swapped.function = Function(joined(types, types), [&](const Tuple& both) {
    return swapped(sublist(both, types.size()), sublist(both, 0, types.size()));
  });
  const Function writer = sink.uncounted(name).writer(name, source, types);
  primitives::check_overlap(name, swapped.function, writer, false);
  const bool in_place = primitives::check_overlap(name, source.reader(), writer, true);
  const Target& target = stream.device().properties().target;
  if (in_place || spans_bindings(source.reader(), target) || spans_bindings(writer, target)) {
    return primitives::scan_reverse_by_tiles(stream, source, writer, swapped, inclusive);
  }

  // With mirrored indices one pass is enough, but neither buffer is then known to be used in order.
  const primitives::CountArgument count(source.count());
  const auto mirrored = [&](const Value<>& index) -> Value<> { return count.get() - 1 - index; };
  const auto read = [&](const Value<>& index) { return source.reader()({mirrored(index)}); };
  const auto write = [&](const Tuple& inputs) { writer(joined(Tuple(2, mirrored(inputs[0])), sublist(inputs, 2))); };
  primitives::run_scan(stream,
                       {.name = name,
                        .count = source.count(),
                        .reader = Function({DType::UIndex}, read),
                        .op = swapped,
                        .inclusive = inclusive,
                        .writer = Function(primitives::writer_inputs(types, types), write)},
                       options);
}

void scan_by_key(std::string_view name, bool inclusive, Stream& stream, const Source& keys, const Source& values,
                 const Sink& sink, const Monoid& op, const SameKey& same, const ScanOptions& options) {
  const Source items = primitives::values_and_keys(name, values, keys);
  const primitives::NeighbourTest test = primitives::key_test(name, items, values.types().size(), same, true);
  primitives::ScanJob job = primitives::restarting_scan(name, inclusive, values, items.reader(), false, sink, op);
  if (primitives::writes_what_is_read(values.reader(), job.writer)) {
    // The scan's own test would read the next item's values too, which may have been replaced by then.
    const primitives::CountArgument count(items.count());
    const Function reader = primitives::closing_reader(values, [&](const Value<>& index) {
      const Tuple unused = constants(job.op.identity);
      const Tuple earlier = joined(unused, keys.reader()({index}));
      const Tuple later = joined(unused, keys.reader()({minimum(index + 1, count.get() - 1)}));
      return !test.together(joined(earlier, later))[0];
    });
    job = primitives::restarting_scan(name, inclusive, values, reader, true, sink, op);
  } else {
    job.neighbour = test;
  }
  job.count = items.count();
  primitives::run_scan(stream, job, options);
}

}  // namespace

void inclusive_scan_reverse(Stream& stream, const Source& source, const Sink& sink, const Monoid& op,
                            const ScanOptions& options) {
  scan_reverse("inclusive_scan_reverse", true, stream, source, sink, op, options);
}

void exclusive_scan_reverse(Stream& stream, const Source& source, const Sink& sink, const Monoid& op,
                            const ScanOptions& options) {
  scan_reverse("exclusive_scan_reverse", false, stream, source, sink, op, options);
}

void inclusive_scan_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink, const Monoid& op,
                           const SameKey& same, const ScanOptions& options) {
  scan_by_key("inclusive_scan_by_key", true, stream, keys, values, sink, op, same, options);
}

void exclusive_scan_by_key(Stream& stream, const Source& keys, const Source& values, const Sink& sink, const Monoid& op,
                           const SameKey& same, const ScanOptions& options) {
  scan_by_key("exclusive_scan_by_key", false, stream, keys, values, sink, op, same, options);
}

}  // namespace treadle
