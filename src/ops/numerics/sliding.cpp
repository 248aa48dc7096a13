#include "ops/numerics/sliding.hpp"

#include <bit>
#include <cmath>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/function_key.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/algorithms/signal/moving_ranks.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/primitives/directed_scan.hpp"

namespace treadle::ops {
namespace {

/// Up to so many values a window, reading them all from the cache is faster than two scans.
constexpr std::int64_t most_direct_values = 32;

Array padded_with(const Array& x, std::size_t axis, std::int64_t before, std::int64_t after, const Array& value) {
  Shape widths(2 * x.ndim());
  widths[2 * axis] = before;
  widths[2 * axis + 1] = after;
  return before == 0 && after == 0 ? x : pad(x, widths, "constant", value);
}

/// With an axis cut into `count` blocks of `length` that start `step` apart, from `first`.
Array in_blocks(const Array& x, std::size_t axis, std::int64_t first, std::int64_t count, std::int64_t length,
                std::int64_t step) {
  ArrayLayout layout = ArrayLayout::row_major(x.shape());
  const std::int64_t stride = layout.strides[axis];
  layout.offset = first * stride;
  layout.shape[axis] = length;
  layout.shape.insert(layout.shape.begin() + static_cast<std::ptrdiff_t>(axis), count);
  layout.strides.insert(layout.strides.begin() + static_cast<std::ptrdiff_t>(axis), step * stride);
  return strided_view(x, layout);
}

/// The way back, for blocks that do not overlap.
Array from_blocks(const Array& blocks, std::size_t axis, std::int64_t items) {
  Shape shape = blocks.shape();
  shape[axis + 1] *= shape[axis];
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  return sliced(with_shape(blocks, shape), axis, {0, items});
}

/// Scans the heads of the blocks, and gives the sink each after its window's tail. The shape of both is (outer, blocks,
/// length, inner), and the tails, which are the inputs, run backwards within each block.
void scan_heads(Stream& stream, const StageData& data, const std::vector<std::uint64_t>& shape, std::uint64_t results,
                const Monoid& op) {
  using primitives::Divisor;
  const std::vector<DType> types = data.sources[0].types();
  const std::uint64_t size = data.sources[0].count().capacity();
  const Divisor inner(shape[3], size);
  const Divisor line(shape[1] * shape[2], size);
  const Divisor length(shape[2], size);
  const Param kept = Param::uindex(results);
  const Function tails = Source::zip(data.inputs).reader();
  const Function combine = op.typed("moving window", types).function;
  const Function write =
      data.sink.value().writer("moving window", primitives::stand_in(shape[0] * results * shape[3], types), types);
  const auto receive = [&](const Tuple& head) {
    const Divisor::Parts across = inner.divide(head[0]);
    const Divisor::Parts along = line.divide(across.quotient);
    if_(along.remainder < kept.get(), [&] {
      const Value<UIndex> mirrored = across.quotient + length.get() - 1 - 2 * length.divide(along.remainder).remainder;
      const Tuple whole = combine(joined(tails({mirrored * inner.get() + across.remainder}), sublist(head, 1)));
      const Value<UIndex> position = (along.quotient * kept.get() + along.remainder) * inner.get() + across.remainder;
      write(joined(joined({position, position}, whole), whole));
    });
  };
  primitives::FunctionKey key("window_of_head");
  key.with(inner, line, length, kept, tails, combine, write);
  inclusive_scan_along(stream, data.sources[0], {shape, 2}, Sink(key.trace(joined({DType::UIndex}, types), receive)),
                       op);
}

}  // namespace

Stencil::Stencil(const Shape& shape, const Shape& box, const std::vector<bool>& mask)
    : results(make_list(shape.size(), [&](unsigned k) { return shape[k] - box[k] + 1; })) {
  const Shape strides = row_major_strides(shape);
  ArrayLayout corners = ArrayLayout{results, strides}.merged();
  if (corners.shape.empty()) corners.append(1, 1);
  neighbourhood.sides = {corners.shape.begin(), corners.shape.end()};
  neighbourhood.strides = {corners.strides.begin(), corners.strides.end()};
  for (std::uint64_t number = 0; number < items_between(box, 0, box.size()); ++number) {
    if (!mask.empty() && !mask[number]) continue;
    std::uint64_t& offset = neighbourhood.offsets.emplace_back(0);
    std::uint64_t rest = number;
    for (std::size_t k = box.size(); k-- > 0; rest /= box[k]) offset += rest % box[k] * strides[k];
  }
}

std::vector<Array> combined_under(const char* name, const std::vector<Array>& tuple, const Stencil& stencil,
                                  const Monoid& op, const std::optional<Array>& heights) {
  const auto work = [op, around = stencil.neighbourhood, parts = tuple.size()](Stream& stream, const StageData& data) {
    image::combine_neighbours(stream, Source::zip(sublist(data.inputs, 0, parts)), around, op, data.sink.value(),
                              data.inputs.size() > parts ? std::optional(data.inputs.back()) : std::nullopt);
  };
  return run_stage(
      {.name = name,
       .inputs = heights ? joined(tuple, {*heights}) : tuple,
       .outputs = map_list(tuple, [&](const Array& part) { return Stage::Output{stencil.results, part.dtype()}; }),
       .work = work,
       .writes_to_sink = true,
       .source_copies = 1,
       .own_bindings = 1,
       .passes = 2 + static_cast<double>(stencil.neighbourhood.offsets.size()) / 8});
}

Folding extreme_folding(bool least, ItemType type) {
  const Scalar identity = least ? Scalar::highest(type.part) : Scalar::lowest(type.part);
  return {least ? Monoid::minimum() : Monoid::maximum(), {number_as(identity, type)}};
}

// The method of van Herk, Gil and Werman. Cut into blocks of the window's length, each window is the tail of one block
// and the head of the next, which a scan in each direction gives.
std::vector<Array> folded_windows(const char* name, const std::vector<Array>& tuple, const Sliding& windows,
                                  const Folding& folding) {
  const auto [axis, length, before, after] = windows;
  const auto padded = [&](std::int64_t extra) {
    return make_list(tuple.size(), [&](unsigned k) {
      return padded_with(tuple[k], windows.axis, windows.before, windows.after + extra, folding.identity[k]);
    });
  };
  if (length * std::ssize(tuple) <= most_direct_values) {
    const std::vector<Array> whole = padded(0);
    Shape box(whole[0].ndim(), 1);
    box[axis] = length;
    return combined_under(name, whole, {whole[0].shape(), box}, folding.op);
  }
  const std::int64_t results = before + tuple[0].shape()[axis] + after - length + 1;
  const std::int64_t blocks = (results + length - 1) / length;
  const std::vector<Array> whole = padded(blocks * length - results);
  // A window that starts a block is all tail, so heads start one item early and leave that item out.
  const Array is_first = along_axis(numbered(length, int64, whole[0].place()) == 0, axis + 1, whole[0].ndim() + 1);
  std::vector<Array> tails;
  std::vector<Array> heads;
  for (std::size_t k = 0; k < tuple.size(); ++k) {
    tails.push_back(flip(in_blocks(whole[k], axis, 0, blocks, length, length), axis + 1));
    heads.push_back(
        where(is_first, folding.identity[k], in_blocks(whole[k], axis, length - 1, blocks, length, length)));
  }
  Shape shape = tuple[0].shape();
  shape[axis] = results;
  const std::vector<std::uint64_t> sides = {items_between(shape, 0, axis), static_cast<std::uint64_t>(blocks),
                                            static_cast<std::uint64_t>(length),
                                            items_between(shape, axis + 1, shape.size())};
  const auto work = [sides, results, op = folding.op](Stream& stream, const StageData& data) {
    scan_heads(stream, data, sides, results, op);
  };
  return run_stage({.name = name,
                    .sources = {heads},
                    .inputs = scan_over(name, tails, axis + 1, folding.op),
                    .outputs = map_list(tuple, [&](const Array& part) { return Stage::Output{shape, part.dtype()}; }),
                    .work = work,
                    .writes_to_sink = true,
                    .own_bindings = 2 + static_cast<unsigned>(tuple.size()),
                    .passes = 3});
}

std::pair<Array, Array> ranked_windows(const Array& x, std::int64_t length, const Array& ranks) {
  if (length >> 29 != 0) throw UnsupportedError("a moving rank's window must have under 2^29 items");
  const std::size_t last = x.ndim() - 1;
  Shape shape = x.shape();
  const std::int64_t results = shape[last] -= length - 1;
  // Each block is sorted once, and holds at least half as many windows as items.
  const std::int64_t side =
      std::min(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(2 * length)), x.shape()[last]);
  const std::int64_t step = side - length + 1;
  const std::int64_t blocks = (results + step - 1) / step;
  const Array items = in_blocks(resized(x, last, blocks * step + length - 1), last, 0, blocks, side, step);
  const Array origins = astype(coordinates(items.shape(), last + 1, x.place()), uint32);
  const Array wanted = in_blocks(resized(broadcast_to(ranks, shape), last, blocks * step), last, 0, blocks, step, step);
  const auto work = [side, window = length](Stream& stream, const StageData& data) {
    signal::moving_ranks(stream, data.inputs[0], Buffer<std::uint32_t>(data.inputs[1]), side, window, data.sources[0],
                         data.sink.value());
  };
  const std::vector<Array> found = run_stage({.name = "moving_ranks",
                                              .sources = {{wanted}},
                                              .inputs = sorted_together({items, origins}),
                                              .outputs = {{wanted.shape(), x.dtype()}, {wanted.shape(), x.dtype()}},
                                              .work = work,
                                              .writes_to_sink = true,
                                              .source_copies = 1,
                                              .own_bindings = 1,
                                              .passes = 8});
  return {from_blocks(found[0], last, results), from_blocks(found[1], last, results)};
}

}  // namespace treadle::ops
