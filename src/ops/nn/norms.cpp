// Each of these is array code that the scheduler fuses into one kernel, which reads a row once.
#include <cmath>

#include "ops/nn/operands.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/special.hpp"

namespace treadle::nn {
namespace {

/// 1 / sqrt(mean(x^2) + eps) of each row, whose items come from an array of `type`.
Array inverse_size(const Array& x, ItemType type, double eps) {
  const Array squares = mean(x * x, -1, true);
  Array plain = 1 / sqrt(squares + eps);
  if (type == float16) return plain;
  // If the squares overflow, those of smaller copies serve. Items too small to count beside such a sum are dropped,
  // since some processors are slow to underflow.
  const auto [least, shrink] = x.dtype() == float64 ? std::pair(0x1p400, 0x1p-600) : std::pair(0x1p30, 0x1p-80);
  const Array small = where(abs(x) > least, x, 0) * shrink;
  return where(isinf(squares), shrink / sqrt(mean(small * small, -1, true)), plain);
}

Array normalized(std::string_view caller, const Array& x, bool is_centred, const std::optional<Array>& weight,
                 const std::optional<Array>& bias, double eps) {
  if (x.ndim() == 0) throw ArgumentError(concat(caller, ": takes an array with at least one axis"));
  if (std::isnan(eps) || eps < 0)
    throw ArgumentError(concat(caller, ": eps must be 0 or more, not ", Scalar(eps).text()));
  std::vector<Array> operands = {x};
  for (const std::optional<Array>& given : {weight, bias}) {
    if (!given) continue;
    if (given->shape() != Shape{x.shape().back()}) {
      throw ArgumentError(concat(caller, ": a weight or a bias for the shape ", shape_text(x.shape()),
                                 " must have the shape ", shape_text({x.shape().back()}), ", not ",
                                 shape_text(given->shape())));
    }
    operands.push_back(*given);
  }
  const ItemType type = layer_type(caller, operands);
  if (x.size() == 0) return astype(x, type);
  const ItemType working = ops::working_type(type);
  Array items = astype(x, working);
  if (is_centred) items = items - mean(items, -1, true);
  items = items * inverse_size(items, x.dtype(), eps);
  if (weight) items = items * astype(*weight, working);
  return astype(bias ? items + astype(*bias, working) : items, type);
}

}  // namespace

Array softmax(const Array& x, std::int64_t axis) {
  resolve_axis("softmax", axis, x.ndim());
  if (x.size() == 0) return astype(x, layer_type("softmax", {x}));
  return special::softmax(is_float8(x.dtype().part) ? astype(x, float16) : x, axis);
}

Array layer_norm(const Array& x, const std::optional<Array>& weight, const std::optional<Array>& bias, double eps) {
  return normalized("layer_norm", x, true, weight, bias, eps);
}

Array rms_norm(const Array& x, const std::optional<Array>& weight, double eps) {
  return normalized("rms_norm", x, false, weight, {}, eps);
}

}  // namespace treadle::nn
