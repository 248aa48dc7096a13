import numpy as np
import pytest
from against_numpy import DTYPES, assert_same, compare, sample

import treadle as td

GAPS = np.array([[3, np.nan, 1, 5], [np.nan] * 4, [2, 8, -0.0, 0.0]], np.float32)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_sorts_and_has_unique_values(dtype):
    compare("xp.sort(x), xp.argsort(x, kind='stable'), xp.unique(x)", sample(40, dtype))


@pytest.mark.parametrize(
    "expression",
    [
        "xp.sort(x, 0), xp.sort(x, 1), xp.sort(x, None), xp.argsort(x, 0, 'stable')",
        "xp.lexsort(x), xp.lexsort((x, -x), 0)",
        "xp.sort(x[x > 0]), xp.argsort(x[x > 0], kind='stable'), xp.unique(x[x > 0])",
        "xp.searchsorted(xp.sort(x[0]), x), xp.searchsorted(x[0], 2, 'right', xp.argsort(x[0]))",
        "xp.unique(x, True, True, True)",
        "xp.unique(x[:, :2] // 8, True, True, True, axis=0)",
        "xp.isin(x, x[0]), xp.isin(x, 3), xp.isin(x, x[x > 99], invert=True)",
        "xp.union1d(x[0], x[1]), xp.intersect1d(x[0], x[1]), xp.setdiff1d(x[0], x[1]), xp.setxor1d(x[0], x[1])",
        "xp.bincount(abs(x[0])), xp.bincount(abs(x[0]), x[1], 12)",
        "xp.histogram(x, 7), xp.histogram(x, [-3, 0, 1, 9], weights=x * 0.5), xp.histogram(x, 4, (0, 8), True)",
        "xp.median(x), xp.median(x, 0), xp.median(x[x > 0]), xp.percentile(x, [10, 75], 1, keepdims=True)",
    ],
)
def test_results_are_numpys(device, expression):
    compare(expression, sample((6, 9), "int32"), device=device)


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "midpoint", "nearest"])
def test_quantiles_spread_or_skip_nan(method):
    compare(f"xp.quantile(x, 0.3, 1, method='{method}'), xp.nanquantile(x, 0.6, 1, method='{method}')", GAPS)
    compare("xp.median(x, 1), xp.nanmedian(x, 1), xp.nanmedian(x), xp.median(x[:0], 0)", GAPS)


def test_nan_sorts_last_and_zeros_are_equal(device):
    x = np.array([-np.nan, np.nan, -np.inf, np.inf, -1, 1, 0.0, -0.0], np.float32)
    compare("xp.sort(x), xp.argsort(x, kind='stable'), xp.unique(x), xp.unique(x, equal_nan=False)", x, device=device)
    assert td.argsort(td.asarray([1, 2, 1], device=device), descending=True).tolist() == [1, 0, 2]


def test_complex_numbers_with_nan_parts_sort_as_in_numpy():
    compare("xp.argsort(x)", np.array([complex(np.nan, 1), complex(1, np.nan), 2, complex(np.nan, np.nan), 1 + 1j, 1]))


def test_empty_arrays_give_empty_results():
    compare("xp.sort(x), xp.unique(x, True, True, True), xp.bincount(x), xp.histogram(x, 2)", np.zeros(0, np.int32))


def test_the_ends_of_int16_fall_in_the_outer_bins(device):
    counts, _ = td.histogram(td.asarray([-32768, 0, 32766], td.int16, device=device), 100, (-32768, 32767))
    assert np.flatnonzero(np.asarray(counts)).tolist() == [0, 50, 99]


def test_a_partition_has_the_kth_item_in_its_place():
    x = sample(30)
    parted = np.asarray(td.partition(td.asarray(x, device="interpreter"), 7))
    assert parted[:7].max() <= parted[7] == np.sort(x)[7] <= parted[8:].min()
    assert_same(x[np.asarray(td.argpartition(td.asarray(x, device="interpreter"), 7))][7], np.sort(x)[7])


