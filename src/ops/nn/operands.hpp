#pragma once

#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/nn.hpp"

namespace treadle::nn {

/// The type of a layer's result: that to which its operands promote, but the default float for integers, and
/// float16 for the 8-bit floats, which only store.
inline ItemType layer_type(std::string_view caller, const std::vector<Array>& operands) {
  const ItemType type = ops::promoted(caller, operands);
  if (type.is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", type.name()));
  if (is_float8(type.part)) return float16;
  return ops::is_inexact(type) ? type : common_place(caller, operands).default_float();
}

/// `axes` names them.
inline void require_axes(std::string_view caller, std::string_view name, const Array& x, std::size_t count,
                         std::string_view axes) {
  if (x.ndim() != count)
    throw ArgumentError(
        concat(caller, ": ", name, " must have the axes ", axes, ", not the shape ", shape_text(x.shape())));
}

/// For Stage::passes. A kernel does about 64 terms of a product in the time that it moves an item.
inline double passes_for_terms(std::int64_t terms_per_item) { return 1 + static_cast<double>(terms_per_item) / 64; }

}  // namespace treadle::nn
