"""td.nn against NumPy's float64, at sizes that reach each form of each kernel and end within its tiles."""

import re

import nn_references as references
import numpy as np
import pytest
from counting import spending
from nn_references import widened

import treadle as td

EPSILONS = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "float64": 2.0**-52}


def normals(device, dtype, *shapes):
    rng = np.random.default_rng(1)
    return [td.asarray(rng.standard_normal(shape), device=device).astype(dtype) for shape in shapes]


def assert_close(result, expected, dtype):
    """A 16-bit result is rounded once or twice, and a wider one carries the rounding of its sums."""
    assert result.dtype == td.zeros((), dtype=dtype).dtype
    assert result.shape == expected.shape
    epsilons = 1 if result.dtype.itemsize == 2 else 32
    np.testing.assert_allclose(widened(result), expected, 0, epsilons * EPSILONS[dtype] * np.nanmax(abs(expected)))


def cases(*rows, first=1):
    """Rows after the first few are slow to compile."""
    marked = [pytest.param(row, marks=pytest.mark.slow_on_lavapipe if k >= first else ()) for k, row in enumerate(rows)]
    return pytest.mark.parametrize("case", marked, ids=lambda row: re.sub(r"\W+", "_", str(row)).strip("_"))


@cases("float32", "bfloat16")
def test_softmax_and_the_norms_are_one_kernel_each(device, case):
    dtype = case
    x, weight, bias = normals(device, dtype, (3, 5, 77), 77, 77)
    x = x * 3 + 100
    td.eval(x, weight, bias)
    a, w, b = map(widened, (x, weight, bias))
    for layer, expected in [
        (lambda: td.nn.softmax(x), references.softmax(a)),
        (lambda: td.nn.layer_norm(x, weight, bias, 0.5), references.layer_norm(a, w, b, 0.5)),
        (lambda: td.nn.rms_norm(x, weight), a / np.sqrt((a * a).mean(-1, keepdims=True) + 1e-5) * w),
    ]:
        with spending() as spent:
            result = layer()
            td.eval(result)
        assert spent["launches"] == 1
        assert_close(result, expected, dtype)


@pytest.mark.parametrize(("dtype", "size"), [("float32", 1e30), ("float64", 1e300)])
def test_the_squares_in_a_norm_may_overflow(dtype, size):
    x = np.array([[3, 0, -4], [1, 1e-20, -1]])
    huge = td.asarray(x * size, dtype=dtype, device="interpreter")
    assert_close(td.nn.layer_norm(huge), references.layer_norm(x, eps=0), dtype)


@cases(
    # dtype, batch, heads, heads of the keys, queries, keys, width, width of the values, options
    ("float32", 2, 4, 2, 67, 133, 20, 12, {"causal": True}),
    ("float32", 1, 1, 1, 9, 4, 7, 3, {"causal": True, "scale": -2.0}),
    ("float32", 1, 2, 1, 1, 701, 72, 72, {}),
    ("float64", 3, 1, 1, 2, 70, 5, 9, {"causal": True, "key_lengths": [70, 0, 33]}),
    ("float16", 2, 2, 1, 37, 131, 24, 40, {"causal": True, "key_lengths": [131, 30]}),
    ("float16", 1, 4, 1, 131, 40, 24, 40, {"causal": True, "key_lengths": [39]}),
    ("bfloat16", 1, 1, 1, 17, 530, 8, 8, {}),
    ("float16", 2, 2, 1, 1, 4100, 8, 8, {"causal": True, "key_lengths": [4100, 300]}),
    first=3,
)
def test_attention(device, case):
    dtype, batch, heads, key_heads, queries, keys, width, value_width, options = case
    shapes = (batch, queries, heads, width), (batch, key_heads, keys, width), (batch, key_heads, keys, value_width)
    q, k, v = normals(device, dtype, *shapes)
    q = q.transpose(0, 2, 1, 3)
    for row, length in enumerate(options.get("key_lengths", [])):
        k[row, :, length:] = v[row, :, length:] = np.nan
    expected = references.attention(*map(widened, (q, k, v)), **options)
    assert_close(td.nn.attention(q, k, v, **options), expected, dtype)


def test_attention_takes_huge_scores_and_passes_nan_to_its_own_row(device):
    q, k, v = normals(device, "float32", (1, 1, 9, 7), (1, 1, 4, 7), (1, 1, 4, 3))
    q[0, 0, 6, 1] = np.nan
    expected = references.attention(*map(widened, (q, k, v)), True, 1e6)
    assert np.isnan(expected).sum() == 3
    assert_close(td.nn.attention(q, k, v, True, 1e6), expected, "float32")


