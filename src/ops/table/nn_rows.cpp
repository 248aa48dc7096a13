// The rows of the layers of neural networks.
#include "ops/table/row.hpp"
#include "treadle/ops/nn.hpp"

namespace treadle::table {
namespace {

const Rows nn_rows = {
    {"nn.softmax", nn::softmax, "x, axis=-1", "exp(x) over its sum along an axis, without overflow on the way."},
    {"nn.layer_norm", nn::layer_norm, "x, weight=None, bias=None, eps=1e-5",
     "(x - mean) / sqrt(variance + eps) * weight + bias, along the last axis."},
    {"nn.rms_norm", nn::rms_norm, "x, weight=None, eps=1e-5",
     "x / sqrt(mean(x ** 2) + eps) * weight, along the last axis."},
    {"nn.matmul", nn::matmul, "a, b, *, tf32=False",
     "a @ b, in the dtype of its sums: float32 for 8- and 16-bit floats, and int32 or uint32 for such integers.\n\n"
     "With `tf32`, a device may cut factors of float32 to 11 significant bits, and so use its tensor cores."},
    {"nn.attention", nn::attention, "q, k, v, causal=False, scale=None, *, key_lengths=None",
     "softmax(scale * q @ k.mT) @ v on (batch, heads, length, width), with no matrix of scores in memory.\n\n"
     "`scale` defaults to 1 / sqrt(width). If k and v have fewer heads than q, each serves as many consecutive ones. "
     "`key_lengths`, an integer or one for each batch, says how many of the keys are in use. If `causal`, the last "
     "query is at the position of the last key in use, and each sees the keys up to its own."},
    {"nn.conv2d", nn::conv2d, "x, weights, stride=1, padding=0, dilation=1, groups=1",
     "Correlates x of (batch, height, width, channels) with weights of (height, width, channels / groups, outputs)."},
    {"nn.max_pool2d", nn::max_pool2d, "x, window, stride=None, padding=0",
     "The greatest item in each window of (batch, height, width, channels). `stride` defaults to the window."},
    {"nn.avg_pool2d", nn::avg_pool2d, "x, window, stride=None, padding=0, count_include_pad=True",
     "The mean of each such window. Its padding counts as zeros, or else not at all."},
    {"nn.quantize",
     [](const Array& w, std::int64_t bits, std::int64_t group_size) {
       const nn::Quantized packed = nn::quantize(w, bits, group_size);
       return std::tuple{packed.codes, packed.scales, packed.offsets, packed.rows};
     },
     "w, bits, group_size -> codes, scales, offsets, rows"},
    {"nn.dequantize",
     [](const Array& codes, const Array& scales, const Array& offsets, std::int64_t bits, std::int64_t group_size,
        std::int64_t rows) { return nn::dequantize({codes, scales, offsets, bits, group_size, rows}); },
     "codes, scales, offsets, bits, group_size, rows"},
    {"nn.quantized_matmul",
     [](const Array& x, const Array& codes, const Array& scales, const Array& offsets, std::int64_t bits,
        std::int64_t group_size,
        std::int64_t rows) { return nn::quantized_matmul(x, {codes, scales, offsets, bits, group_size, rows}); },
     "x, codes, scales, offsets, bits, group_size, rows"},
};

}  // namespace
}  // namespace treadle::table
