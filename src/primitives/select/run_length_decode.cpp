#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/segmented/segment_finder.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/partition.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace {

/// 0 and then the end of each run. Sums stop at the type's highest value, so that none wraps back into range.
Buffer<> run_offsets(Stream& stream, const Source& lengths, const Count& runs, DType type) {
  const Scalar highest = Scalar::highest(type);
  const auto clamped = [&](const Value<>& run) -> Value<> {
    Value<> length = lengths.reader()({run})[0];
    if (is_signed(length.type())) {
      check(length >= 0, "run_length_decode: a length is negative");
      length = maximum(length, 0);
    }
    return cast(size_of(length.type()) > size_of(type) ? minimum(length, highest.bits) : length, type);
  };
  const Monoid saturating({0}, [&](const Value<>& a, const Value<>& b) { return a + minimum(b, ~a); });
  Buffer<> offsets(stream.device(), type, runs.capacity() + 1);
  fill(stream, offsets.slice(0, 1), 0);
  inclusive_scan(stream, Source::generate(runs, clamped), offsets.slice(1), saturating);
  return offsets;
}

}  // namespace

void run_length_decode(Stream& stream, const Source& items, const Source& lengths, std::uint64_t capacity,
                       const Sink& sink) {
  constexpr std::string_view name = "run_length_decode";
  primitives::check_unfiltered(name, items);
  primitives::check_unfiltered(name, lengths);
  if (lengths.types().size() != 1 || !is_integer(lengths.types()[0])) {
    throw ArgumentError(concat(name, ": a length is one integer, not ", primitives::types_text(lengths.types())));
  }
  const Count runs = primitives::common_count(name, items, lengths);
  // A sink is told an index apart from the rank only when its source is filtered.
  const Source as_seen = primitives::flagged_source(capacity, [&](const Value<>& run) {
    return primitives::FlaggedItem{joined(items.reader()({run}), {run}), true};
  });
  const Function writer = sink.writer(name, as_seen, items.types());
  for (const Function& reader : {items.reader(), lengths.reader()}) {
    primitives::check_overlap(name, reader, writer, false);
    primitives::check_same_device(name, stream, reader);
  }
  primitives::check_same_device(name, stream, writer, sink.count());
  primitives::check_count_unwritten(name, runs, writer, sink.count());

  const DType type = primitives::counting_type(capacity + 1);
  const Buffer<> offsets = run_offsets(stream, lengths, runs, type);
  const primitives::CountArgument run_count(runs);
  const auto bounded = [&](const Value<>& offset) {
    return cast<UIndex>(minimum(offset, Param(Scalar(type, capacity)).get()));
  };

  const Buffer<> total = sink.count().value_or(Buffer<>(stream.device(), type, 1));
  const auto sum_of_lengths = [&](const Value<>&) {
    const Value<> sum = offsets[run_count.get()];
    check(sum <= Param(Scalar(type, capacity)).get(),
          "run_length_decode: the lengths add up to more than the capacity");
    return cast(bounded(sum), total.type());
  };
  transform(stream, Source::generate(1, sum_of_lengths), total);

  const Count decoded(total, capacity);
  const Function end_of({DType::UIndex}, [&](const Value<>& run) { return bounded(offsets[run + 1]); });
  const primitives::SegmentFinder run_of(stream, decoded, runs, end_of);
  const Source places = Source::generate(decoded, [](const Value<>& place) { return place; });
  transform(stream, places, [&](const SinkItem& place) {
    const Value<UIndex> run = run_of(place.rank);
    const Tuple item = items.reader()({run});
    writer(joined(joined({place.rank, run}, item), joined({place.rank - cast<UIndex>(offsets[run])}, item)));
  });
}

}  // namespace treadle
