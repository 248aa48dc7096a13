#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/lookups.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/sorted.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

Value<bool> tuple_precedes(const Tuple& a, const Tuple& b, bool or_equals) {
  Value<bool> precedes = or_equals;
  for (std::size_t k = a.size(); k-- > 0;) {
    precedes = radix_of(a[k]) < radix_of(b[k]) || (precedes && radix_of(a[k]) == radix_of(b[k]));
  }
  return precedes;
}

/// Cuts the range of the sorted items into equal buckets, and notes where each starts, so that a search need only
/// bisect its own. That is right for any rounding, as long as a greater value never falls in an earlier bucket.
class SearchGuide {
 public:
  /// The table must be far cheaper than the searches that it shortens.
  static bool suits(const Source& sorted, const Source& needles) {
    const std::uint64_t count = needles.count().capacity();
    return !sorted.count().on_device() && sorted.count().capacity() >= 16 && count >= 1 << 17 &&
           sorted.types()[0] != DType::Bool;
  }

  SearchGuide(Stream& stream, const Source& sorted, std::uint64_t needles)
      : items_(sorted.reader()),
        buckets_(static_cast<std::uint32_t>(std::min({8 * sorted.count().capacity(), needles / 16, most_buckets}))),
        last_bucket_(buckets_ - 1),
        cells_(stream.device(), primitives::counting_type(sorted.count().capacity()), buckets_ + 2) {
    const Param count = Param::uindex(sorted.count().capacity());
    KernelCall("search_guide").with(*this, count).launch(stream, buckets_ + 1, {}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] {
        const Value<> ratio = cast<float>(last_bucket_.get()) / offset_of(items_({count.get() - 1})[0]);
        const Value<> scale = select(isfinite(ratio) && ratio > 0, ratio, 0);
        const auto is_earlier = [&](const Value<>& k) {
          return cast<UIndex>(bucket_of(items_({k})[0], scale)) < global_index<UIndex>();
        };
        cells_.store(global_index<UIndex>() + 1,
                     cast(primitives::bisect(Value<UIndex>(0), count.get(), is_earlier), cells_.type()));
        // Another kernel might round the division differently.
        if_(global_index<UIndex>() == 0, [&] { cells_.store(0, cast(bitcast<std::uint32_t>(scale), cells_.type())); });
      });
    });
  }

  void add_to(KernelCall& call) const { call.with(items_, last_bucket_, cells_); }

  /// The positions between which a needle with this first value belongs.
  std::pair<Value<UIndex>, Value<UIndex>> range_of(const Value<>& value) const {
    const auto cells = cells_.view().unchecked();
    const Value<> bucket = bucket_of(value, bitcast<float>(cast<std::uint32_t>(cells[0])));
    const Value<UIndex> begin = cast<UIndex>(cells[bucket + 1]);
    return {begin, maximum(begin, cast<UIndex>(cells[bucket + 2]))};
  }

 private:
  /// So that the table stays in the cache.
  static constexpr std::uint64_t most_buckets = 1 << 20;

  /// How far a value is above the first item. Subtracting first keeps the digits of large values that lie close.
  Value<> offset_of(const Value<>& value) const {
    const Value<> first = items_({Value<UIndex>(0)})[0];
    if (is_float(value.type())) return cast<float>(opaque(value - first));
    return cast<float>(maximum(radix_of(value), radix_of(first)) - radix_of(first));
  }

  Value<> bucket_of(const Value<>& value, const Value<>& scale) const {
    const Value<> bucket = minimum(cast<std::uint32_t>(opaque(offset_of(value) * scale)), last_bucket_.get());
    return select(isnan(value), last_bucket_.get(), select(scale == 0, 0, bucket));
  }

  Function items_;
  std::uint32_t buckets_;
  Param last_bucket_;
  Buffer<> cells_;  ///< The bits of the scale, and then each bucket's start and the last one's end.
};

void search_sorted(std::string_view caller, bool counts_equal, Stream& stream, const Source& sorted,
                   const Source& needles, const Sink& sink) {
  primitives::check_lookup(caller, sorted, needles);
  const DType type = sink.columns().empty() ? DType::U64 : sink.columns()[0].type();
  if (!is_integer(type) || sorted.count().capacity() > Scalar::highest(type).bits) {
    throw ArgumentError(concat(caller, ": ", name_of(type), " cannot hold a position of ", sorted.count().capacity()));
  }
  const auto search = primitives::bisection_for(stream.device().properties().kind);
  std::optional<SearchGuide> guide;
  if (SearchGuide::suits(sorted, needles)) guide.emplace(stream, sorted, needles.count().capacity());
  const primitives::CountArgument count(sorted.count());
  KernelCall call(caller);
  call.with(sorted.reader(), count, guide, counts_equal);
  primitives::look_up_each(caller, stream, call, sorted, needles, sink, type, [&](const Tuple& needle) {
    const auto precedes = [&](const Value<>& k) { return tuple_precedes(sorted.reader()({k}), needle, counts_equal); };
    const auto [begin, end] = guide ? guide->range_of(needle[0]) : std::pair(Value<UIndex>(0), count.get());
    return search(begin, end, precedes);
  });
}

}  // namespace

void lower_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink) {
  search_sorted("lower_bound", false, stream, sorted, needles, sink);
}

void upper_bound(Stream& stream, const Source& sorted, const Source& needles, const Sink& sink) {
  search_sorted("upper_bound", true, stream, sorted, needles, sink);
}

}  // namespace treadle