def test_attention_keeps_no_scores_and_conv2d_no_patches():
    x, images, weights = normals("cpu", "float32", (1, 1, 2000, 8), (1, 100, 100, 8), (7, 7, 8, 8))
    td.eval(x, images, weights)
    for layer in lambda: td.nn.attention(x, x, x), lambda: td.nn.conv2d(images, weights):
        td.reset_peak_bytes()
        before = td.counters()["bytes_in_use"]
        td.eval(layer())
        assert td.counters()["peak_bytes"] - before < 2**20


def test_a_key_length_out_of_range_on_the_device_makes_its_batch_nan(device):
    q, k, v = normals(device, "float32", (3, 1, 9, 7), (3, 1, 4, 7), (3, 1, 4, 3))
    result = np.asarray(td.nn.attention(q, k, v, True, key_lengths=td.arange(-1, 6, 3, device=device)))
    assert np.isnan(result[::2]).all()
    assert np.isfinite(result[1]).all()


@cases(
    # dtype, images, weights, options
    ("float32", (2, 13, 11, 3), (5, 3, 3, 19), {"stride": (2, 1), "padding": (2, 1)}),
    ("float32", (1, 7, 6, 136), (3, 3, 68, 24), {"padding": 3, "dilation": (2, 3), "groups": 2}),
    ("float32", (2, 9, 7, 21), (3, 3, 1, 21), {"padding": 1, "groups": 21}),
    ("float16", (1, 5, 7, 24), (3, 3, 1, 24), {"padding": 1, "groups": 24}),
    ("float64", (1, 6, 5, 48), (2, 3, 12, 16), {"stride": 2, "padding": 2, "groups": 4}),
    ("float16", (1, 9, 8, 16), (3, 3, 8, 48), {"padding": 1, "groups": 2}),
    ("bfloat16", (1, 11, 9, 3), (5, 5, 3, 16), {"stride": 2, "padding": 2}),
    first=3,
)
def test_conv2d_with_its_bias_and_activation(device, case):
    dtype, images, filters, options = case
    x, weights, bias = normals(device, dtype, images, filters, filters[3])
    td.eval(x, weights, bias)
    result = td.maximum(td.nn.conv2d(x, weights, **options) + bias, 0)
    assert td.explain(result).startswith("1 step")
    expected = references.conv2d(widened(x), widened(weights), **options) + widened(bias)
    assert_close(result, np.maximum(expected, 0), dtype)


@cases(
    # dtype, images, window, stride, padding
    ("float16", (2, 9, 8, 5), 3, 2, 1),
    ("float16", (1, 5, 6, 24), 2, 1, 1),
    ("float32", (1, 3, 5, 515), (2, 3), None, (0, 2)),
    ("float32", (1, 40, 35, 2), 33, 5, 2),
)
def test_pooling(device, case):
    dtype, images, window, stride, padding = case
    (x,) = normals(device, dtype, images)
    x -= 5
    taps = references.windows(widened(x), window, stride or window, padding, fill=np.nan)
    assert_close(td.nn.max_pool2d(x, window, stride, padding), np.nanmax(taps, (4, 5)), dtype)
    assert_close(td.nn.avg_pool2d(x, window, stride, padding), np.nan_to_num(taps).mean((4, 5)), dtype)
    assert_close(td.nn.avg_pool2d(x, window, stride, padding, False), np.nanmean(taps, (4, 5)), dtype)


@cases(
    # dtype, bits, group size, weights, the rows of each x
    ("float32", 4, 32, (1100, 44), [(), (3, 7)]),
    ("float16", 8, 24, (72, 37), [(2, 3), (19,)]),
)
def test_quantized_weights_are_within_half_a_step_and_multiply(device, case):
    dtype, bits, group_size, shape, batches = case
    w, *inputs = normals(device, dtype, shape, *[(*batch, shape[0]) for batch in batches])
    w[:, 1] = 3
    w[:, 2] *= 1e-4
    packed = td.nn.quantize(w, bits, group_size)
    rounded = references.dequantize(packed)
    groups = np.split(widened(w), range(group_size, shape[0], group_size))
    steps = np.stack([np.ptp(group, axis=0) / (2**bits - 1) for group in groups])
    np.testing.assert_allclose(widened(packed.scales), steps, 4 * EPSILONS[dtype], 2.0**-24)
    assert (abs(rounded - widened(w)) <= 0.501 * np.repeat(widened(packed.scales), group_size, 0)[: shape[0]]).all()
    assert_close(td.nn.dequantize(packed), rounded, dtype)
    for x in inputs:
        assert_close(td.nn.quantized_matmul(x, packed), widened(x) @ rounded, dtype)


