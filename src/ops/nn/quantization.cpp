#include "algorithms/nn/quantized.hpp"
#include "base/lists.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/nn/operands.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::nn {
namespace {

/// Up to so many rows of x, the time goes to reading the codes, and a tile of the product would be mostly empty.
constexpr std::int64_t most_streamed_rows = 8;
/// A deeper sum is cut into pieces, which only the tiled product does.
constexpr std::int64_t deepest_streamed_sum = 1 << 20;

void check_format(std::string_view caller, std::int64_t bits, std::int64_t group_size) {
  if (bits != 4 && bits != 8) throw ArgumentError(concat(caller, ": bits must be 4 or 8, not ", bits));
  if (group_size < 8 || group_size % 8 != 0 || group_size > INT32_MAX)
    throw ArgumentError(concat(caller, ": group_size must be a multiple of 8, from 8 to below 2^31, not ", group_size));
}

std::int64_t groups_for(std::int64_t rows, std::int64_t group_size) { return (rows + group_size - 1) / group_size; }

void check_weights(std::string_view caller, const Quantized& w) {
  check_format(caller, w.bits, w.group_size);
  if (w.codes.dtype() != uint32)
    throw TypeError(concat(caller, ": codes must be uint32, not ", w.codes.dtype().name()));
  require_axes(caller, "codes", w.codes, 2, "(words, columns)");
  if (w.rows < 0 || w.rows > Array::most_items) throw ArgumentError(concat(caller, ": cannot have ", w.rows, " rows"));
  const Shape groups = {groups_for(w.rows, w.group_size), w.codes.shape()[1]};
  const Shape words = {groups[0] * w.group_size * w.bits / 32, groups[1]};
  if (w.codes.shape() != words || w.scales.shape() != groups || w.offsets.shape() != groups) {
    throw ArgumentError(concat(caller, ": ", w.rows, " rows of ", w.bits, " bits in groups of ", w.group_size,
                               " need codes of the shape ", shape_text(words), " and scales and offsets of ",
                               shape_text(groups), ", not ", shape_text(w.codes.shape()), ", ",
                               shape_text(w.scales.shape()), " and ", shape_text(w.offsets.shape())));
  }
}

/// Where each code of a word starts, down the middle one of three axes or the third of four.
Array code_shifts(std::int64_t bits, const Place& place) {
  return reshape(arange(0, 32, bits, uint32, place), {-1, 1});
}

Value<> widened(const Value<>& item) { return cast(item, ops::working_part(item.type())); }

// Both ends are halved, since their difference may overflow.
Value<> scale_of(const Value<>& least, const Value<>& most, const Value<>& top) {
  const Value<> exact = (widened(most) * 0.5 - widened(least) * 0.5) / cast(top, widened(most).type()) * 2;
  const auto stepped = [](const Value<>& scale, const Value<bool>& up, const Value<bool>& down) {
    const DType bits = bits_type(scale.type());
    return bitcast(bitcast(scale, bits) + cast(up, bits) - cast(down, bits), scale.type());
  };
  // Rounded down, a 16-bit scale would leave the greatest items beyond the last level. So it is rounded up,
  // unless that level would then overflow.
  const Value<> nearest = cast(exact, least.type());
  const Value<> above = stepped(nearest, widened(nearest) < exact, false);
  const Value<> last = cast(multiply_add(cast(top, exact.type()), widened(above), widened(least)), least.type());
  return stepped(above, false, isinf(last) && isfinite(exact));
}

Value<> code_of(const Value<>& item, const Value<>& scale, const Value<>& offset, const Value<>& top) {
  const Value<> level = (widened(item) * 0.5 - widened(offset) * 0.5) / widened(scale) * 2;
  return select(scale > 0, minimum(cast<std::uint32_t>(rint(level)), cast<std::uint32_t>(top)), 0);
}

}  // namespace

