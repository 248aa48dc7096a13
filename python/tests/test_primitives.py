import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as td
from treadle import primitives


@pytest.fixture(params=["whole", "masked", "empty"])
def pairs(request, device):
    """Keys and values, as Treadle's arrays and as NumPy's. The length of masked ones is on the device."""
    random = np.random.default_rng(3)
    size = 0 if request.param == "empty" else 5000
    keys, values = random.integers(0, 3, size, np.int32), random.integers(-99, 99, size, np.int32)
    ours = td.asarray(keys, device=device), td.asarray(values, device=device)
    if request.param != "masked":
        return *ours, keys, values
    mask = ours[1] > 0
    return ours[0][mask], ours[1][mask], keys[values > 0], values[values > 0]


def runs_of(keys, values):
    return [[value for _, value in run] for _, run in itertools.groupby(zip(keys, values), lambda pair: pair[0])]


def scans_of(parts, initial=None):
    return [total for part in parts for total in list(itertools.accumulate(part, initial=initial))[: len(part)]]


def test_reduce_and_scans(pairs):
    _, x, _, items = pairs
    assert primitives.reduce(x).item() == items.sum()
    assert primitives.inclusive_scan(x, "max").tolist() == np.maximum.accumulate(items).tolist()
    assert (primitives.exclusive_scan(x * 2) + 1).tolist() == (2 * (items.cumsum() - items) + 1).tolist()


def test_select_and_partition(pairs):
    k, x, keys, items = pairs
    assert primitives.select(x, k == 1).tolist() == items[keys == 1].tolist()
    parted, count = primitives.partition(x, k == 1)
    assert (parted.tolist(), count.item()) == ([*items[keys == 1], *items[keys != 1]], (keys == 1).sum())


def test_runs(pairs):
    k, x, keys, items = pairs
    firsts, runs = [key for key, _ in itertools.groupby(keys)], runs_of(keys, items)
    assert primitives.unique(k).tolist() == firsts
    assert [part.tolist() for part in primitives.run_length_encode(k)] == [firsts, list(map(len, runs))]
    assert [part.tolist() for part in primitives.reduce_by_key(k, x, "min")] == [firsts, list(map(min, runs))]
    assert primitives.inclusive_scan_by_key(k, x).tolist() == scans_of(runs)
    assert primitives.exclusive_scan_by_key(k, x).tolist() == scans_of(runs, 0)


def test_segments(pairs):
    _, x, _, items = pairs
    offsets = [0, 0, len(items) // 100, len(items) // 2, len(items)]
    segments = [items[begin:end].tolist() for begin, end in itertools.pairwise(offsets)]
    assert primitives.segmented_reduce(x, offsets).tolist() == list(map(sum, segments))
    assert primitives.segmented_inclusive_scan(x, offsets).tolist() == scans_of(segments)
    assert primitives.segmented_exclusive_scan(x, offsets).tolist() == scans_of(segments, 0)
    assert primitives.segmented_sort(x, offsets).tolist() == [item for part in segments for item in sorted(part)]


def test_orders(pairs):
    k, x, keys, items = pairs
    order = np.argsort(-items, kind="stable")
    assert [part.tolist() for part in primitives.top_k(x, 7)] == [items[order[:7]].tolist(), order[:7].tolist()]
    assert primitives.top_k(x, 0)[0].tolist() == []
    sorted_keys, moved = primitives.sort_pairs(k, x)
    assert primitives.merge(sorted_keys, np.int32([1, 5])).tolist() == sorted([*keys, 1, 5])
    assert moved.tolist() == items[np.argsort(keys, kind="stable")].tolist()


def test_histograms(pairs):
    k, x, keys, items = pairs
    assert_array_equal(np.asarray(primitives.histogram(k, 2)), np.bincount(keys, minlength=3)[:2], strict=True)
    expected = np.histogram(items.astype(np.float32), 7, (-50, 50))[0]
    assert_array_equal(np.asarray(primitives.histogram(x.astype(td.float32), 7, (-50, 50))), expected)


def test_a_count_stays_on_the_device(device):
    x = td.asarray(np.int32([4, 4, 0, 7, 7, 7, 4]), device=device)
    before = td.counters()["readbacks"]
    values, lengths = primitives.run_length_encode(x[x > 0])
    total = primitives.reduce(values * lengths)
    td.eval(total)
    assert td.counters()["readbacks"] == before
    assert total.item() == 33


def test_each_nan_is_a_run(device):
    _, lengths = primitives.run_length_encode(td.asarray([np.nan, np.nan, 1, 1], td.float32, device=device))
    assert lengths.tolist() == [1, 1, 2]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: primitives.reduce([1], "mean"), ValueError, "not 'mean'"),
        (lambda: primitives.reduce([True]), TypeError, "does not take bool"),
        (lambda: primitives.unique([[1]]), ValueError, r"one axis, not the shape \(1, 1\)"),
        (lambda: primitives.unique([1j]), TypeError, "real items"),
        (lambda: primitives.sort_pairs([1, 2], [1]), ValueError, "lengths 2 and 1"),
        (lambda: primitives.select([1], [1]), TypeError, "flags are bools"),
        (lambda: primitives.merge([1], [1.0]), TypeError, "int64 and float64"),
        (lambda: primitives.top_k([1], 1.5), TypeError, "expected an integer"),
        (lambda: primitives.segmented_reduce([1, 2], [0, 3]).tolist(), td.ExecutionError, "offsets"),
        (lambda: td.bytes.sliding_entropy([1], 1), TypeError, "uint8"),
        (lambda: td.bytes.sliding_entropy(b"ab", 1, 0), ValueError, "stride"),
        (lambda: td.bytes.sliding_entropy(b"ab", -1), ValueError, "negative"),
    ],
)
def test_wrong_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_sliding_entropy(device):
    data = np.random.default_rng(4).integers(0, 16, 1000, np.uint8)
    shares = [np.unique(data[at : at + 64], return_counts=True)[1] / 64 for at in range(0, 937, 5)]
    x = td.asarray(data, device=device)
    expected = [-(share * np.log2(share)).sum() for share in shares]
    assert_allclose(np.asarray(td.bytes.sliding_entropy(x, 64, 5)), expected, atol=1e-5)
    assert td.bytes.sliding_entropy(x, 1001).shape == (0,)
