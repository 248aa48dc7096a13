// Away from the ends of its line, an item's neighbours are at fixed distances, and several sums share each weight.
#include "algorithms/image/line_filter.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::image {
namespace {

void sum_inner(const LineFilter& line, const Value<UIndex>& first, const Value<UIndex>& apart, unsigned count,
               bool slides) {
  // Where the sums slide, most of these are the same load.
  const auto item = [&](const Value<UIndex>& start, unsigned tap, unsigned own) {
    return line.job.item(slides ? start + line.stride.get() * (tap + own)
                                : start + line.stride.get() * tap + apart * own);
  };
  std::vector<Var<>> sums = make_list(count, [&](unsigned own) {
    return Var<>(line.job.start(line.taps.get(),
                                [&](const Value<UIndex>& tap) { return item(line.under(first, tap), 0, own); }));
  });
  const auto add_taps = [&](const Value<UIndex>& tap, unsigned taps) {
    const Value<UIndex> start = line.under(first, tap);
    const Value<UIndex> opposite = line.under(first, line.taps.get() - taps - tap);
    for (unsigned k = 0; k < taps; ++k) {
      for (unsigned own = 0; own < count; ++own) {
        sums[own] = line.job.add_term(sums[own], line.job.weight(tap + k), item(start, k, own),
                                      [&] { return item(opposite, taps - 1 - k, own); });
      }
    }
  };
  constexpr unsigned together = 4;
  const Value<UIndex> terms = line.job.terms(line.taps.get());
  const Value<UIndex> grouped = terms / together * together;
  for_({0, grouped, together, Unroll::Never}, [&](const Value<>& tap) { add_taps(tap, together); });
  for_(grouped, terms, [&](const Value<>& tap) { add_taps(tap, 1); });
  for (unsigned own = 0; own < count; ++own) line.job.write(first + apart * own, sums[own].get());
}

void filter_by_item(Stream& stream, const LineFilter& line) {
  line.call("filter_items").launch(stream, line.job.items.size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] { line.sum_one(global_index<UIndex>()); });
  });
}

void filter_in_registers(Stream& stream, const LineFilter& line) {
  // A thread's sums are a line's consecutive ones if neighbouring threads can then still read side by side.
  const std::uint64_t stride = line.stride.number().bits;
  const bool slides = stride >= 32;
  const std::uint64_t step = slides ? stride : 32;
  const unsigned sums = slides ? 8 : 4;
  line.call("filter_lines").with(slides).launch(stream, ceil_div(line.job.items.size(), step * sums) * step, {}, [&] {
    const Value<UIndex> apart = slides ? line.stride.get() : Value<>(Value<UIndex>(32));
    const Value<UIndex> first = global_index<UIndex>() / apart * apart * sums + global_index<UIndex>() % apart;
    const Value<UIndex> reach = slides ? Value<UIndex>(sums - 1) : ceil_div(apart * (sums - 1), line.stride.get());
    const Value<UIndex> row = first / line.stride.get() % line.side.get();
    const Value<bool> is_inner =
        row >= line.centre.get() && row - line.centre.get() + reach + line.taps.get() <= line.side.get();
    if_(first < line.count.get() && global_index<UIndex>() < extent<UIndex>(), [&] {
      if_(is_inner, [&] { sum_inner(line, first, apart, sums, slides); }).else_([&] {
        for_({first, minimum(first + apart * sums, line.count.get()), apart},
             [&](const Value<>& position) { line.sum_one(position); });
      });
    });
  });
}

}  // namespace

void filter_lines(Stream& stream, const FilterJob& job, const FilterAxis& axis, std::uint64_t stride) {
  const LineFilter line = {job,
                           Param::uindex(axis.items),
                           Param::uindex(axis.weights),
                           Param::uindex(axis.centre),
                           Param::uindex(stride),
                           Param::uindex(job.items.size())};
  if (primitives::is_sequential(stream.device())) return filter_in_blocks(stream, line);
  // Emulated doubles take too much code to unroll.
  if (job.is_emulated()) return filter_by_item(stream, line);
  filter_in_registers(stream, line);
}

}  // namespace treadle::image