Quantized quantize(const Array& w, std::int64_t bits, std::int64_t group_size) {
  static const Formula scale_formula(
      "quantize", [](const Value<>& a, const Value<>& b, const Value<>& top) { return scale_of(a, b, top); });
  static const Formula code_formula("quantize", [](const Value<>& item, const Value<>& scale, const Value<>& offset,
                                                   const Value<>& top) { return code_of(item, scale, offset, top); });
  check_format("quantize", bits, group_size);
  require_axes("quantize", "w", w, 2, "(inputs, outputs)");
  const std::int64_t rows = w.shape()[0];
  const std::int64_t columns = w.shape()[1];
  const std::int64_t groups = groups_for(rows, group_size);
  const Array items = astype(w, layer_type("quantize", {w}));
  const std::int64_t missing = groups * group_size - rows;
  const Array grouped =
      with_shape(missing == 0 ? items : pad(items, {0, missing, 0, 0}, "edge"), {groups, group_size, columns});
  const Array top = astype((1 << bits) - 1, int32);
  const Array offsets = min(grouped, 1, true);
  const Array scales = scale_formula(offsets, max(grouped, 1, true), top);
  const Array codes =
      with_shape(code_formula(grouped, scales, offsets, top), {groups * group_size * bits / 32, 32 / bits, columns});
  return {.codes = sum(codes << code_shifts(bits, w.place()), 1, false, uint32),
          .scales = with_shape(scales, {groups, columns}),
          .offsets = with_shape(offsets, {groups, columns}),
          .bits = bits,
          .group_size = group_size,
          .rows = rows};
}

Array dequantize(const Quantized& w) {
  static const Formula weight(
      "dequantize", [](const Value<>& code, const Value<>& bits, const Value<>& scale, const Value<>& offset) {
        return cast(dequantized(code, bits, scale, offset), scale.type());
      });
  check_weights("dequantize", w);
  const ItemType type = layer_type("dequantize", {w.scales, w.offsets});
  const std::int64_t groups = w.scales.shape()[0];
  const std::int64_t columns = w.scales.shape()[1];
  const auto by_group = [&](const Array& x) { return with_shape(astype(x, type), {groups, 1, 1, columns}); };
  const Array words = with_shape(w.codes, {groups, w.group_size * w.bits / 32, 1, columns});
  const Array padded = weight(words >> code_shifts(w.bits, w.codes.place()), astype(w.bits, uint32), by_group(w.scales),
                              by_group(w.offsets));
  return with_shape(padded, {groups * w.group_size, columns})[Slice{0, w.rows}];
}

Array quantized_matmul(const Array& x, const Quantized& w) {
  check_weights("quantized_matmul", w);
  const std::int64_t columns = w.codes.shape()[1];
  if (x.ndim() == 0 || x.shape().back() != w.rows) {
    throw ArgumentError(concat("quantized_matmul: shapes ", shape_text(x.shape()), " and ",
                               shape_text({w.rows, columns}), " do not align"));
  }
  const ItemType type = layer_type("quantized_matmul", {x, w.scales, w.offsets});
  const Shape shape = joined(sublist(x.shape(), 0, x.ndim() - 1), {columns});
  if (x.size() == 0 || columns == 0)
    return zeros(shape, type, common_place("quantized_matmul", std::array{x, w.codes}));

  const std::int64_t rows = x.size() / w.rows;
  const Array matrix = with_shape(astype(x, type), {rows, w.rows});
  const std::int64_t missing = w.scales.shape()[0] * w.group_size - w.rows;
  std::optional<linalg::Matrices> layout;
  Array input = matrix;
  if (rows > most_streamed_rows || w.rows + missing > deepest_streamed_sum) {
    const linalg::StridedMatrices strided(matrix, {});
    input = strided.whole;
    layout = strided.layout;
  } else if (missing != 0) {
    input = pad(matrix, {0, 0, 0, missing});
  }
  const auto work = [=, bits = static_cast<unsigned>(w.bits), group_size = w.group_size](Stream& stream,
                                                                                         const StageData& data) {
    const PackedWeights weights = {data.inputs[1],
                                   data.inputs[2],
                                   data.inputs[3],
                                   bits,
                                   static_cast<std::uint64_t>(group_size),
                                   static_cast<std::uint64_t>(columns)};
    layout ? multiply_quantized(stream, linalg::in_buffer(*layout, data.inputs[0]), weights, data.sink.value())
           : multiply_quantized_rows(stream, data.inputs[0], weights, data.sink.value());
  };
  return run_stage({.name = "quantized_matmul",
                    .inputs = {input, w.codes, astype(w.scales, type), astype(w.offsets, type)},
                    .outputs = {{shape, type}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 64,
                    .own_bindings = 1,
                    .passes = passes_for_terms(std::min({rows * 32 / w.bits, w.rows, columns}))})[0];
}

}  // namespace treadle::nn
