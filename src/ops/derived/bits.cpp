#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/editing.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle {
namespace {

/// Whether the first flag is a byte's highest bit.
bool is_big_endian(std::string_view caller, std::string_view order) {
  if (order != "big" && order != "little") {
    throw ArgumentError(concat(caller, ": bitorder is 'big' or 'little', not '", order, "'"));
  }
  return order == "big";
}

Array axis_at_end(const Array& x, OptionalAxis axis) {
  return axis ? moveaxis(ops::with_ndim(x, 1), *axis, -1) : ravel(x);
}

/// Cuts the last axis to a length, or fills it up with zeros.
Array with_last_length(const Array& x, std::int64_t length) {
  if (length <= x.shape().back()) return x.at({ellipsis, Slice{0, length}});
  Shape widths(2 * x.ndim());
  widths.back() = length - x.shape().back();
  return pad(x, widths);
}

Shape with_last_axes(const Array& x, const Shape& last) { return joined(sublist(x.shape(), 0, x.ndim() - 1), last); }

Array pack_last_axis(const Array& flags, bool is_big) {
  const std::int64_t bytes = (flags.shape().back() + 7) / 8;
  const Array groups = reshape(with_last_length(flags, 8 * bytes), with_last_axes(flags, {bytes, 8}));
  // Eight shifted reads fuse into one elementwise kernel, where a sum over so short an axis would not.
  Array packed = groups.at({ellipsis, is_big ? 0 : 7});
  for (int k = 1; k < 8; ++k) packed = packed + packed + groups.at({ellipsis, is_big ? k : 7 - k});
  return packed;
}

}  // namespace

Array packbits(const Array& x, OptionalAxis axis, std::string_view order) {
  if (ops::is_inexact(x.dtype())) throw TypeError(concat("packbits: takes bools and integers, not ", x.dtype().name()));
  const Array flags = axis_at_end(astype(astype(x, bool_), uint8), axis);
  const bool is_big = is_big_endian("packbits", order);
  const std::int64_t length = flags.shape().back();
  const std::int64_t whole = length / 8;
  // Padding makes every read a gather, so a long line has only its last byte padded.
  if (length % 8 == 0 || length < 1 << 16) return moveaxis(pack_last_axis(flags, is_big), -1, axis.value_or(0));
  const ArrayRef packed(empty(with_last_axes(flags, {whole + 1}), uint8, flags.place()));
  packed.set({ellipsis, Slice{0, whole}}, pack_last_axis(with_last_length(flags, 8 * whole), is_big));
  packed.set({ellipsis, Slice{whole, whole + 1}},
             pack_last_axis(flags.at({ellipsis, Slice{8 * whole, length}}), is_big));
  return moveaxis(Array(packed), -1, axis.value_or(0));
}

Array unpackbits(const Array& x, OptionalAxis axis, std::optional<std::int64_t> count, std::string_view order) {
  if (x.dtype() != uint8) throw TypeError(concat("unpackbits: takes uint8, not ", x.dtype().name()));
  const Array bytes = axis_at_end(x, axis);
  const std::int64_t bits = 8 * bytes.shape().back();
  if (count && *count < -bits)
    throw ArgumentError(concat("unpackbits: cannot leave off more than all ", bits, " bits"));
  const Array ascending = arange(0, 8, 1, uint8, x.place());
  const Array flags = (expand_dims(bytes, -1) >> (is_big_endian("unpackbits", order) ? 7 - ascending : ascending)) & 1;
  const Array line = with_last_length(reshape(flags, with_last_axes(bytes, {bits})), count.value_or(bits));
  return moveaxis(line, -1, axis.value_or(0));
}

}  // namespace treadle
