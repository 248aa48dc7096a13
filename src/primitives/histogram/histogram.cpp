#include "treadle/primitives/histogram.hpp"

#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/histogram/atomic_sums.hpp"
#include "primitives/histogram/bin_counter.hpp"
#include "primitives/histogram/bin_ranges.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/gather.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

void check_edges_ascend(Stream& stream, const Buffer<>& edges) {
  KernelCall("histogram_edges").with(edges).launch(stream, edges.size() - 1, {}, [&] {
    const Value<UIndex> k = global_index<UIndex>();
    if_(k < extent<UIndex>(),
        [&] { check(radix_of(edges[k]) <= radix_of(edges[k + 1]), "histogram: the edges are not in order"); });
  });
}

/// Gives the sink each bin's sum of `amounts`, as a `total_type`.
void sum_by_bin(std::string_view caller, Stream& stream, const Source& values, const Source& amounts, const Bins& bins,
                DType total_type, const Sink& sink) {
  const Function find = bins.finder(caller, values.types(), stream.device().properties().kind);
  const bool atomic = primitives::adds_atomically(total_type);
  const auto bin_and_amount = [&](const Value<>& index) {
    const primitives::FlaggedItem value = primitives::item_of(values, index);
    const auto [amount, counts] = primitives::item_of(amounts, index);
    const Tuple bin = find(value.values);
    return Tuple{bin[0], atomic ? cast(amount[0], bits_type(amount[0].type())) : amount[0],
                 value.kept && counts && bin[1]};
  };
  auto [key, captures] = primitives::key_of("binned", std::vector{values.reader(), amounts.reader(), find});
  key.add(values.types().size()).add(amounts.types().size()).add(atomic ? 1 : 0);
  const Source binned(primitives::common_count(caller, values, amounts),
                      Function::cached(key, std::move(captures), {DType::UIndex}, bin_and_amount), true);

  const bool direct = !sink.uncounted(caller).columns().empty();
  if (direct && sink.columns()[0].size() < bins.count()) {
    throw ArgumentError(
        concat(caller, ": ", bins.count(), " bins and an output with room for ", sink.columns()[0].size()));
  }
  const Buffer<> totals =
      direct ? sink.columns()[0].slice(0, bins.count()) : Buffer<>(stream.device(), total_type, bins.count());
  primitives::check_same_device(caller, stream, sink.writer(caller, totals, {total_type}));
  primitives::check_same_device(caller, stream, binned.reader());
  primitives::check_unread(caller, totals, binned);

  if (bins.edges()) check_edges_ascend(stream, *bins.edges());
  fill(stream, totals, Scalar(total_type, 0));
  if (atomic && !bins.edges() && primitives::suits_bin_ranges(stream.device(), bins.count())) {
    primitives::add_by_bin_ranges(stream, binned, totals);
  } else if (atomic) {
    primitives::add_to_bins(stream, binned, totals);
  } else {
    scatter(stream, binned.map([](const Tuple& item) { return item[1]; }),
            binned.map([](const Tuple& item) { return item[0]; }), totals, Monoid::sum());
  }
  if (!direct) transform(stream, totals, sink);
}

}  // namespace

void histogram(Stream& stream, const Source& values, const Bins& bins, const Sink& sink) {
  const DType type = sink.columns().empty() ? DType::U64 : sink.columns()[0].type();
  const std::uint64_t capacity = values.count().capacity();
  if (!primitives::adds_atomically(type) || capacity > Scalar::highest(type).bits) {
    throw ArgumentError(concat("histogram: counts of ", name_of(type), " for ", capacity,
                               " values; use integers of 32 or 64 bits that hold so many"));
  }
  const Source ones = Source::generate(capacity, [](const Value<>&) { return 1U; });
  sum_by_bin("histogram", stream, values, ones, bins, type, sink);
}

void weighted_histogram(Stream& stream, const Source& values, const Source& weights, const Bins& bins,
                        const Sink& sink) {
  primitives::check_fixed_widths("weighted_histogram", weights);
  const std::vector<DType> types = weights.types();
  if (types.size() != 1) {
    throw ArgumentError(concat("weighted_histogram: a weight is one number, not ", primitives::types_text(types)));
  }
  sum_by_bin("weighted_histogram", stream, values, weights, bins, types[0], sink);
}

}  // namespace treadle
