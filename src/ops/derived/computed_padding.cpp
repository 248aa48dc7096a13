// Axes are padded in turn, so the corners are computed from the padding of earlier axes, as in NumPy.
#include <functional>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/padding.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/editing.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

/// One end of an axis that is to be padded.
struct Border {
  Array inward;  ///< The array with that axis first, starting from this end.
  std::int64_t width;
  std::size_t number;  ///< Twice the axis, and one more for its far end.
};

/// `items_before` gives what goes in front of Border::inward.
Array pad_each_border(const Array& x, const Shape& widths, const std::function<Array(const Border&)>& items_before) {
  // pad() checks the widths. Its result is a gather, which each border's statistic would run again.
  const ArrayRef padded(empty(pad(x, widths).shape(), x.dtype(), x.place()));
  std::vector<Subscript> filled = ops::unpadded_part(x.shape(), widths);
  padded.set(filled, x);
  const auto width = [&](std::size_t axis, std::size_t end) { return widths[(2 * axis + end) % widths.size()]; };
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    if (x.shape()[axis] == 0 && width(axis, 0) + width(axis, 1) != 0) {
      throw ArgumentError(concat("pad: cannot extend axis ", axis, ", which is empty"));
    }
    filled[axis] = Slice{};
    const ArrayRef rows = moveaxis(padded.at(filled), axis, 0);
    for (std::size_t end = 0; end < 2 && x.size() != 0; ++end) {
      if (width(axis, end) == 0) continue;
      const ArrayRef line = end == 0 ? rows : flip(rows, 0);
      const Array inward = line[Slice{width(axis, end), width(axis, end) + x.shape()[axis]}];
      const Array items = items_before({inward, width(axis, end), 2 * axis + end});
      line.set({Slice{0, width(axis, end)}}, astype(items, x.dtype()));
    }
  }
  return padded;
}

}  // namespace

Array pad_with_statistic(const Array& x, const Shape& widths, std::string_view statistic,
                         const std::optional<Shape>& lengths) {
  if (statistic != "maximum" && statistic != "minimum" && statistic != "mean" && statistic != "median") {
    throw ArgumentError(concat("pad: '", statistic, "' is not maximum, minimum, mean or median"));
  }
  const std::size_t count = lengths ? lengths->size() : 1;
  if ((count != 1 && count != 2 && count != 2 * x.ndim()) ||
      (lengths && count != 0 && std::ranges::min(*lengths) < 0)) {
    throw ArgumentError(
        concat("pad: the lengths ", shape_text(*lengths), " do not suit an array of dimension ", x.ndim()));
  }
  const auto summary = [&](const Array& items) {
    if (statistic == "maximum") return max(items, 0);
    if (statistic == "minimum") return min(items, 0);
    const Array middle = statistic == "mean" ? mean(items, 0) : median(items, 0);
    return ops::kind_of(x.dtype()) == ops::Kind::Integer ? rint(middle) : middle;
  };
  // Both ends of an axis share the statistic of its whole lines.
  std::vector<std::optional<Array>> of_lines(x.ndim());
  return pad_each_border(x, widths, [&](const Border& border) {
    if (lengths) return summary(border.inward[Slice{0, (*lengths)[border.number % lengths->size()]}]);
    std::optional<Array>& shared = of_lines[border.number / 2];
    // The first axis has no corners yet, and `x` is quicker to read than a view of the padded array.
    if (!shared) shared = summary(border.number < 2 ? x : border.inward);
    return *shared;
  });
}

Array pad_with_ramp(const Array& x, const Shape& widths, const Array& ends) {
  const Array each = ravel(broadcast_to(ends, {std::ssize(x.shape()), 2}));
  return pad_each_border(x, widths, [&](const Border& border) {
    return linspace(each[border.number], border.inward[0], border.width, false, x.dtype(), x.place());
  });
}

Array pad_odd(const Array& x, const Shape& widths, std::string_view mode) {
  if (mode != "reflect" && mode != "symmetric") {
    throw ArgumentError(concat("pad: the mode '", mode, "' does not take reflect_type"));
  }
  const std::int64_t skipped = mode == "reflect" ? 1 : 0;
  return pad_each_border(x, widths, [&](const Border& border) {
    Array line = border.inward;
    if (line.shape()[0] == 1) return line;
    // Each reflection about doubles the line, and keeps it a whole number of periods long.
    const std::int64_t wanted = line.shape()[0] + border.width;
    while (line.shape()[0] < wanted) {
      const Array mirrored = flip(line[Slice{skipped, skipped + wanted - line.shape()[0]}], 0);
      line = concatenate({astype(2 * line[0] - mirrored, x.dtype()), line});
    }
    return line[Slice{0, border.width}];
  });
}

}  // namespace treadle
