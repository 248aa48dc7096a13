#pragma once

#include "algorithms/image/filter_job.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::image {

/// A filter along one axis, and the parts that each of its kernels needs.
struct LineFilter {
  const FilterJob& job;
  Param side;
  Param taps;
  Param centre;
  Param stride;
  Param count;

  KernelCall call(std::string_view name) const {
    KernelCall listed(name);
    listed.with(job, side, taps, centre, stride, count);
    return listed;
  }

  /// The position of the item under a weight, away from the ends of the line.
  Value<UIndex> under(const Value<UIndex>& position, const Value<UIndex>& tap) const {
    return position + (tap - centre.get()) * stride.get();
  }

  void sum_one(const Value<UIndex>& position) const {
    const Value<UIndex> row = position / stride.get() % side.get();
    const Value<UIndex> line = position - row * stride.get();
    const auto item_at = [&](const Value<UIndex>& tap) -> Value<> {
      const Neighbour found = neighbour_at(job.boundary, row + tap, centre.get(), side.get());
      return select(found.exists, job.item(line + found.coordinate * stride.get()), job.constant.get());
    };
    Var<> sum(job.start(taps.get(), item_at));
    for_(0, job.terms(taps.get()), [&](const Value<>& tap) {
      sum = job.add_term(sum, job.weight(tap), item_at(tap), [&] { return item_at(taps.get() - 1 - tap); });
    });
    job.write(position, sum.get());
  }
};

/// The form for a CPU.
void filter_in_blocks(Stream& stream, const LineFilter& line);

}  // namespace treadle::image
