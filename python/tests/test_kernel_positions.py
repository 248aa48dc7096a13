"""Positions are signed, and threads past the count do nothing."""

import numpy as np
import pytest

import treadle as td
from treadle import lang


def of_threads(function, count, device, dtype=td.int64):
    @td.kernel
    def each(out):
        out[lang.global_index()] = function(lang.global_index())

    out = td.zeros(count, dtype, device=device)
    each[count](out)
    return out.tolist()


def window(i):
    digits = 0
    for k in range(i - 1, i + 2):
        digits = digits * 10 + k + 2
    return digits


@pytest.mark.parametrize(
    "function",
    [
        lambda i: i - 1,
        lambda i: abs(i - 2),
        lambda i: 5 if i + -1 < 0 else 6,
        lambda i: (i - 3) // 2 * 10 + (i - 3) % 5,
        lambda i: (i * 73856093 ^ (i + 100) * 83492791) % 1000,
        lambda i: (i << 40) >> 38,
        window,
    ],
)
def test_positions_compute_as_python_integers_do(device, function):
    assert of_threads(function, 300, device) == list(map(function, range(300)))


def test_positions_become_floats_and_widen_narrow_integers(device):
    assert of_threads(lambda i: (i - 2).astype(td.float32), 3, device, td.float32) == [-2, -1, 0]
    assert of_threads(lambda i: (i - 0.5) * 2, 3, device, td.float32) == [-1, 1, 3]
    assert of_threads(lambda i: i + lang.cast(200, td.uint8), 300, device)[-1] == 499
    assert of_threads(lambda _: lang.local_index() - 1 + lang.workgroup_index() * 1000, 257, device)[::256] == [-1, 999]


def test_threads_past_the_count_have_no_effect_unless_they_cooperate(device):
    @td.kernel(workgroup=64)
    def tally(total, *, waits):
        if waits:
            lang.barrier()
        total.atomic_add(0, 1)

    def counted(count, waits=False):
        total = td.zeros(1, td.int32, device=device)
        tally[count](total, waits=waits)
        return int(total[0])

    assert [counted(4), counted((5, 3)), counted(tally.workgroups(3)), counted(4, waits=True)] == [4, 15, 192, 64]


def test_no_index_of_an_axis_wraps_into_range(device):
    @td.kernel
    def neighbours(out, x, shift):
        column, row, _ = lang.global_coordinates()
        out[row, column] = x[row - 1, column + shift]

    x = td.asarray(np.arange(1, 7).reshape(2, 3), device=device)
    out = td.zeros_like(x)
    for shift, expected in {-1: [0, 1, 2], 1: [2, 3, 0], 2**32: [0, 0, 0]}.items():
        neighbours[3, 2](out, x, shift)
        assert out.tolist() == [[0, 0, 0], expected]


def test_counters_and_conversions_widen_as_positions_do(device):
    @td.kernel
    def widened(out, small, halves):
        total, count = 0.0, 0
        for k in range(small.size):
            out[0] = k * small[k]
            total += float(halves[k])
            count += 1
        out[1], out[2], out[3] = int(total), max(count, small[0]), int(small[0] * 2.75)

    out = td.zeros(4, td.int32, device=device)
    widened[1](out, td.full(3000, 100, td.uint8, device=device), td.ones(3000, td.float16, device=device))
    assert out.tolist() == [299900, 3000, 3000, 275]
