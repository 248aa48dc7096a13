"""Sizes that only a GPU takes in a test's time. The largest needs 35 GiB."""

import numpy as np
import pytest

import treadle as td


def stored(array):
    td.eval(array)
    return array


def test_a_scan_and_an_argmax_reach_past_two_to_the_32():
    count = 2**32 + 1
    x = td.zeros(count, td.uint32, device="cuda")
    x[1] = x[-1] = 1
    assert int(td.cumsum(x, dtype=td.uint32)[-1]) == 2
    del x
    assert int(td.argmax(stored(td.arange(2**32, dtype=td.uint32, device="cuda")))) == 2**32 - 1


def test_rows_past_two_to_the_32_are_scanned_and_summed_apart():
    ones = stored(td.ones((29, 150_039_552), td.uint32, device="cuda"))
    assert td.cumsum(ones, axis=1, dtype=td.uint32)[:, -1].tolist() == [150_039_552] * 29
    assert td.sum(ones, axis=1).tolist() == [150_039_552] * 29
    assert int(td.sum(ones.T[::2] * td.arange(29, device="cuda"))) == 75_019_776 * sum(range(29))


@pytest.mark.parametrize("name", ["cuda", "vulkan", "webgpu"])
def test_sums_and_variances_of_a_billion_floats_stay_accurate(name):
    assert float(td.sum(stored(td.ones(300_000_000, td.float32, device=name)))) == 3e8
    x = stored(td.random.default_rng(0, device=name).normal(1e4, 10, 10**9, td.float32))
    exact = td.astype(x, td.float64)
    np.testing.assert_allclose(float(td.sum(x)), float(td.sum(exact)), rtol=3e-7)
    np.testing.assert_allclose(float(td.var(x)), float(td.var(exact)), rtol=1e-6)
    np.testing.assert_allclose(float(td.cumsum(x)[-1]), float(td.sum(exact)), rtol=1e-4)


def test_auto_moves_work_that_repeats_to_the_gpu_and_leaves_its_result_there():
    x = td.asarray(np.ones(1 << 24, np.float32), device="auto")
    for _ in range(5):
        y = stored(td.sin(x))
    assert "auto chooses cuda" in td.explain(y + 1)
    np.testing.assert_allclose(np.asarray(y + 1), np.sin(1) + 1, rtol=1e-6)


@pytest.mark.parametrize("name", ["cuda", "vulkan", "webgpu"])
def test_division_of_ordinary_numbers_is_correctly_rounded(name):
    rng = np.random.default_rng(0)
    a, b = (np.ldexp(rng.uniform(1, 2, 1 << 24), rng.integers(-30, 30, 1 << 24)).astype(np.float32) for _ in range(2))
    b[::2] = np.nextafter(np.float32(2), np.float32(0))
    np.testing.assert_array_equal(np.asarray(td.asarray(a, device=name) / td.asarray(b, device=name)), a / b)
