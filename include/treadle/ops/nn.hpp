// The layers of neural networks, for inference. Operands are promoted to one float type, which the result has, and
// 16-bit floats are summed in f32. Complex ones throw TypeError, and shapes that do not suit ArgumentError.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::nn {

Array softmax(const Array& x, std::int64_t axis = -1);

/// (x - mean) / sqrt(variance + eps) * weight + bias along the last axis, whose length `weight` and `bias` have.
Array layer_norm(const Array& x, const std::optional<Array>& weight = {}, const std::optional<Array>& bias = {},
                 double eps = 1e-5);
/// x / sqrt(mean(x^2) + eps) * weight, likewise.
Array rms_norm(const Array& x, const std::optional<Array>& weight = {}, double eps = 1e-5);

/// The matrix product as accelerators take it: of factors that may be integers too, with a result that stays in the
/// type of its sums. That is float32 for 8- and 16-bit floats, and int32 or uint32 for such integers. With `tf32`, a
/// device may cut factors of float32 to 11 significant bits, and so use its tensor cores.
Array matmul(const Array& a, const Array& b, bool tf32 = false);

/// softmax(scale q k^T) v on (batch, heads, length, width), with no matrix of scores in memory. `scale` defaults to
/// 1 / sqrt(width). If `k` and `v` have fewer heads than `q`, each serves as many consecutive ones.
///
/// `key_lengths` is an integer, or one for each batch: only so many keys and values are read, as from a cache that is
/// partly filled. If `causal`, the last query is at the position of the last of those, and each sees the keys up to its
/// own. A query that sees none gives zeros. A length that is out of range throws if the host knows it, and else makes
/// its batch NaN.
Array attention(const Array& q, const Array& k, const Array& v, bool causal = false, std::optional<double> scale = {},
                const std::optional<Array>& key_lengths = {});

// Images are (batch, height, width, channels). Each Shape has one number for both axes, or one for each.

/// The cross-correlation with `weights` of (height, width, channels / groups, output channels).
Array conv2d(const Array& x, const Array& weights, const Shape& stride = {1}, const Shape& padding = {0},
             const Shape& dilation = {1}, std::int64_t groups = 1);
/// The stride defaults to the window, and the padding is less than the window.
Array max_pool2d(const Array& x, const Shape& window, const std::optional<Shape>& stride = {},
                 const Shape& padding = {0});
Array avg_pool2d(const Array& x, const Shape& window, const std::optional<Shape>& stride = {},
                 const Shape& padding = {0}, bool count_include_pad = true);

/// A matrix whose items are code * scale + offset. Each column is cut into groups of consecutive rows, and the last
/// group is padded to the full size.
struct Quantized {
  Array codes;            ///< uint32 of (padded rows * bits / 32, columns). A word's first row is in its lowest bits.
  Array scales;           ///< Floats of (groups, columns).
  Array offsets;          ///< Likewise.
  std::int64_t bits = 0;  ///< 4 or 8.
  std::int64_t group_size = 0;  ///< A multiple of 8.
  std::int64_t rows = 0;        ///< Without the padding.
};

/// Rounds each item to the nearest of 2^bits levels, which run evenly from its group's least item to its greatest.
Quantized quantize(const Array& w, std::int64_t bits, std::int64_t group_size);
Array dequantize(const Quantized& w);
/// matmul(x, dequantize(w)), with no such matrix in memory.
Array quantized_matmul(const Array& x, const Quantized& w);

}  // namespace treadle::nn
