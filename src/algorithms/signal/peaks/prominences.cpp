#include "algorithms/signal/numbers.hpp"
#include "algorithms/signal/peaks/pyramid.hpp"
#include "base/text.hpp"
#include "primitives/common/indexing.hpp"
#include "treadle/algorithms/signal/peaks.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::signal {
namespace {

void check_peak_buffers(std::string_view caller, const Buffer<>& samples, const std::vector<Buffer<>>& each_peak) {
  float_numbers_of(caller, samples);
  for (const Buffer<>& buffer : each_peak) {
    if (buffer.size() != each_peak[0].size() || (buffer.type() != DType::I64 && buffer.type() != samples.type()))
      throw ArgumentError(concat(caller, ": each buffer needs an item for each peak, and floats the samples' type"));
  }
}

}  // namespace

void find_prominences(Stream& stream, const Buffer<>& samples, const Buffer<std::int64_t>& peaks, std::uint64_t reach,
                      const Prominences& results) {
  check_peak_buffers("peak_prominences", samples, {peaks, results.heights, results.left_bases, results.right_bases});
  const Pyramid pyramid(stream, samples);
  const Param furthest = Param::uindex(std::min(reach, samples.size()));
  KernelCall call("peak_prominences");
  call.with(pyramid, peaks, furthest, results.heights, results.left_bases, results.right_bases);
  call.launch(stream, peaks.size(), {}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Value<UIndex> size = samples.view().size();
    const Value<bool> is_valid = primitives::is_within(peaks[global_index<UIndex>()], size);
    check(is_valid, "peak_prominences: a peak is not a position in the signal");
    if_(!is_valid, [] { return_(); });
    const Value<UIndex> peak = cast<UIndex>(peaks[global_index<UIndex>()]);
    const Value<> top = samples[peak];
    const auto find_base = [&](bool goes_left, const Buffer<std::int64_t>& bases) {
      const Value<UIndex> limit =
          goes_left ? peak - minimum(peak, furthest.get()) : peak + minimum(size - 1 - peak, furthest.get());
      const Pyramid::Walk valley =
          pyramid.walk(peak, limit, goes_left, [&](const Value<>&, const Value<>& high) { return high <= top; });
      const Value<UIndex> before = pyramid
                                       .walk(peak, valley.stop, goes_left,
                                             [&](const Value<>& low, const Value<>&) { return low > valley.least; })
                                       .stop;
      bases.store(global_index<UIndex>(),
                  cast<std::int64_t>(select(valley.least < top, goes_left ? before - 1 : before + 1, peak)));
      return valley.least;
    };
    const Value<> left = find_base(true, results.left_bases);
    results.heights.store(global_index<UIndex>(), top - maximum(left, find_base(false, results.right_bases)));
  });
}

void find_crossings(Stream& stream, const Buffer<>& samples, const Buffer<std::int64_t>& peaks, const Buffer<>& levels,
                    const Buffer<std::int64_t>& left_bases, const Buffer<std::int64_t>& right_bases,
                    const Buffer<>& left, const Buffer<>& right) {
  check_peak_buffers("peak_widths", samples, {peaks, levels, left_bases, right_bases, left, right});
  const Pyramid pyramid(stream, samples);
  KernelCall call("peak_widths");
  call.with(pyramid, peaks, levels, left_bases, right_bases, left, right).launch(stream, peaks.size(), {}, [&] {
    const Value<UIndex> own = global_index<UIndex>();
    if_(own >= extent<UIndex>(), [] { return_(); });
    const Value<bool> is_valid = left_bases[own] >= 0 && left_bases[own] <= peaks[own] &&
                                 peaks[own] <= right_bases[own] &&
                                 primitives::is_within(right_bases[own], samples.view().size());
    check(is_valid, "peak_widths: a peak is not between its bases, or those are not in the signal");
    if_(!is_valid, [] { return_(); });
    const Value<UIndex> peak = cast<UIndex>(peaks[own]);
    const Value<> level = levels[own];
    for (const bool goes_left : {true, false}) {
      const Value<UIndex> base = cast<UIndex>((goes_left ? left_bases : right_bases)[own]);
      const Value<bool> starts_above = samples[peak] > level;
      const Value<UIndex> above = pyramid
                                      .walk(peak, select(starts_above, base, peak), goes_left,
                                            [&](const Value<>& low, const Value<>&) { return low > level; })
                                      .stop;
      const Value<UIndex> onward = cast<UIndex>(starts_above && above != base);
      const Value<UIndex> end = goes_left ? above - onward : above + onward;
      const Value<> inner = samples.view().clipped()[goes_left ? end + 1 : end - 1];
      const Value<> share = select(samples[end] < level, (level - samples[end]) / (inner - samples[end]), 0);
      (goes_left ? left : right).store(own, cast(end, level.type()) + (goes_left ? share : -share));
    }
  });
}

}  // namespace treadle::signal
