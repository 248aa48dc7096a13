#include "treadle/primitives/scan.hpp"

#include "base/lists.hpp"
#include "primitives/scan_job.hpp"

namespace treadle {
namespace {

/// The source's reader, giving the identity in place of each item that is dropped.
Function masked_reader(const Source& source, const TypedMonoid& op) {
  if (!source.is_filtered()) return source.reader();
  return {{DType::Index}, [&](const Value<>& index) {
            const Tuple item = source.reader()({index});
            return joined(select(item.back(), sublist(item, 0, item.size() - 1), constants(op.identity)),
                          {item.back()});
          }};
}

void scan(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Sink& sink,
          const Monoid& monoid, const ScanOptions& options) {
  const TypedMonoid op = monoid.typed(name, source.types());
  primitives::run_scan(stream,
                       {.name = name,
                        .count = source.count(),
                        .reader = masked_reader(source, op),
                        .filtered = source.is_filtered(),
                        .op = op,
                        .inclusive = inclusive,
                        .writer = sink.writer(name, source, source.types()),
                        .kept = sink.count()},
                       options);
}

}  // namespace

void inclusive_scan(Stream& stream, const Source& source, const Sink& sink, const Monoid& op,
                    const ScanOptions& options) {
  scan("inclusive_scan", true, stream, source, sink, op, options);
}

void exclusive_scan(Stream& stream, const Source& source, const Sink& sink, const Monoid& op,
                    const ScanOptions& options) {
  scan("exclusive_scan", false, stream, source, sink, op, options);
}

}  // namespace treadle
