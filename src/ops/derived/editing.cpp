#include "treadle/ops/editing.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

Array axis_in_front(const Array& x, OptionalAxis axis) { return axis ? moveaxis(x, *axis, 0) : ravel(x); }
Array axis_put_back(const Array& x, OptionalAxis axis) { return axis.value_or(0) == 0 ? x : moveaxis(x, 0, *axis); }

/// Indices as int64, or a mask.
Array checked_places(std::string_view caller, const Array& places, std::int64_t length) {
  if (places.dtype() == bool_ && places.shape() == Shape{length}) return places;
  if (ops::kind_of(places.dtype()) != ops::Kind::Integer && places.size() != 0) {
    throw TypeError(concat(caller, ": the places are integers, a slice, or a mask as long as the axis"));
  }
  return astype(places, int64);
}

Shape with_rows(Shape shape, std::int64_t rows) {
  shape[0] = rows;
  return shape;
}

/// A Python number counts as an array of its own type.
Array as_array(const Array& x) { return ops::as_strong(x, x.place()); }

}  // namespace

Array append(const Array& x, const Array& values, OptionalAxis axis) {
  return concatenate({as_array(x), ops::as_strong(values, x.place())}, axis);
}

Array column_stack(const std::vector<Array>& arrays) {
  return concatenate(map_list(arrays, [](const Array& x) { return x.ndim() < 2 ? reshape(as_array(x), {-1, 1}) : x; }),
                     1);
}

Array dstack(const std::vector<Array>& arrays) {
  const auto with_depth = [](const Array& x) {
    return x.ndim() < 3 ? expand_dims(ops::with_ndim(as_array(x), 2), 2) : x;
  };
  return concatenate(map_list(arrays, with_depth), 2);
}

Array erase(const Array& x, const Array& places, OptionalAxis axis) {
  const Array rows = axis_in_front(as_array(x), axis);
  Array is_kept = ones({rows.shape()[0]}, bool_, rows.place());
  is_kept.set({checked_places("delete", places, is_kept.size())}, false);
  return axis_put_back(rows[is_kept], axis);
}

Array insert(const Array& x, const Array& places, const Array& values, OptionalAxis axis) {
  const Array rows = axis_in_front(as_array(x), axis);
  const std::int64_t length = rows.shape()[0];
  Array before = checked_places("insert", places, length);
  if (before.dtype() == bool_) before = flatnonzero(before);
  if (before.ndim() > 1) {
    throw ArgumentError(concat("insert: the places have at most one axis, not the shape ", shape_text(before.shape())));
  }
  if (any(before < -length || before > length).item<bool>()) {
    throw IndexError(concat("insert: a place is out of range for an axis of length ", length));
  }
  Array added = ops::with_ndim(ops::as_item_of("insert", values, rows.dtype()), rows.ndim());
  // Beside a plain integer, NumPy takes the values' first axis as the one that grows.
  if (before.ndim() == 1) added = moveaxis(added, axis.value_or(0), 0);
  if (before.size() == 1) {
    const auto place = before.item<std::int64_t>();
    added = broadcast_to(added, with_rows(rows.shape(), added.shape()[0]));
    return axis_put_back(concatenate({rows[Slice{0, place}], added, rows[Slice{place}]}), axis);
  }
  const Array all = concatenate({broadcast_to(added, with_rows(rows.shape(), before.size())), rows});
  const Array keys =
      concatenate({where(before < 0, before + length, before), arange(0, length, 1, int64, rows.place())});
  return axis_put_back(take(all, argsort(keys), 0), axis);
}

Array resize(const Array& x, const Shape& shape) {
  Array cleared = zeros(shape, x.dtype(), x.place());
  if (x.size() == 0 || cleared.size() == 0) return cleared;
  return reshape(take(ravel(x), arange(0, cleared.size(), 1, int64, x.place()), 0, "wrap"), shape);
}

