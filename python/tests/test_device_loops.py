"""A loop of small statements on a device runs from a table, in few launches, and gives NumPy's results."""

import threading

import numpy as np
import pytest
from against_numpy import DTYPES, assert_close, compare, sample
from counting import spending
from numpy.testing import assert_array_equal

import treadle as td


def lu(xp, a):
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]
        a[i, i:] -= a[i, :i] @ a[:i, i:]
    return a


def durbin(xp, a):
    r, y = a.reshape(-1)[1:300] / 1000, xp.zeros_like(a).reshape(-1)
    alpha, beta = -r[0], 1.0
    for k in range(1, len(r)):
        beta *= 1 - alpha * alpha
        alpha = -(r[k] + xp.dot(xp.flip(r[:k]), y[:k])) / beta
        y[:k] += alpha * xp.flip(y[:k])
        y[k] = alpha
    return y


def pooling(xp, a):
    images = a.reshape(2, 10, 15, 3)
    pooled = xp.zeros_like(images)
    for i in range(8):
        for j in range(13):
            window = images[:, i : i + 3, j : j + 3, :, None] * a[0, :3]
            pooled[:, i, j] = window.max(axis=(1, 2, 3)) + window.sum(axis=(1, 2, 4))
    return pooled


def masks(xp, a):
    for i in range(200):
        row = a[i % 30] - a[i % 29]
        row[row > 0] = row[row > 0] ** 0.5
        a[i % 30] = xp.where(row < -1, xp.arange(30, device=a.device), row)
    return a


def swaps(xp, a):
    kept = []
    for i in range(200):
        j, k = i % 30, 7 * i % 30
        a[j, k], a[k, j] = a[k, j], a[j, k]
        kept.append(a[j, k])
        a[j, 1:] = a[j, :-1]
    return xp.stack(kept) + a.sum()


@pytest.mark.parametrize("program", [lu, durbin, pooling, masks, swaps])
def test_a_loop_gives_numpys_result_in_few_launches_and_reads_nothing(in_loop, program):
    start = sample((30, 30), "float64") + 30 * np.eye(30)
    a = td.asarray(start, device=in_loop)
    with spending() as spent:
        result = program(td, a)
        td.eval(result)
    assert spent["launches"] <= 40 and spent["readbacks"] == 0
    assert_close(result, program(np, start), 1000)


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_type_is_mapped_copied_and_folded(in_loop, dtype):
    for shape in (1, 1), (3, 700), (700, 3), (37, 41):
        for expression in (
            "x[::-1] * x[:1]",
            "x.T.reshape(-1) * x[0, 0]",
            "x.max(axis=0)",
            "x.argmin(axis=1)",
            "x.all()",
        ):
            compare(expression, sample(shape, dtype), device=in_loop)


def test_a_loop_that_decides_by_items_soon_stops_waiting(in_loop):
    def longest_runs(table):
        for i in range(1, len(table)):
            table[i] = max(table[i - 1], table[i]) if table[i] % 3 else table[i - 1] + 1
        return table

    start = sample(600, "int32")
    table = td.asarray(start, device=in_loop)
    with spending() as spent:
        longest_runs(table)
    assert_array_equal(table, longest_runs(start))
    assert in_loop == "interpreter" or spent["readbacks"] < 100


def test_other_threads_and_kernels_see_what_waits_in_the_table(in_loop):
    x = td.asarray(np.zeros(8), device=in_loop)
    seen = []
    for k in range(8):
        x[k] = k + 1
        reader = threading.Thread(target=lambda: seen.append(float(td.cumsum(x)[-1])))
        reader.start()
        reader.join()
    assert seen == np.cumsum(np.arange(1, 9)).tolist()


def test_a_failed_array_stays_failed_and_spoils_no_other(in_loop):
    x = td.asarray(np.arange(8.0), device=in_loop)
    failed = x[td.arange(4, device=in_loop) * 3] + 1
    sound = x[:4] + 1
    with pytest.raises(IndexError):
        np.asarray(failed * 2)
    assert sound.tolist() == [1, 2, 3, 4]


def test_memory_stays_flat_and_large_work_is_fused_again(in_loop):
    x = td.asarray(np.ones(50), device=in_loop)
    with spending() as spent:
        for k in range(3000):
            x[k % 50 :] = x[k % 50 :] * 0.5 + 1
    assert spent["bytes_in_use"] == 0
    large = td.ones(40_000, device=in_loop)
    for k in range(20):
        td.eval(large + k)
    assert "multiply" in td.explain(x * 2 + 1)