def test_unique_values_keep_their_count_on_the_device(device):
    x = td.asarray(sample(100, "int32"), device=device)
    before = td.counters()["readbacks"]
    td.eval(td.sum(td.unique_counts(x).counts), td.setdiff1d(x, x[:3]))
    assert td.counters()["readbacks"] == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: td.partition(x, 3), "kth 3 is out of bounds"),
        (lambda x: td.searchsorted(x, x, "middle"), "not 'middle'"),
        (lambda x: td.quantile(x, 1.5), r"range \[0, 1\]"),
        (lambda x: td.quantile(x, 0.5, method="hazen"), "not 'hazen'"),
        (lambda x: td.bincount(-x), "from -3 to -1"),
        (lambda x: td.histogram(x * np.inf), "must be finite"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(td.asarray([1, 2, 3], device="interpreter"))


def test_an_estimator_of_bins_is_refused_by_name():
    with pytest.raises(TypeError, match="no estimator 'auto'"):
        td.histogram([1, 2], "auto")


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_is_sought_and_counted(dtype):
    x = sample(300, dtype)
    compare("xp.isin(x, x[:7]), xp.isin(x, x[:0]), xp.unique(x, return_counts=True)", x)


def test_isin_among_many_with_repeats(device):
    rng = np.random.default_rng(0)
    compare("xp.isin(x, y)", rng.integers(0, 9000, (50, 41)) << 32, rng.integers(0, 9000, 5003) << 32, device=device)


def test_isin_compares_values_and_not_bits():
    x = np.array([np.nan, 0.0, -0.0, 1, np.inf], np.float32)
    compare("xp.isin(x, y), xp.unique(x, return_counts=True)", x, np.float32([np.nan] * 3 + [-0.0]))
    compare("xp.isin(x, y), xp.isin(y, x)", np.int32([-1, 255, 256, 3]), np.uint8([255, 0, 3]))


def test_repeat_by_counts_with_long_runs_and_gaps():
    counts = np.random.default_rng(0).integers(0, 3, 3001)
    counts[[0, 1, 7, -1]] = 0, 0, 20000, 0
    compare("xp.repeat(x, y), xp.repeat(x, 0 * y)", sample(3001), counts)


def test_long_integers_sort_whichever_of_their_bits_vary(device):
    low = np.random.default_rng(0).integers(0, 1 << 12, 20001)
    for x in (low, low << 40, low - 99, (low << 20) + (77 << 48)):
        compare("xp.argsort(x, kind='stable')", x, device=device)


@pytest.mark.parametrize(
    "items",
    [
        np.float32([-np.inf, *range(20), np.inf, np.nan]),
        np.float32([-3e38, -0.0, 0.0, *[1] * 20, 3e38]),
        np.repeat(np.arange(50) ** 3 / 7, 2),
        np.ones(20, np.float16),
        np.arange(99) ** 2 + 2**62,
        np.arange(-128, 128, 3).astype(np.int8),
    ],
    ids=lambda items: items.dtype.name,
)
def test_many_needles_are_guided_to_their_places(items):
    near = np.concatenate([items, items - 1, items + 1, -items])
    if items.dtype.kind == "f":
        near = np.append(near, np.array([np.nan, np.inf, -np.inf], items.dtype))
    compare("xp.searchsorted(x, y), xp.searchsorted(x, y, 'right')", items, np.resize(near, 1 << 17))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("ends", [(-4, 4), (1000.1, 1000.7), (0, 1e-30)])
def test_values_beside_even_edges_fall_on_their_own_side(dtype, ends):
    edges = np.linspace(*ends, 38).astype(dtype)
    x = (edges[:, None] + np.arange(-40, 41, dtype=dtype) * np.spacing(edges)[:, None]).ravel()
    counts, found = td.histogram(td.asarray(x, device="interpreter"), 37, ends)
    assert_same(counts, np.histogram(x, np.asarray(found))[0])
