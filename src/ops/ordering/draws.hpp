// What all distributions do with their parameters.
#pragma once

#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"

namespace treadle::random {

inline Shape drawn_shape(std::string_view caller, const Array& a, const Array& b, const std::optional<Shape>& shape) {
  Shape own = broadcast_together(caller, a.shape(), b.shape());
  if (shape && broadcast_together(caller, own, *shape) != *shape) {
    throw ArgumentError(
        concat(caller, ": parameters of the shape ", shape_text(own), " do not fit the size ", shape_text(*shape)));
  }
  return shape.value_or(std::move(own));
}

inline Array real_parameter(std::string_view caller, const Array& parameter, ItemType type) {
  if (parameter.dtype().is_complex) throw TypeError(concat(caller, ": takes real parameters"));
  return ops::converted(caller, parameter, type);
}

}  // namespace treadle::random
