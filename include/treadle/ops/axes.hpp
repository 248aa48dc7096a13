#pragma once

#include <concepts>

#include "treadle/array/array.hpp"

namespace treadle {

/// Some axes of an array, or all. A negative one counts from the last. `{}` is all; an empty Shape is none.
class Axes {
 public:
  Axes() = default;
  Axes(std::nullopt_t /*all*/) {}
  Axes(std::integral auto axis) : listed_(Shape{static_cast<std::int64_t>(axis)}) {}
  Axes(std::initializer_list<std::int64_t> axes) : listed_(axes) {}
  Axes(Shape axes) : listed_(std::move(axes)) {}
  template <class T>
  Axes(const std::optional<T>& axes) : Axes(axes ? Axes(*axes) : Axes()) {}

  /// Whether none were named. A list is never all, even of every axis.
  bool is_all() const { return !listed_; }
  /// How many are listed.
  std::size_t size() const { return listed_ ? listed_->size() : 0; }
  /// In the order given. Throws AxisError for one out of range and ArgumentError for one repeated, naming `caller`.
  std::vector<std::size_t> resolve(std::string_view caller, std::size_t ndim) const;
  /// The same, where an axis may come twice.
  std::vector<std::size_t> resolve_with_repeats(std::string_view caller, std::size_t ndim) const;

 private:
  std::optional<Shape> listed_;
};

/// One axis, or nothing for the array's items in row-major order.
using OptionalAxis = std::optional<std::int64_t>;

/// The axis counted from the first. Throws AxisError, starting with `caller`.
std::size_t resolve_axis(std::string_view caller, std::int64_t axis, std::size_t ndim);

}  // namespace treadle