def test_the_greatest_float16_stays_finite():
    w = td.asarray([[65504], [-65504]], dtype="float16", device="interpreter")
    half_a_step = 65504 / 15
    np.testing.assert_allclose(widened(td.nn.dequantize(td.nn.quantize(w, 4, 8))), widened(w), 0, half_a_step)


def zeros(*shape, dtype="float32"):
    return td.zeros(shape, dtype=dtype, device="interpreter")


def test_empty_operands_give_empty_results_or_zeros():
    for result, shape in [
        (td.nn.softmax(zeros(2, 0)), (2, 0)),
        (td.nn.layer_norm(zeros(0, 3)), (0, 3)),
        (td.nn.attention(zeros(1, 2, 3, 4) + 1, zeros(1, 1, 0, 4), zeros(1, 1, 0, 5)), (1, 2, 3, 5)),
        (td.nn.conv2d(zeros(1, 3, 3, 0), zeros(2, 2, 0, 4)), (1, 2, 2, 4)),
        (td.nn.max_pool2d(zeros(0, 4, 4, 3), 2), (0, 2, 2, 3)),
        (td.nn.dequantize(td.nn.quantize(zeros(5, 0), 4, 8)), (5, 0)),
        (td.nn.quantized_matmul(zeros(2, 0), td.nn.quantize(zeros(0, 3), 4, 8)), (2, 3)),
    ]:
        np.testing.assert_array_equal(np.asarray(result), np.zeros(shape, np.float32), strict=True)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        ("softmax(zeros(3), 1)", IndexError, "softmax: axis 1"),
        ("layer_norm(zeros(2, 3), zeros(2))", ValueError, "must have the shape (3,), not (2,)"),
        ("rms_norm(zeros(3), eps=-1)", ValueError, "eps must be 0 or more"),
        ("rms_norm(zeros(3, dtype='complex64'))", TypeError, "takes real numbers"),
        ("attention(zeros(3, 4), x, x)", ValueError, "q must have the axes (batch, heads, length, width)"),
        ("attention(x[:, :3], x, x)", ValueError, "the heads of q must be a multiple"),
        ("attention(x[:1], x, x)", ValueError, "the batches differ"),
        ("attention(x[..., :1], x, x)", ValueError, "q and k must have one width"),
        ("attention(x, x, x[:, :, 1:])", ValueError, "k and v may differ only in width"),
        ("attention(x, x, zeros(2, 4, 5, 1025))", td.UnsupportedError, "wider than 1024"),
        ("attention(x, x, x, key_lengths=6)", ValueError, "from 0 to the length of k, 5, not 6"),
        ("attention(x, x, x, key_lengths=[1, 2, 3])", ValueError, "one for each of 2 batches"),
        ("attention(x, x, x, key_lengths=1.5)", TypeError, "must be integers"),
        ("conv2d(x, zeros(1, 1, 5, 2))", ValueError, "take 5 channels"),
        ("conv2d(x, zeros(1, 1, 3, 3), groups=2)", ValueError, "into 2 groups"),
        ("conv2d(x, zeros(3, 3, 6, 1), dilation=2)", ValueError, "spans 5 pixels does not fit axis 1"),
        ("conv2d(x, zeros(3, 3, 6, 1), stride=0)", ValueError, "stride must be one or two integers from 1"),
        ("max_pool2d(x, 2, padding=2)", ValueError, "would hold no pixel"),
        ("quantize(x, 4, 32)", ValueError, "w must have the axes (inputs, outputs)"),
        ("quantize(x[0, 0], 3, 32)", ValueError, "bits must be 4 or 8"),
        ("quantize(x[0, 0], 4, 12)", ValueError, "group_size must be a multiple of 8"),
        ("quantized_matmul(x, packed)", ValueError, "shapes (2, 4, 5, 6) and (5, 6) do not align"),
        ("quantized_matmul(x, x)", TypeError, "w must be a Quantized"),
        ("dequantize(packed._replace(bits=8))", ValueError, "need codes of the shape (2, 6)"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(call, error, words):
    names = {"zeros": zeros, "x": zeros(2, 4, 5, 6), "packed": td.nn.quantize(zeros(5, 6), 4, 8)}
    with pytest.raises(error, match=re.escape(words)):
        eval(call, vars(td.nn) | names)
