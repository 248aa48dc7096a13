import numpy as np
import pytest
from against_numpy import DTYPES, assert_same, compare, sample

import treadle as td

OVER_AXES = "sum prod mean var std min max any all count_nonzero nansum nanprod nanmean nanvar nanstd nanmin nanmax"
OVER_ONE_AXIS = "argmin argmax nanargmin nanargmax cumsum cumprod nancumsum nancumprod"


def with_nans(shape, dtype="float32"):
    x = sample(shape, dtype)
    if x.dtype.kind in "fc":
        x.flat[2::7] = np.nan
    return x


@pytest.mark.parametrize("name", f"{OVER_AXES} {OVER_ONE_AXIS}".split())
def test_a_reduction_agrees_for_every_dtype(name):
    for dtype in "bool", "int8", "uint64", "float16", "float64", "complex64":
        compare(f"xp.{name}(x, axis=-1)", with_nans((4, 5), dtype), atol=1e-2 if dtype == "float16" else 1e-6)


@pytest.mark.parametrize("name", ["sum", "nanvar", "max", "nanargmin"])
def test_a_reduction_agrees_over_any_axes(name):
    for axis in [None, 0, 1, *([] if "arg" in name else [(), (2, 0), (1, 2)])]:
        compare(f"xp.{name}(x, axis={axis}), xp.{name}(x, axis={axis}, keepdims=True)", with_nans((2, 3, 4)), atol=1e-6)


def test_result_dtypes_agree():
    for dtype in DTYPES:
        for name in "sum", "prod", "mean", "std", "cumsum", "trapezoid":
            assert getattr(td, name)(td.ones(2, dtype)).dtype == getattr(np, name)(np.ones(2, dtype)).dtype


@pytest.mark.parametrize(
    "expression",
    [
        "xp.sum(y, dtype='int8'), xp.sum(x, 0, 'float64'), xp.mean(y, dtype='float32'), xp.sum(y > 0, dtype='bool')",
        "xp.var(x, ddof=1), xp.std(x, 0, correction=1.5), xp.var(x[0], ddof=9), xp.nanvar(x[0], ddof=9)",
        "xp.sum(x[0, 0]), xp.argmax(x[0, 0]), xp.cumsum(x[0, 0]), xp.sum(x[:0], 0), xp.max(x[:0], 1), xp.all(x[:0])",
        "xp.cumulative_sum(y, axis=0, include_initial=True), xp.cumulative_prod(x[0], include_initial=True)",
        "xp.diff(x), xp.diff(y, 2, 0), xp.diff(y > 0), xp.diff(y, 9), xp.diff(x, 4, prepend=0, append=x[:, :2])",
        "xp.gradient(x), xp.gradient(y, 0.5, axis=1, edge_order=2), xp.gradient(x[0, :2])",
        "xp.gradient(x, 2, [0, 1, 1.5, 4, 5]), xp.gradient(x, [0, 1, 3, 7], axis=0, edge_order=2)",
        "xp.trapezoid(x), xp.trapezoid(y, dx=0.5, axis=0), xp.trapezoid(x, y), xp.trapezoid(x, y[:, 0], axis=0)",
        "xp.vecdot(x * 1j, x[0]), xp.vecdot(y, y, axis=0), xp.vecdot(y > 0, y < 5)",
        "xp.nanmax(x * xp.nan), xp.nanmean(x * xp.nan), xp.nanmin(x * xp.nan * 1j).real",
        "[f(x[x > 0]) for f in (xp.mean, xp.std, xp.min, xp.nanmax, xp.argmax, xp.count_nonzero, xp.cumprod)]",
    ],
)
def test_options_mean_what_they_do_in_numpy(expression):
    compare(expression, sample((4, 5)), sample((4, 5), "int16"), atol=1e-5)


def test_running_extremes_give_the_first_index(device):
    x = td.asarray(np.float32([np.nan, 3, 1, np.nan, 1, 5, 0]), device=device)
    values, indices = td.nancummin(x, return_index=True)
    assert_same(values, np.fmin.accumulate(np.asarray(x)))
    assert indices.tolist() == [0, 1, 2, 2, 2, 2, 6]
    assert_same(td.cummax(x[1:]), np.maximum.accumulate(np.asarray(x)[1:]))


def test_empty_arrays_reduce_to_identities(device):
    empty = td.zeros(0, "float16", device=device)
    assert (td.sum(empty).item(), td.prod(empty).item()) == (0, 1)
    assert np.isnan(td.mean(empty).item())
    with pytest.raises(ValueError, match="max: there are no items"):
        td.max(empty)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_a_mean_along_an_empty_axis_is_nan(device, dtype):
    means = td.nanmean(td.asarray(np.zeros((0, 3), dtype), device=device), axis=0)
    assert np.isnan(np.asarray(means)).tolist() == [True] * 3


def test_nanmean_of_floats_refuses_an_integer_type():
    with pytest.raises(TypeError, match="nanmean: the type must be a float, not int32"):
        td.nanmean(td.ones(3), dtype="int32")


def test_nan_wins_unless_it_is_skipped(device):
    x = td.asarray(np.float32([3, np.nan, 1, 5]), device=device)
    assert [f(x).item() for f in (td.argmax, td.argmin, td.nanargmax)] == [1, 1, 3]
    with pytest.raises(td.ExecutionError, match="nanargmax: a slice holds only NaN"):
        td.nanargmax(x[1:2]).item()


def test_sums_and_variances_stay_accurate(device):
    assert td.sum(td.full(3, 2**31 - 1, "int32", device=device)).item() == 6442450941
    assert td.sum(td.full(10**6, 0.1, "float32", device=device)).item() == pytest.approx(100_000, rel=1e-6)
    assert td.sum(td.ones(5000, "float16", device=device)).item() == 5000
    x = sample(10_000) * 10 + 1e6
    assert td.var(td.asarray(x, device=device)).item() == pytest.approx(np.var(x, dtype="float64"), rel=1e-4)


def test_three_hundred_million_ones_sum_exactly():
    assert td.sum(td.ones(300_000_000, "float32", device="cpu")).item() == 3e8


def test_nanmean_costs_what_a_sum_does(device):
    x = td.asarray(with_nans(100_000), device=device)

    def launches(array):
        before = td.counters()["launches"]
        td.eval(array)
        return td.counters()["launches"] - before

    assert launches(td.nanmean(x)) == launches(td.sum(x))
    assert_same(td.nanmean(x), np.nanmean(np.asarray(x)), atol=1e-7)
