// NumPy's assignments: they cast and broadcast the values, and leave the writing to ArrayRef.
#include "array/record/reference.hpp"
#include "array/record/selection.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/primitives/operands.hpp"
#include "ops/shaping/selection.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace {

/// As in NumPy, values may have more axes than their destination if those are of size 1.
Array broadcast_into(const Array& values, const Shape& shape) {
  if (values.shape() == shape && !values.is_weak()) return values;
  Shape sides = values.shape();
  while (sides.size() > shape.size() && sides[0] == 1) sides.erase(sides.begin());
  const auto fits = [](std::int64_t side, std::int64_t wanted) { return side == 1 || side == wanted; };
  if (sides.size() > shape.size() || !std::equal(sides.rbegin(), sides.rend(), shape.rbegin(), fits)) {
    throw ArgumentError(concat("assignment: could not broadcast values of shape ", shape_text(values.shape()),
                               " into shape ", shape_text(shape)));
  }
  return broadcast_to(with_shape(values, sides), shape);
}

Array assigned_as(const Array& values, ItemType type) {
  if (values.is_weak() && values.dtype().is_complex && !type.is_complex && type != bool_)
    throw TypeError(concat("assignment: an array of ", type.name(), " cannot hold a complex number"));
  return ops::as_item_of("assignment", values, type);
}

bool is_one_value(const Array& values) {
  return values.ndim() == 0 || (!values.is_counted() && values.shape() == Shape{1});
}

/// A value for each position. It reads no count that it can share.
Array values_for(const Array& positions, const Array& values, ItemType type) {
  const Array typed = assigned_as(values, type);
  if (positions.is_counted() && typed.ndim() == 0) return full_like(positions, typed, type);
  return ops::share_count(positions, typed) ? typed : broadcast_into(typed, positions.shape());
}

void scatter_to(const ArrayRef& x, const ops::Selection& selection, const Array& values) {
  x.scatter(selection.positions, values_for(selection.positions, values, x.dtype()),
            selection.may_repeat && !is_one_value(values));
}

/// Changes a value by what `write` does to a reference. If that throws, the value is as it was.
void write_to_value(Array& x, const std::function<void(const ArrayRef&)>& write) {
  const ArrayRef reference(detach(x));
  write(reference);
  x = reference;
}

}  // namespace

void ArrayRef::set_all(const Array& values) const {
  require_writable("assignment");
  const Array typed = assigned_as(values, dtype());
  assign(is_one_value(typed) ? typed : broadcast_into(typed, view().layout.shape));
}

void ArrayRef::set(const std::vector<Subscript>& subscripts, const Array& values) const {
  require_writable("assignment");
  if (ops::is_basic(subscripts)) return at_basic(subscripts).set_all(values);
  if (ops::is_full_mask(value(), subscripts)) {
    const Array& mask = subscripts[0].array;
    if (is_one_value(values)) return assign(where(mask, with_shape(assigned_as(values, dtype()), {}), value()));
    if (const auto all = lazy::before_selection(values, mask))
      return assign(where(mask, assigned_as(*all, dtype()), value()));
  }
  const ops::Selection selection = ops::select_positions(value(), subscripts, ops::Bounds::Require);
  scatter_to(*this, selection, values);
}

void put(const ArrayRef& x, const Array& indices, const Array& values, std::string_view mode) {
  const Array positions =
      ops::indices_within(ravel(indices), x.size(), ops::bounds_named("put", mode, ops::Bounds::Require));
  if (values.size() == 0) return;
  const bool cycles = values.size() != 1 && values.size() != indices.size();
  const Array items = cycles ? take(values, arange(0, indices.size(), 1, int64, values.place()), {}, "wrap") : values;
  scatter_to(x, {positions, true}, items.ndim() == 0 ? items : ravel(items));
}

void put_along_axis(const ArrayRef& x, const Array& indices, const Array& values, OptionalAxis axis) {
  const Array positions = ops::positions_along("put_along_axis", x, indices, axis, ops::Bounds::Require);
  scatter_to(x, {positions, true}, values);
}

void combine_at(const ArrayRef& x, const std::vector<Subscript>& subscripts, const Array& values, std::string_view op) {
  if (x.dtype().is_complex) throw TypeError("combine_at: takes real items; give it real(x) and imag(x) in turn");
  const Monoid monoid = primitives::monoid_named("combine_at", op, x);
  const Array positions = ops::select_positions(x, subscripts, ops::Bounds::Require).positions;
  x.scatter(positions, values_for(positions, values, x.dtype()), monoid);
}

void Array::set(const std::vector<Subscript>& subscripts, const Array& values) & {
  write_to_value(*this, [&](const ArrayRef& target) { target.set(subscripts, values); });
}

void put(Array& x, const Array& indices, const Array& values, std::string_view mode) {
  write_to_value(x, [&](const ArrayRef& target) { put(target, indices, values, mode); });
}

void put_along_axis(Array& x, const Array& indices, const Array& values, OptionalAxis axis) {
  write_to_value(x, [&](const ArrayRef& target) { put_along_axis(target, indices, values, axis); });
}

}  // namespace treadle
