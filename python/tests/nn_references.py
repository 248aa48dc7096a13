"""The layers in NumPy's float64, as their definitions have them."""

import numpy as np


def softmax(x, axis=-1):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def layer_norm(x, weight=1, bias=0, eps=1e-5):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps) * weight + bias


def attention(q, k, v, causal=False, scale=None, key_lengths=None):
    scale = q.shape[3] ** -0.5 if scale is None else scale
    lengths = np.broadcast_to(k.shape[2] if key_lengths is None else key_lengths, len(q))
    result = np.zeros(q.shape[:3] + v.shape[3:])
    for batch, head, row in np.ndindex(q.shape[:3]):
        seen = lengths[batch] - (q.shape[2] - 1 - row if causal else 0)
        own = batch, head // (q.shape[1] // k.shape[1]), slice(seen)
        if seen > 0:
            result[batch, head, row] = softmax(k[own] @ q[batch, head, row] * scale) @ v[own]
    return result


def windows(x, window, stride, padding, dilation=1, fill=0):
    """The axes are batch, row, column, channel, and the window's row and column."""
    window, stride, padding, dilation = (np.broadcast_to(given, 2) for given in (window, stride, padding, dilation))
    padded = np.pad(x, [(0, 0), (padding[0],) * 2, (padding[1],) * 2, (0, 0)], constant_values=fill)
    every = np.lib.stride_tricks.sliding_window_view(padded, (window - 1) * dilation + 1, (1, 2))
    return every[:, :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]


def conv2d(x, weights, stride=1, padding=0, dilation=1, groups=1):
    taps = np.split(windows(x, weights.shape[:2], stride, padding, dilation), groups, 3)
    parts = zip(taps, np.split(weights, groups, 3), strict=True)
    return np.concatenate([np.tensordot(own, part, ([4, 5, 3], [0, 1, 2])) for own, part in parts], -1)


def dequantize(w):
    """From the documented format alone."""
    words = np.asarray(w.codes)
    codes = words[:, None] >> np.arange(0, 32, w.bits)[:, None] & (2**w.bits - 1)
    scales, offsets = (np.repeat(widened(part), w.group_size, 0) for part in (w.scales, w.offsets))
    return (codes.reshape(scales.shape) * scales + offsets)[: w.rows]


def widened(x):
    """Of one of Treadle's arrays. NumPy has no bfloat16."""
    return np.asarray(x.astype("float32") if x.dtype.itemsize == 2 else x).astype(np.float64)
