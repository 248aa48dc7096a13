#include "treadle/primitives/directed_scan.hpp"

#include "base/lists.hpp"
#include "primitives/checks.hpp"
#include "primitives/count_argument.hpp"
#include "primitives/readers.hpp"
#include "primitives/restarting_scan.hpp"
#include "primitives/runs.hpp"

namespace treadle {
namespace {

void scan_reverse(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Sink& sink,
                  const Monoid& monoid, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  const std::vector<DType> types = source.types();
  TypedMonoid swapped = monoid.typed(name, types);
  swapped.function = Function(joined(types, types), [&](const Tuple& both) {
    return swapped(sublist(both, types.size()), sublist(both, 0, types.size()));
  });
  const Function writer = sink.uncounted(name).writer(name, source, types);
  primitives::check_overlap(name, source.reader(), writer, false);

  const primitives::CountArgument count(source.count());
  const auto mirrored = [&](const Value<>& index) -> Value<> { return count.get() - 1 - index; };
  const auto read = [&](const Value<>& index) { return source.reader()({mirrored(index)}); };
  const auto write = [&](const Tuple& inputs) { writer(joined(Tuple(2, mirrored(inputs[0])), sublist(inputs, 2))); };
  primitives::run_scan(stream,
                       {.name = name,
                        .count = source.count(),
                        .reader = Function({DType::Index}, read),
                        .op = swapped,
                        .inclusive = inclusive,
                        .writer = Function(primitives::writer_inputs(types, types), write)},
                       options);
}

void scan_by_key(std::string_view name, bool inclusive, Stream& stream, const Source& keys, const Source& values,
                 const Sink& sink, const Monoid& op, const SameKey& same, const ScanOptions& options) {
  const Source items = primitives::values_and_keys(name, values, keys);
  primitives::ScanJob job = primitives::restarting_scan(name, inclusive, values, items.reader(), false, sink, op);
  job.count = items.count();
  job.neighbour = primitives::key_test(name, items, values.types().size(), same, true);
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
