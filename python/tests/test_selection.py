"""Order statistics, partitions and top-k, at lengths on both sides of each change of algorithm."""

import numpy as np
import pytest
from against_numpy import COMPLEX, DTYPES, assert_same, compare
from counting import spending

import treadle as td

REAL = [dtype for dtype in DTYPES if dtype not in COMPLEX]
# A thread, a subgroup and a workgroup for each line, without and with a copy to make it contiguous; then many of them.
SHAPES = [((7, 13, 3), 1), ((5, 33), 1), ((1024, 3), 0), ((2, 1025, 3), 1), ((2, 9001), 1), ((2, 32770), 1)]


def with_ties(shape, dtype="float32", seed=0):
    """Half of the items are from a few values, among them the type's extremes."""
    rng = np.random.default_rng(seed)
    if dtype == "bool":
        return rng.random(shape) < 0.4
    if np.dtype(dtype).kind == "f":
        spread, few = rng.normal(size=shape), [-np.inf, -0.0, 0.0, 0.5, 0.5, np.inf]
    else:
        info = np.iinfo(dtype)
        spread, few = rng.integers(info.min, info.max, shape, dtype), [info.min, 0, 3, 3, 4, info.max]
    return np.where(rng.random(shape) < 0.5, spread.astype(dtype), rng.choice(np.array(few, dtype), shape))


def assert_partitions(x, kth, axis, device):
    """The items that are not at a rank keep their order, so a stable sort by part says where each goes."""
    order = np.argsort(x, axis, kind="stable")
    ranks = np.argsort(order, axis)
    cuts = np.unique(np.mod(kth, x.shape[axis]))
    parts = np.searchsorted(cuts, ranks, "left") + np.searchsorted(cuts, ranks, "right")
    expected = np.argsort(parts, axis, kind="stable")
    assert_same(td.argpartition(td.asarray(x, device=device), kth, axis), expected)
    assert_same(td.partition(td.asarray(x, device=device), kth, axis), np.take_along_axis(x, expected, axis), ulps=0)


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_medians_of_any_length_spread_or_skip_nan(shape, axis):
    x = np.random.default_rng(1).normal(size=shape).astype(np.float32)
    compare(f"xp.median(x, {axis})", x, ulps=0)
    x = with_ties(shape)
    np.moveaxis(x, axis, -1)[0, ..., ::3] = np.nan
    compare(f"xp.median(x, {axis}), xp.nanmedian(x, {axis})", x, ulps=0)


def test_medians_on_each_device_compile_nothing_for_a_new_length(device):
    def check(*lengths):
        for length in lengths:
            x = with_ties((3, length))
            x[1, -1] = np.nan
            compare("xp.median(x, 1)", x, device=device, ulps=0)

    check(18, 100, 33000)
    with spending() as spent:
        check(30, 998, 34002)
    assert spent["compiles"] == 0


@pytest.mark.parametrize("length", [5, 70, 33000])
@pytest.mark.parametrize("dtype", REAL)
def test_every_type_has_its_quantiles(dtype, length):
    x = with_ties(length, dtype)
    found = td.quantile(td.asarray(x, device="interpreter"), [0, 0.25, 0.5, 0.93, 1], method="lower")
    assert_same(found, np.sort(x)[(np.array([0, 0.25, 0.5, 0.93, 1]) * (length - 1)).astype(int)], ulps=0)


@pytest.mark.parametrize(
    "items",
    [
        np.zeros,
        np.arange,
        lambda n: np.arange(n) % 2 * 1e300,
        lambda n: 1 + np.arange(n) % 5 * 2.0**-52,
        lambda n: 2.0 ** (np.arange(n) % 2000 - 1000),
    ],
    ids=["equal", "ascending", "two far apart", "neighbours", "every exponent"],
)
def test_long_lines_of_any_distribution(items):
    compare("xp.percentile(x, [0, 37.3, 50])", items(40000).astype(np.float64))


