"""The CPU runs a kernel's loops for many threads at once. The interpreter, which does not, is the oracle."""

import numpy as np
import pytest

import treadle as td
from treadle import lang


def shared_bounds(x, i, n):
    total = 0
    for row in range(len(x)):
        for k in range(n):
            total = (total * 3 + x[row, i + k]) & 0xFFFF
    return total


def own_bounds(x, i, n):
    total, is_odd = x[0, i], False
    for k in range(i % 5 - 1, x[1, i] & 15):
        if k == n or (is_odd and total > 90):
            continue
        is_odd = not is_odd
        total += k
        if total & 7 == 0:
            break
    else:
        total = -total
    return total + is_odd


def divergent_within_shared(x, i, n):
    total = 0
    for row in range(len(x)):
        rest = x[row, i]
        while rest > n and rest != 50:
            rest >>= 1
            total += 1
    return total


def under_a_branch(x, i, n):
    if i < 40 or x[0, i] > 90:
        return shared_bounds(x, i, n)
    return own_bounds(x, i, n)


@pytest.mark.parametrize("function", [shared_bounds, own_bounds, divergent_within_shared, under_a_branch])
@pytest.mark.parametrize(("workgroup", "count"), [(48, 100), ((32, 2), (50, 3))])
def test_loops_give_what_each_thread_would_compute_alone(function, workgroup, count):
    @td.kernel(workgroup=workgroup)
    def each(out, x, n):
        column, row, _ = lang.global_coordinates()
        out[row, column] = function(x, column + 7 * row, n)

    items = np.random.default_rng(0).integers(0, 100, (4, 101), np.int32)
    results = [td.zeros((3, 100), td.int32, device=device) for device in ("cpu", "interpreter")]
    for out in results:
        each[count](out, td.asarray(items, device=out.device), 3)
    np.testing.assert_array_equal(*map(np.asarray, results))
    assert len(np.unique(results[0])) > 5
