#include "treadle/primitives/order_statistics.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/ranks/rank_job.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace primitives {
namespace {

/// Each rank has a cost of its own, and a sort gives them all for about the cost of so many.
constexpr std::uint64_t most_selected_ranks = 16;
/// Neighbouring workgroups share the cache lines of a strided line only while it is short.
constexpr std::uint64_t longest_strided_line = 1024;

void for_each_slot(Stream& stream, const RankJob& job, const std::function<void(const Value<UIndex>&)>& body) {
  const Source slots = stand_in(job.lines() * job.ranks_per_line(), {DType::U32});
  transform(stream, slots, [&](const SinkItem& slot) { body(slot.index); });
}

void select_by_sorting(Stream& stream, const RankJob& job) {
  const Buffer<> sorted(stream.device(), job.key_type(), job.lines() * job.capacity());
  const Param step = Param::uindex(job.capacity());
  const Count count = job.length_on_device() ? Count(*job.length_on_device(), sorted.size()) : Count(sorted.size());
  const Source keys = Source::generate(
      count, [&](const Value<UIndex>& index) { return job.keys_of(index / step.get())(index % step.get()); });
  const SortOptions options = {.end_bit = job.key_bits()};
  if (job.lines() == 1) {
    sort(stream, keys, sorted, options);
  } else {
    const auto start = [&](const Value<UIndex>& line) { return cast<std::uint64_t>(line * step.get()); };
    segmented_sort(stream, keys, Source::generate(job.lines() + 1, start), sorted, options);
  }
  for_each_slot(stream, job, [&](const Value<UIndex>& slot) {
    if_(job.length() != 0, [&] {
      const Value<UIndex> first = slot % job.line_count() * step.get();
      const Value<UIndex> place = first + job.rank_at(slot);
      const Value<> key = sorted[place];
      const Value<> first_tie = bisect(first, place, [&](const Value<>& other) { return sorted[other] < key; });
      job.write(slot, {key, first_tie - first}, job.is_nan(sorted[first + job.length() - 1]));
    });
  });
}

}  // namespace
}  // namespace primitives

void order_statistics(Stream& stream, const Source& items, const Axis& axis, const Source& ranks, const Sink& sink) {
  using namespace primitives;
  constexpr std::string_view name = "order_statistics";
  check_unfiltered(name, items);
  check_unfiltered(name, ranks);
  check_fixed_widths(name, items);
  const Matrices matrices = matrices_of(name, axis, items.count().capacity());
  const std::uint64_t lines = matrices.count * matrices.columns;
  const std::uint64_t slots = ranks.count().capacity();
  if (items.types().size() != 1 || ranks.types().size() != 1 || is_float(ranks.types()[0])) {
    throw ArgumentError(concat(name, ": an item is one number and a rank one integer, not ", types_text(items.types()),
                               " and ", types_text(ranks.types())));
  }
  if (ranks.count().on_device() || (items.count().on_device() && lines != 1))
    throw ArgumentError(concat(name, ": only the count of a single line's items may be on the device"));
  if (lines == 0 ? slots != 0 : slots % lines != 0)
    throw ArgumentError(concat(name, ": ", slots, " ranks are not as many for each of ", lines, " lines"));
  const std::vector<DType> types = {items.types()[0], DType::U64, DType::Bool};
  const Function writer = sink.uncounted(name).writer(name, stand_in(slots, types), types);
  for (const Source* source : {&items, &ranks}) {
    check_overlap(name, source->reader(), writer, false);
    check_same_device(name, stream, source->reader(), source->count().on_device());
  }
  check_same_device(name, stream, writer);
  check_count_unwritten(name, items.count(), writer);
  if (slots == 0) return;

  RankJob job(items, matrices, ranks, writer);
  if (job.capacity() == 0 || job.length_on_device()) {
    for_each_slot(stream, job, [&](const Value<UIndex>& slot) {
      const Tuple zeros = {cast(0, types[0]), cast(0, types[1]), Value<bool>(false)};
      if_(job.length() == 0, [&] { writer(joined({slot, slot}, joined(zeros, zeros))); });
    });
  }
  if (job.capacity() == 0) return;
  if (suits_lanes(stream.device(), job)) return select_in_lanes(stream, job);
  if (job.capacity() <= longest_thread_line) return select_by_network(stream, job);
  if (job.capacity() > longest_strided_line) job = job.with_contiguous_lines(stream);
  if (job.ranks_per_line() > most_selected_ranks) return select_by_sorting(stream, job);
  if (job.capacity() <= longest_workgroup_line) return select_in_workgroups(stream, job);
  select_in_rounds(stream, job);
}

}  // namespace treadle
