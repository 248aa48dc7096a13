"""Moving windows against pandas and NumPy, on both sides of the length at which their method changes."""

import warnings

import numpy as np
import pandas as pd
import pytest
from against_numpy import assert_close, assert_same, sample

import treadle as td

NAMES = ["sum", "mean", "min", "max", "var", "std", "median"]


def gappy(shape):
    x = sample(shape, "float64")
    x[x > 1.2] = x[20:65] = np.nan
    return x


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("window", [1, 4, 33, 40, 500])
def test_windows_that_skip_nan_are_those_of_pandas(name, window):
    x = gappy((150, 2))
    spread = {"correction": 1} if name in ("var", "std") else {}
    for mode, least in ("trailing", window // 3), ("centered", 0):
        options = {"mode": mode, "skip_nan": True, "min_count": least, **spread}
        ours = getattr(td, f"moving_{name}")(td.asarray(x, device="interpreter"), window, 0, **options)
        assert_close(ours, getattr(pd.DataFrame(x).rolling(window, least, mode == "centered"), name)(), 4096)


@pytest.mark.parametrize("name", ["mean", "max", "var", "median"])
def test_long_windows_along_rows(name):
    x = sample((3, 700))
    x[1, 300] = np.nan
    ours = getattr(td, f"moving_{name}")(td.asarray(x, device="interpreter"), 70)
    assert_close(ours, getattr(np, name)(np.lib.stride_tricks.sliding_window_view(x.astype(float), 70, -1), -1), 16)


@pytest.mark.parametrize("window", [5, 50])
@pytest.mark.parametrize("name", NAMES)
def test_a_huge_or_infinite_item_affects_only_its_own_windows(name, window):
    x = sample(400, "float64")
    x[[30, 200, 290]] = 1e30, np.inf, np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        theirs = getattr(np, name)(np.lib.stride_tricks.sliding_window_view(x, window), -1)
    assert_same(getattr(td, f"moving_{name}")(td.asarray(x, device="interpreter"), window), theirs, 64, 1e-13)


def test_a_variance_keeps_its_digits_on_a_large_offset():
    x = sample(300, "float64")
    assert_close(td.moving_var(td.asarray(x + 1e6, device="interpreter"), 50), td.moving_var(x, 50), 1e7)


def test_a_median_follows_a_rank_that_leaps_at_every_step():
    x = np.where(np.arange(500) % 2, 1000 - np.arange(500), np.arange(500) - 1000)
    expected = np.median(np.lib.stride_tricks.sliding_window_view(x, 41), -1)
    assert_same(td.moving_median(td.asarray(x, device="interpreter"), 41), expected)


def test_a_window_far_longer_than_the_axis_takes_no_more_memory():
    x = td.asarray([1, 2, 3], device="interpreter")
    assert td.moving_sum(x, 10**15, mode="trailing").tolist() == [1, 3, 6]


@pytest.mark.parametrize(
    "options", [{"window": 0}, {"window": 4}, {"window": 2, "mode": "same"}, {"window": 2, "min_count": 3}]
)
def test_bad_windows_are_refused(options):
    with pytest.raises(ValueError, match="moving_mean"):
        td.moving_mean(td.ones(3), **options)
