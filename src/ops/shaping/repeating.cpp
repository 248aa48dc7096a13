// The functions that read an array's items again, or in a cycle.
#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/reducing/reduction.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace ops {
namespace {

enum class Repeats : std::uint8_t { Whole, EachItem };

/// `x`, `times` as long along each axis. The shorter of the two gains ones in front.
Array repeated(std::string_view caller, const Array& x, const Shape& times, Repeats what) {
  lazy::size_of_shape(caller, times);
  const ArrayLayout own = ArrayLayout::row_major(with_ndim(x, times.size()).shape());
  const Shape factors = joined(Shape(own.shape.size() - times.size(), 1), times);
  ArrayLayout copies;
  Shape shape;
  for (std::size_t axis = 0; axis < factors.size(); ++axis) {
    if (what == Repeats::Whole && factors[axis] != 1) copies.append(factors[axis], 0);
    if (own.shape[axis] != 1) copies.append(own.shape[axis], own.strides[axis]);
    if (what == Repeats::EachItem && factors[axis] != 1) copies.append(factors[axis], 0);
    shape.push_back(lazy::size_of_shape(caller, {own.shape[axis], factors[axis]}));
  }
  return with_shape(strided_view(detach(x), copies), shape);
}

/// Each index as often as its count says.
Array repeated_indices(const Array& counts) {
  const std::vector<std::int64_t> summary = stack({sum(counts), min(counts), max(counts)}).to_vector<std::int64_t>();
  if (summary[1] < 0) throw ArgumentError(concat("repeat: the count ", summary[1], " is negative"));
  lazy::size_of_shape("repeat", {summary[2]});
  // Each index marks where its copies start, and a running maximum spreads it over them.
  const auto work = [](Stream& stream, const StageData& data) {
    const Buffer<>& marks = data.outputs[0];
    fill(stream, marks, 0);
    exclusive_scan(stream, data.sources[0], [&](const SinkItem& run) {
      if_(run.input[0] != 0, [&] { marks.store(run.result[0], cast(run.index, marks.type())); });
    });
  };
  const Array marks = run_stage({.name = "repeat",
                                 .sources = {{astype(counts, counting_type(summary[0]))}},
                                 .outputs = {{{summary[0]}, counting_type(counts.size())}},
                                 .work = work,
                                 .passes = 2,
                                 .is_bounded = true})[0];
  return astype(cummax(marks), DType::UIndex);
}

}  // namespace
}  // namespace ops

Array roll(const Array& x, const Shape& shifts, const Axes& axes) {
  static const Formula turn("roll", [](const Value<>& index, const Value<>& shift, const Value<>& rest) {
    return select(index < shift, index + rest, index - shift);
  });
  if (axes.is_all()) return with_shape(roll(ravel(x), shifts, 0), x.shape());
  const std::vector<std::size_t> along = axes.resolve_with_repeats("roll", x.ndim());
  if (shifts.size() != along.size() && shifts.size() != 1 && along.size() != 1) {
    throw ArgumentError(concat("roll: ", shifts.size(), " shifts do not match ", along.size(), " axes"));
  }
  if (x.size() == 0 || along.empty()) return x;
  Shape totals(x.ndim());
  for (std::size_t k = 0; k < (shifts.size() == 1 ? along.size() : shifts.size()); ++k) {
    const std::size_t axis = along[k % along.size()];
    const std::int64_t side = x.shape()[axis];
    totals[axis] = (totals[axis] + ops::cycled(shifts[k % shifts.size()], side)) % side;
  }
  // One gather serves all axes, since a gather of a gather would have to divide its positions again.
  const ArrayLayout own = ArrayLayout::row_major(x.shape());
  ArrayLayout unmoved = own;
  for (const std::size_t axis : along) unmoved.strides[axis] = 0;
  Array position = positions_of(unmoved, x.place());
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(along, axis) == 0) continue;
    const std::int64_t side = x.shape()[axis];
    const Array index = turn(ops::indices_on(x.shape(), axis, x.place()), index_constant(totals[axis]),
                             index_constant(side - totals[axis]));
    position = x.ndim() == 1 ? index : ops::advanced(position, index, own.strides[axis]);
  }
  return at_positions(x, position);
}

Array tile(const Array& x, const Shape& repetitions) {
  return ops::repeated("tile", x, repetitions, ops::Repeats::Whole);
}

Array repeat(const Array& x, const Array& counts, OptionalAxis axis) {
  if (!axis || x.ndim() == 0) return repeat(ravel(x), counts, axis.value_or(0));
  if (ops::is_inexact(counts.dtype()))
    throw TypeError(concat("repeat: counts are integers, not ", counts.dtype().name()));
  const std::size_t along = resolve_axis("repeat", *axis, x.ndim());
  if (counts.ndim() > 1 || (counts.size() != 1 && counts.size() != x.shape()[along])) {
    throw ArgumentError(concat("repeat: counts of shape ", shape_text(counts.shape()), " do not match an axis of size ",
                               x.shape()[along]));
  }
  if (counts.size() == 0) return x;
  const Array wide = astype(counts, int64);
  if (counts.size() > 1) return ops::take_unchecked(x, ops::repeated_indices(wide), along);
  Shape times(x.ndim(), 1);
  times[along] = wide.known_number() ? wide.known_number()->real.as_signed() : wide.item<std::int64_t>();
  if (times[along] < 0) throw ArgumentError(concat("repeat: the count ", times[along], " is negative"));
  return ops::repeated("repeat", x, times, ops::Repeats::EachItem);
}

Array kron(const Array& a, const Array& b) {
  return ops::repeated("kron", a, b.shape(), ops::Repeats::EachItem) *
         ops::repeated("kron", b, a.shape(), ops::Repeats::Whole);
}

}  // namespace treadle
