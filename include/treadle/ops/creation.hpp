// New arrays. All but asarray() are lazy and take no memory until they must. With no type they have the place's
// default float.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// Nothing leaves the type to the function.
using OptionalType = std::optional<ItemType>;

/// A copy of the items, which are in row-major order. With no shape it has one axis.
template <class T>
Array asarray(const std::vector<T>& items, const std::optional<Shape>& shape = {}, const Place& place = {}) {
  const Shape sides = shape.value_or(Shape{static_cast<std::int64_t>(items.size())});
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> flags(items.begin(), items.end());
    return Array::from_host(std::as_bytes(std::span(flags)), bool_, sides, place);
  } else {
    return Array::from_host(std::as_bytes(std::span(items)), item_type_of<T>, sides, place);
  }
}
template <class T>
Array asarray(const std::vector<T>& items, std::initializer_list<std::int64_t> shape, const Place& place = {}) {
  return asarray(items, std::optional(Shape(shape)), place);
}
template <class T>
Array asarray(const std::vector<T>& items, const Device& device) {
  return asarray(items, std::nullopt, device);
}
template <class T>
Array asarray(std::initializer_list<T> items) {
  return asarray(std::vector<T>(items));
}
template <class T>
Array asarray(std::initializer_list<T> items, const Shape& shape, const Place& place = {}) {
  return asarray(std::vector<T>(items), shape, place);
}
template <class T>
Array asarray(std::initializer_list<T> items, const Device& device) {
  return asarray(std::vector<T>(items), device);
}

/// `value` broadcasts to the shape, and gives the type if there is none.
Array full(const Shape& shape, const Array& value, OptionalType type = {}, const Place& place = {});
Array zeros(const Shape& shape, OptionalType type = {}, const Place& place = {});
Array ones(const Shape& shape, OptionalType type = {}, const Place& place = {});
/// Zeros, since those cost no more.
inline Array empty(const Shape& shape, OptionalType type = {}, const Place& place = {}) {
  return zeros(shape, type, place);
}

/// With the shape, count and place of `x`, and its type if there is none.
Array full_like(const Array& x, const Array& value, OptionalType type = {});
inline Array zeros_like(const Array& x, OptionalType type = {}) { return full_like(x, false, type); }
inline Array ones_like(const Array& x, OptionalType type = {}) { return full_like(x, true, type); }
inline Array empty_like(const Array& x, OptionalType type = {}) { return zeros_like(x, type); }

/// Ones on diagonal `k`, which is above the main one if positive.
Array eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t k = 0, OptionalType type = {},
          const Place& place = {});
inline Array identity(std::int64_t n, OptionalType type = {}, const Place& place = {}) {
  return eye(n, n, 0, type, place);
}
/// Ones on and below diagonal `k`.
Array tri(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t k = 0, OptionalType type = {},
          const Place& place = {});

/// start, start + step, ... short of stop. With no type, integers give int64.
Array arange(Scalar start, Scalar stop, Scalar step = 1, OptionalType type = {}, const Place& place = {});
inline Array arange(Scalar stop) { return arange(0, stop); }

/// `count` evenly spaced numbers along a new first axis. The ends broadcast.
Array linspace(const Array& start, const Array& stop, std::int64_t count = 50, bool endpoint = true,
               OptionalType type = {}, const Place& place = {});

/// Each array's items along an axis of its own. "xy" swaps the first two axes and "ij" does not.
std::vector<Array> meshgrid(const std::vector<Array>& arrays, std::string_view indexing = "xy", bool sparse = false);

}  // namespace treadle
