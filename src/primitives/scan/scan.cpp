#include "treadle/primitives/scan.hpp"

#include "primitives/common/readers.hpp"
#include "primitives/scan/scan_job.hpp"

namespace treadle {
namespace {

void scan(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Sink& sink,
          const Monoid& monoid, const ScanOptions& options) {
  const TypedMonoid op = monoid.typed(name, source.types());
  primitives::run_scan(stream,
                       {.name = name,
                        .count = source.count(),
                        .reader = primitives::masked_reader(source, op),
                        .op = op,
                        .flags = source.is_filtered() ? primitives::Flags::Count : primitives::Flags::None,
                        .compacts = source.is_filtered(),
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
