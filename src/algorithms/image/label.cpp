// A scan numbers the runs of set items along rows, and a union-find joins the runs that touch. Runs are numbered in
// row-major order, so ordering the sets by their least members orders the regions by their first items.
#include <algorithm>

#include "base/lists.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/algorithms/graph/union_find.hpp"
#include "treadle/algorithms/image/regions.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::image {
namespace {

struct MaskRuns {
  Buffer<bool> mask;
  std::vector<primitives::Divisor> sides;
  bool joins_rows;  ///< If not, each item is a run of its own.

  template <class Call>
  void add_to(Call& call) const {
    call.with(mask, sides, joins_rows);
  }

  Value<bool> is_set(const Value<UIndex>& position) const { return mask.view().unchecked()[position]; }

  /// Whether the item before it in its row would be in its run.
  Value<bool> continues(const Value<UIndex>& position, const Value<UIndex>& column) const {
    return joins_rows ? column != 0 && is_set(maximum(position, 1) - 1) : Value<bool>(false);
  }

  /// Calls `touch` with the neighbour one step away, if that is set and the item before does not make the same link.
  void follow(const Step& step, const Value<UIndex>& position,
              const std::function<void(const Value<UIndex>&)>& touch) const {
    Value<UIndex> rest = position;
    Value<UIndex> stride = 1;
    Value<UIndex> other = position;
    Value<bool> exists = true;
    for (std::size_t k = sides.size(); k-- > 0;) {
      const Value<UIndex> side = sides[k].get();
      const primitives::Divisor::Parts parts = sides[k].divide(rest);
      if (step[k] != 0) {
        exists = exists && parts.remainder != (step[k] < 0 ? Value<UIndex>(0) : side - 1);
        other = step[k] < 0 ? other - stride : other + stride;
      }
      rest = parts.quotient;
      stride = stride * side;
    }
    if_(and_(exists, [&] { return is_set(other); }), [&] {
      const Value<UIndex> column = sides.back().divide(position).remainder;
      const Value<UIndex> its_column = step.back() < 0 ? column - 1 : column + step.back();
      if_(!(continues(position, column) && continues(other, its_column)), [&] { touch(other); });
    });
  }
};

bool is_along_row(const Step& step) { return step.back() != 0 && std::ranges::count(step, 0) == std::ssize(step) - 1; }

}  // namespace

void label(Stream& stream, const Buffer<bool>& mask, const std::vector<std::uint64_t>& sides,
           const std::vector<Step>& steps, const Buffer<std::int32_t>& labels, const Buffer<std::int32_t>& count) {
  std::uint64_t size = sides.empty() ? 0 : 1;
  for (const std::uint64_t side : sides) size *= side;
  const auto fits = [&](const Step& step) { return step.size() == sides.size(); };
  if (size == 0 || size != mask.size() || size != labels.size() || count.size() != 1 ||
      !std::ranges::all_of(steps, fits)) {
    throw ArgumentError("label: the buffers and the steps do not suit the sides");
  }
  if (size >> 31 != 0) throw UnsupportedError("label: an image must have under 2^31 items");

  const auto divisor = [&](std::uint64_t side) { return primitives::Divisor(side, size); };
  const MaskRuns runs = {mask, map_list(sides, divisor), std::ranges::any_of(steps, is_along_row)};
  const auto starts_run = [&](const Value<UIndex>& position) {
    return cast<std::uint32_t>(runs.is_set(position) &&
                               !runs.continues(position, runs.sides.back().divide(position).remainder));
  };
  const Buffer<std::uint32_t> started(stream.device(), size);
  const Function starts = primitives::FunctionKey("run_starts").with(runs).trace({DType::UIndex}, starts_run);
  inclusive_scan(stream, {size, starts, false}, started);
  const auto run_at = [&](const Value<UIndex>& position) { return started.view().unchecked()[position] - 1; };

  const graph::UnionFind sets(stream, runs.joins_rows ? size / sides.back() * ceil_div(sides.back(), 2) : size);
  KernelCall("join_runs").with(runs, steps, started, sets).launch(stream, size, {}, [&] {
    const Value<UIndex> own = global_index<UIndex>();
    if_(and_(own < extent<UIndex>(), [&] { return runs.is_set(own); }), [&] {
      for (const Step& step : steps) {
        if (!is_along_row(step))
          runs.follow(step, own, [&](const Value<UIndex>& other) { sets.unite(run_at(own), run_at(other)); });
      }
    });
  });

  const Buffer<std::int32_t> numbers(stream.device(), sets.size());
  sets.label(stream, numbers, count);
  KernelCall("label_items").with(runs, started, numbers, labels, count).launch(stream, size, {}, [&] {
    const Value<UIndex> own = global_index<UIndex>();
    if_(own < extent<UIndex>(), [&] {
      if_(runs.is_set(own), [&] { labels.store(own, numbers[run_at(own)] + 1); }).else_([&] { labels.store(own, 0); });
    });
    // The members that stand for no run are sets of their own, and come last.
    if_(own + 1 == extent<UIndex>(), [&] {
      count.store(0, count[0] - cast<std::int32_t>(numbers.view().size()) + cast<std::int32_t>(started[own]));
    });
  });
}

}  // namespace treadle::image
