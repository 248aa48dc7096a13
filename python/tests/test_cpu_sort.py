"""The CPU's own sort and partition, on keys that defeat each of their shortcuts."""

import numpy as np
import pytest

import treadle as td

DTYPES = ["int32", "uint64", "float32", "float64"]
# On both sides of the sizes of a network, of a tile, and of the longest segment for one thread.
SHAPES = [(1,), (2,), (257,), (70_001,), (300, 3), (19, 64), (9, 2048), (3, 2049), (2, 40_000), (2, (1 << 18) + 1)]


def awkward_keys(shape, dtype):
    generator = np.random.default_rng(sum(shape))
    words = np.dtype(f"uint{8 * np.dtype(dtype).itemsize}")
    bits = generator.integers(0, np.iinfo(words).max, shape, words, endpoint=True)
    yield bits.view(dtype)
    # Clusters within clusters, which take several rounds to tell apart.
    yield (bits >> generator.integers(0, 8 * words.itemsize, shape).astype(words)).view(dtype)
    yield (bits & words.type(1 << 8 * words.itemsize - 2 | 1 << 4 * words.itemsize | 7)).view(dtype)
    yield np.full(shape, 7, dtype)
    yield np.arange(np.prod(shape))[::-1].reshape(shape).astype(dtype)
    if np.dtype(dtype).kind == "f":
        normal = generator.standard_normal(shape).astype(dtype)
        yield normal
        special = np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf], dtype)
        yield np.where(generator.random(shape) < 0.1, generator.choice(special, shape), normal)


def assert_same_bits(ours, expected):
    assert np.asarray(ours).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", DTYPES)
def test_sorts_are_stable_to_the_bit(dtype):
    for shape in SHAPES:
        for x in awkward_keys(shape, dtype):
            order = np.argsort(x, kind="stable")
            assert_same_bits(td.sort(td.asarray(x, device="cpu")), np.take_along_axis(x, order, -1))
            if dtype == "float64":
                assert_same_bits(td.argsort(td.asarray(x, device="cpu")), order)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_descending_sorts_keep_equal_keys_in_order(dtype):
    for shape in [(70_001,), (5, 3000), (19, 64)]:
        for x in awkward_keys(shape, dtype):
            expected = np.sort(x[..., ::-1], kind="stable")[..., ::-1]
            assert_same_bits(td.sort(td.asarray(x, device="cpu"), descending=True), expected)


def test_a_sort_takes_a_count_from_the_device():
    x = np.random.default_rng(0).standard_normal(100_000).astype("float32")
    own = td.asarray(x, device="cpu")
    for least in (-9, 2, 9):
        assert_same_bits(td.sort(own[own > least]), np.sort(x[x > least]))


@pytest.mark.parametrize("dtype", ["float32", "int64", "int16"])
@pytest.mark.parametrize("shape", [(70_001,), (3, 40_000), (19, 64), (40, 3)])
def test_partitions_keep_the_order_on_each_side(shape, dtype):
    for x in awkward_keys(shape, dtype):
        order = np.argsort(x, kind="stable")
        for rank in (0, shape[-1] // 3, shape[-1] - 1):
            expected = np.concatenate([np.sort(part) for part in np.split(order, [rank, rank + 1], -1)], -1)
            assert_same_bits(td.argpartition(td.asarray(x, device="cpu"), rank), expected)
            assert_same_bits(td.partition(td.asarray(x, device="cpu"), rank), np.take_along_axis(x, expected, -1))


@pytest.mark.parametrize("shape", [(8, 1), (19, 5), (9, 1024)])
def test_short_rows_have_their_order_statistics(shape):
    for x in awkward_keys(shape, "float32"):
        fractions = [0, 0.3, 1]
        ours = td.quantile(td.asarray(x, device="cpu"), fractions, axis=1, method="lower")
        np.testing.assert_array_equal(np.asarray(ours), np.quantile(x, fractions, axis=1, method="lower"))
