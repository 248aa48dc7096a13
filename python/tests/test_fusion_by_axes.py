"""Reductions that are broadcast back, joins, transposes and batches of rows, each as one kernel."""

import numpy as np
import pytest
from against_numpy import assert_close, sample
from counting import spending
from numpy.testing import assert_array_equal

import treadle as td


def softmax(xp, x, axis):
    powers = xp.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def layer_norm(xp, x, axis):
    gain = x[(slice(1),) * (x.ndim - 1)]
    return (x - x.mean(axis, keepdims=True)) / xp.sqrt(x.var(axis, keepdims=True) + 1e-5) * gain + 1


def z_scores(xp, x, axis):
    return (x - xp.expand_dims(x.mean(axis), axis)) / xp.expand_dims(x.std(axis), axis)


def log_sum_exp(xp, x, axis):
    top = x.max(axis, keepdims=True)
    return top + xp.log(xp.exp(x - top).sum(axis, keepdims=True))


def launches_of(function, device, *arrays):
    """Its result, and the launches that it took."""
    uploaded = [td.asarray(array, device=device) for array in arrays]
    with spending() as spent:
        result = function(*uploaded)
        td.eval(result)
    return result, spent["launches"]


@pytest.mark.parametrize(
    ("function", "shape"),
    [(softmax, (37, 100)), (softmax, (3, 5, 1001)), (softmax, (9, 5000)), (softmax, (1, 300)), (layer_norm, (70, 12)),
     (layer_norm, (11, 777)), (z_scores, (300, 3)), (log_sum_exp, (20, 130))],
)  # fmt: skip
def test_reductions_that_are_broadcast_back_over_rows_are_one_kernel(device, function, shape):
    x = sample(shape)
    result, launches = launches_of(lambda x: function(td, x, -1), device, x)
    assert_close(result, function(np, x.astype(float), -1), 64)
    assert launches == 1


@pytest.mark.parametrize(("shape", "axis"), [((200, 21), 0), ((5, 7, 3), 1), ((1000, 9), 0)])
def test_they_are_one_kernel_down_short_columns_on_a_gpu(device, shape, axis):
    x = sample(shape)
    result, launches = launches_of(lambda x: z_scores(td, x, axis), device, x)
    assert_close(result, z_scores(np, x.astype(float), axis), 64)
    assert launches == 1 or device == "cpu"


def test_rows_that_are_too_long_to_hold_are_read_again(device):
    x = sample((100, 33_000), "int8")
    result, launches = launches_of(lambda x: x - x.max(1, keepdims=True), device, x)
    assert_array_equal(result, x - x.max(1, keepdims=True))
    assert launches == 1


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "complex64"])
def test_rows_of_any_type_keep_the_statistics_that_are_held(device, dtype):
    expected = sample((13, 24), dtype)
    x = td.asarray(expected, device=device)
    count, place = (x != 0).sum(1, keepdims=True), abs(x).argmax(1, keepdims=True)
    result = td.where(td.arange(24, device=device) + count > place + 24, x, x[0])
    with spending() as spent:
        td.eval(result)
        td.eval(count, place)
    counts, places = (expected != 0).sum(1, keepdims=True), abs(expected).argmax(1, keepdims=True)
    assert_array_equal(result, np.where(np.arange(24) + counts > places + 24, expected, expected[0]))
    assert_array_equal(np.hstack([count, place]), np.hstack([counts, places]))
    assert spent["launches"] == 1


def test_a_reduction_that_is_broadcast_over_the_other_axis_is_not_taken_for_a_rows(device):
    x = sample((40, 40), "int32")
    assert_array_equal(launches_of(lambda x: x - x.max(1), device, x)[0], x - x.max(1))
    assert_array_equal(launches_of(lambda x: x - x.max(1)[::-1, None], device, x)[0], x - x.max(1)[::-1, None])


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
@pytest.mark.parametrize(
    ("join", "shapes"),
    [("stack(parts, -1)", [(300,)] * 6), ("stack(parts, 1)", [(131, 3)] * 5), ("stack(parts)", [(7, 9)] * 5),
     ("concatenate(parts)", [(k * 300 + 1,) for k in range(6)]), ("concatenate(parts, 1)", [(30, k * 9 + 1) for k in range(5)])],
)  # fmt: skip
def test_a_join_of_many_arrays_is_one_kernel(device, join, shapes, dtype):
    parts = [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]
    result, launches = launches_of(lambda *parts: eval(f"td.{join}", {"td": td, "parts": parts}), device, *parts)
    assert_array_equal(result, eval(f"np.{join}"), strict=True)
    assert launches == 1


@pytest.mark.parametrize("axis", [0, 1])
def test_a_join_of_hundreds_takes_a_few_launches(device, axis):
    x = sample((230, 50), "int32")
    result, launches = launches_of(lambda x: td.stack([row + 1 for row in x], axis), device, x)
    assert_array_equal(result, np.stack(list(x + 1), axis))
    assert launches < 30


def test_a_formula_of_several_hundred_operations_is_one_kernel(device):
    def formula(x, y, z):
        total = x
        for k in range(1, 61):
            total = total * 0.5 + (x * (1 / k) - y) * (z + k / 60)
        return total

    arrays = [sample(50, seed=seed) for seed in range(3)]
    result, launches = launches_of(formula, device, *arrays)
    assert_close(result, formula(*arrays))
    assert launches == 1


def test_a_large_transposed_read_covers_its_edges(device):
    x, y = sample((259, 301), "int32"), sample((301, 259), "int32", 1)
    assert_array_equal(launches_of(lambda x, y: x * 2 + y.T, device, x, y)[0], x * 2 + y.T)


@pytest.mark.parametrize(
    ("left", "right"), [((4, 5, 1, 7), (7, 6)), ((7,), (3, 7, 1)), ((6, 7), (2, 3, 7, 1)), ((3, 2, 7), (7,))]
)
def test_a_batch_times_one_matrix_is_one_product(device, left, right):
    a, b = sample(left, "int32"), sample(right, "int32", 1)
    result, launches = launches_of(lambda a, b: a @ b, device, a, b)
    assert_array_equal(result, a @ b, strict=True)
    assert launches == 1


def test_a_reduction_that_shares_a_pass_is_not_parted_from_it(device):
    x, y = (td.asarray(sample((2, 24), seed=seed), device=device) for seed in (0, 1))
    window = td.signal.get_window("hann", 8, device=device)

    def power(items):
        return td.signal.welch(items, window=window, nfft=11)[1]

    assert_close(power(x) / power(y), np.asarray(power(x)) / np.asarray(power(y)))


def test_distances_between_all_pairs_are_never_stored(device):
    a, b = sample((310, 3)), sample((300, 3), seed=1)
    x, y = td.asarray(a, device=device), td.asarray(b, device=device)
    td.reset_peak_bytes()
    with spending() as spent:
        nearest = np.asarray(((x[:, None] - y[None]) ** 2).sum(axis=2).min(axis=1))
    assert spent["peak_bytes"] < 310 * 300
    assert_close(nearest, ((a[:, None] - b[None]) ** 2).sum(axis=2).min(axis=1))
