#pragma once

#include "treadle/array/layout.hpp"
#include "treadle/primitives/monoid.hpp"

namespace treadle {

namespace lazy {
class Base;
struct BaseView;
}  // namespace lazy

/// An array that can be changed through any of its views, as NumPy's can. Python's arrays are these.
///
/// It is a shared base and a layout. The base holds an Array, which is its present value; a write records a new value
/// and makes that the base's. So writes are lazy, and the right side of an assignment is read as it was before it,
/// however the two overlap. Copies of an ArrayRef refer to the same items, and any thread may use one.
///
///     ArrayRef grid(zeros({4, 4}));
///     ArrayRef inner = grid.at({Slice{1, 3}, Slice{1, 3}});
///     inner += 1;                 // Changes grid.
///     Array snapshot = grid;      // Later writes do not change this.
class ArrayRef {
 public:
  /// A new base that starts as `value`, which no write changes. If `value` is borrowed memory, writes go to that
  /// memory.
  explicit ArrayRef(Array value);

  /// The items as they are now.
  Array value() const;
  operator Array() const { return value(); }

  /// These three never wait for a device.
  ItemType dtype() const;
  std::size_t ndim() const;
  Place place() const;
  /// These wait if the length came from a mask.
  Shape shape() const;
  std::int64_t size() const;
  /// Where its items lie in its base, in units of unit_bytes().
  ArrayLayout layout() const;
  unsigned unit_bytes() const;
  /// Where its first item starts in its base.
  std::int64_t byte_offset() const;

  /// Whether its items are adjacent, in row-major order.
  bool is_contiguous() const;
  /// Whether no axis has a smaller stride than a later one, as a transpose would. Broadcast axes do not count.
  bool has_axes_in_order() const;

  bool is_writable() const;
  /// Throws ArgumentError, starting with `caller`, if it is not.
  void require_writable(std::string_view caller) const;
  /// Whether it is other than the whole of its base as that was made.
  bool is_view() const { return view_ != nullptr; }
  bool shares_base_with(const ArrayRef& other) const { return base_ == other.base_; }
  /// Whether both are the same items in the same order and shape.
  bool is_same_as(const ArrayRef& other) const;

  // Views of the same base. treadle/ops/views.hpp has NumPy's functions for them.

  /// `layout` is in the terms of layout(). Throws ArgumentError if it leaves the base.
  ArrayRef with_layout(ArrayLayout layout) const;
  ArrayRef read_only() const;
  /// One part of each complex item: 0 for the real, and 1 for the imaginary.
  ArrayRef part(unsigned which) const;
  /// The same bytes as another type. If the size differs, the last axis must be contiguous, and its length changes.
  ArrayRef viewed_as(ItemType type) const;

  // NumPy's indexing; treadle/ops/indexing.hpp has Subscript. Integers and slices give a view, and arrays a new base.
  ArrayRef operator[](const Subscript& subscript) const;
  ArrayRef at(const std::vector<Subscript>& subscripts) const;
  /// x[subscripts] = values. If it throws, nothing is written.
  void set(const std::vector<Subscript>& subscripts, const Array& values) const;

  // The same at less cost, for the commonest subscripts.

  /// at() for subscripts that hold no array.
  ArrayRef at_basic(std::span<const Subscript> subscripts) const;
  /// The item that an integer for each axis selects, as it is now.
  Array item_at(std::span<const std::int64_t> coordinates) const;
  /// x[...] = values.
  void set_all(const Array& values) const;

  /// Replaces every item. `values` has its type, and its shape, its count or one item.
  void assign(const Array& values) const;
  /// Replaces the items at some of its row-major positions, which are a UIndex and in range. `values` has its type and
  /// their shape or count. With `may_repeat`, the last value for a position wins.
  void scatter(const Array& positions, const Array& values, bool may_repeat) const;
  /// The same, but each item is combined with all the values for its position. The items are real.
  void scatter(const Array& positions, const Array& values, const Monoid& op) const;

  /// Computes the whole base, and gives the device that then holds it.
  Device materialize() const;
  /// The items in memory that another library may read and write from now on, as for Array::borrow().
  Tensor share() const;

  // For the array layer's own use.
  const std::shared_ptr<lazy::Base>& base() const { return base_; }
  /// Its view, of another base of the same type and shape.
  ArrayRef with_base(std::shared_ptr<lazy::Base> base) const { return {std::move(base), view_}; }
  /// It lasts as long as this reference does. It waits if the length came from a mask.
  const lazy::BaseView& view() const;
  /// Whether its items are whole items of the base, of the same type.
  bool has_items_of_base() const;

 private:
  ArrayRef(std::shared_ptr<lazy::Base> base, std::shared_ptr<const lazy::BaseView> view)
      : base_(std::move(base)), view_(std::move(view)) {}

  ArrayRef with(lazy::BaseView view) const;

  std::shared_ptr<lazy::Base> base_;
  std::shared_ptr<const lazy::BaseView> view_;
};

inline std::vector<Array> values_of(const std::vector<ArrayRef>& references) {
  return {references.begin(), references.end()};
}

}  // namespace treadle