ArrayRef trim_zeros(const ArrayRef& x, std::string_view ends, const Axes& axes) {
  if (ends != "fb" && ends != "bf" && ends != "f" && ends != "b") {
    throw ArgumentError(concat("trim_zeros: trim is 'f', 'b' or 'fb', not '", ends, "'"));
  }
  std::vector<Subscript> slices(x.ndim(), Slice{});
  for (const std::size_t axis : axes.resolve("trim_zeros", x.ndim())) {
    Shape others = make_list(x.ndim(), [](unsigned k) { return std::int64_t{k}; });
    std::erase(others, static_cast<std::int64_t>(axis));
    const Array used = flatnonzero(any(x.value(), others));
    Slice kept = {0, 0};
    if (used.size() != 0) {
      kept = {};
      if (ends != "b") kept.start = used[0].item<std::int64_t>();
      if (ends != "f") kept.stop = used[-1].item<std::int64_t>() + 1;
    }
    slices[axis] = kept;
  }
  return x.at(slices);
}

Array diagflat(const Array& x, std::int64_t k) { return diag(ravel(as_array(x)), k); }

Array select_first(const std::vector<Array>& conditions, const std::vector<Array>& choices, const Array& otherwise) {
  if (conditions.size() != choices.size() || conditions.empty()) {
    throw ArgumentError(concat("select: each of one or more conditions needs a choice, not ", conditions.size(),
                               " and ", choices.size()));
  }
  // A Python number takes the type of all the choices, and not only of its neighbour.
  Array result = ops::converted("select", otherwise, ops::promoted("select", joined(choices, {otherwise})));
  for (std::size_t k = conditions.size(); k-- > 0;) {
    if (conditions[k].dtype() != bool_) throw TypeError("select: the conditions must be arrays of bools");
    result = where(conditions[k], choices[k], result);
  }
  return result;
}

Array choose(const Array& indices, const std::vector<Array>& choices, std::string_view mode) {
  if (choices.empty()) throw ArgumentError("choose: needs at least one choice");
  if (ops::is_inexact(indices.dtype()) || indices.dtype() == uint64) {
    throw TypeError(concat("choose: the indices must fit int64, unlike ", indices.dtype().name()));
  }
  const std::int64_t count = std::ssize(choices);
  Array index = astype(indices, int64);
  if (mode == "wrap") {
    index = index % count;
  } else if (mode == "clip") {
    index = clip(index, 0, count - 1);
  } else if (mode != "raise") {
    throw ArgumentError(concat("choose: the mode is 'raise', 'wrap' or 'clip', not '", mode, "'"));
  } else if (any(index < 0 || index >= count).item<bool>()) {
    throw ArgumentError(concat("choose: an index is out of range for ", count, " choices"));
  }
  return select_first(make_list(count, [&](std::int64_t k) { return index == k; }), choices, choices[0]);
}

Array compress(const Array& condition, const Array& x, OptionalAxis axis) {
  if (condition.ndim() != 1)
    throw ArgumentError(concat("compress: the condition has one axis, not ", condition.ndim()));
  return take(as_array(x), flatnonzero(condition), axis);
}

ArrayRef rot90(const ArrayRef& x, std::int64_t k, const Shape& axes) {
  if (axes.size() != 2) throw ArgumentError(concat("rot90: takes two axes, not ", axes.size()));
  Axes(axes).resolve("rot90", x.ndim());
  const std::int64_t turns = ops::cycled(k, 4);
  if (turns % 2 == 0) return flip(x, turns == 2 ? axes : Shape());
  return swapaxes(flip(x, axes[turns == 1 ? 1 : 0]), axes[0], axes[1]);
}

ArrayRef rollaxis(const ArrayRef& x, std::int64_t axis, std::int64_t start) {
  const std::size_t from = resolve_axis("rollaxis", axis, x.ndim());
  const std::size_t before = std::cmp_equal(start, x.ndim()) ? x.ndim() : resolve_axis("rollaxis", start, x.ndim());
  return moveaxis(x, from, from < before ? before - 1 : before);
}

}  // namespace treadle