@pytest.mark.parametrize("sampled", [-1e30, 1e30])
def test_a_sample_that_misleads_costs_only_time(sampled):
    # These are the places that the first range is chosen from.
    k = np.arange(2048, dtype=np.uint32)
    mixed = k * np.uint32(0x9E3779B1)
    jitter = (mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B) >> 8
    x = 1 + np.random.default_rng(0).integers(0, 3, 2048 * 20) * 2.0**-52
    x[20 * k + jitter % 20] = sampled
    compare("xp.median(x)", x, ulps=0)


def test_many_quantiles_and_axes_that_are_apart():
    x = np.random.default_rng(2).normal(size=(9, 4, 11)).astype(np.float32)
    compare("xp.quantile(x, np.linspace(0, 1, 21).reshape(3, 7), (2, 0), keepdims=True)", x, atol=1e-6)
    compare("xp.nanpercentile(x, np.arange(20)), xp.median(x, (0, 1)), xp.median(x, ())", x, atol=1e-6)


@pytest.mark.parametrize("length", [20, 900, 40000])
def test_a_mask_keeps_its_count_on_the_device(length):
    items = np.random.default_rng(3).normal(size=length).astype(np.float32)
    x = td.asarray(items, device="interpreter")
    with spending() as spent:
        medians = [td.median(x[x > least]) for least in (-1, 1.2, 9)]
        td.eval(*medians)
    assert spent["readbacks"] == 0
    assert_same(medians, [np.median(items[items > -1]), np.median(items[items > 1.2]), np.float32("nan")], ulps=0)


def test_the_median_of_a_mask_whose_count_is_read_meanwhile():
    x = td.asarray(np.arange(100.0), device="interpreter")
    kept = x[x > 50]
    median = td.median(kept)
    assert (len(kept), median.item()) == (49, 75)


def test_empty_axes():
    compare("xp.median(x, 0), xp.median(x, 1), xp.partition(x, 1, 1), xp.argpartition(x, 0, 0)", np.zeros((0, 3)))
    compare("xp.quantile(x, np.zeros(0), 0)", np.ones((4, 3)))
    values, indices = td.primitives.top_k(td.zeros((3, 0), device="interpreter"), 2)
    assert values.shape == indices.shape == (3, 0)


def test_a_quantile_keeps_the_sign_of_zero():
    assert np.signbit(np.asarray(td.quantile(td.asarray([-0.0] * 50, device="interpreter"), 0.5, method="lower")))


def test_percentiles_out_of_range_are_named():
    with pytest.raises(ValueError, match=r"percentiles must be in the range \[0, 100\], not 101"):
        td.percentile(td.asarray([1, 2], device="interpreter"), 101)


@pytest.mark.parametrize(("shape", "axis"), [((7, 13, 3), 1), ((9, 301), 1), ((33001,), 0)])
def test_partitions_are_stable(shape, axis):
    x = with_ties(shape)
    x.flat[::11] = np.nan
    assert_partitions(x, [shape[axis] // 2], axis, "interpreter")


def test_rows_are_partitioned_on_each_device(device):
    assert_partitions(with_ties((20, 301)), [100], 1, device)


@pytest.mark.parametrize("dtype", REAL)
def test_every_type_partitions_at_several_ranks(dtype):
    assert_partitions(with_ties((3, 41), dtype), [20, -1, 19, 20], 1, "interpreter")


def test_partitions_at_the_first_rank_and_at_many():
    assert_partitions(with_ties(50), [0], 0, "interpreter")
    x = with_ties((5, 10))
    compare("xp.partition(x, [1, 5, 9, 30, 44], None)[[1, 5, 9, 30, 44]]", x)


@pytest.mark.parametrize(("axis", "k", "largest"), [(1, 5, True), (0, 9, False)])
def test_top_k_along_an_axis_agrees_with_a_stable_sort(axis, k, largest):
    x = with_ties((4, 150, 3))
    order = np.take(np.argsort(-x if largest else x, axis, kind="stable"), range(min(k, x.shape[axis])), axis)
    found = td.primitives.top_k(td.asarray(x, device="interpreter"), k, largest=largest, axis=axis)
    assert_same(found, (np.take_along_axis(x, order, axis), order), ulps=0)
