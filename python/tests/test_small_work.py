"""Scalars and small arrays on the host run at once, and loops of larger steps replay their launches."""

import contextlib
import itertools
import operator

import numpy as np
import pytest
from against_numpy import DTYPES, assert_same, sample
from counting import spending
from numpy.testing import assert_array_equal

import treadle as td
from treadle import lang

OPERATORS = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
    "lt",
    "le",
    "eq",
    "ne",
    "gt",
    "ge",
]


def outcome(function, *operands):
    try:
        with np.errstate(all="ignore"):
            return np.asarray(function(*operands))
    except (TypeError, OverflowError) as error:
        return type(error).__mro__[-4]


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_on_scalars_give_numpys_types_and_values(name):
    function = getattr(operator, name)
    theirs = [np.array([5]).astype(dtype)[0] for dtype in ("bool", "uint8", "int32", "uint64", "float32", "complex64")]
    ours = [td.asarray(x)[()] for x in theirs]
    numbers = [3, -2, 300, 1.5, True]
    for (a, x), (b, y) in itertools.product(zip(theirs + numbers, ours + numbers, strict=True), repeat=2):
        if isinstance(x, td.Scalar) or isinstance(y, td.Scalar):
            expected, result = outcome(function, a, b), outcome(function, x, y)
            if isinstance(expected, type):
                assert result is expected, (a, b)
            else:
                assert_same(result, expected, label=f"{a!r} {name} {b!r}")


def test_a_hot_scalar_operation_gives_the_same_bits_once_it_is_compiled():
    x = td.float32(0.7)
    assert len({float(td.exp(x) / 3) for _ in range(40_000)}) == 1


@pytest.mark.parametrize("place", ["auto", "cpu"])
def test_a_loop_over_items_and_short_slices_launches_nothing(place):
    def factor(xp, a):
        for i in range(len(a)):
            for j in range(i):
                a[i, j] -= a[i, :j] @ a[:j, j] if j else 0
                a[i, j] /= a[j, j]
            a[i, i:] -= xp.dot(a[i, :i], a[:i, i:]) if i else 0
        return max(a[k, k] for k in range(len(a)))

    expected = sample((12, 12), "float64") + 9 * np.eye(12)
    a = td.asarray(expected, device=place)
    with spending() as spent:
        largest = factor(td, a)
    assert spent["launches"] == 0 and largest.device == a.device
    assert float(largest) == pytest.approx(factor(np, expected))
    np.testing.assert_allclose(a, expected)


def test_a_loop_over_the_items_of_a_large_pending_array_leaves_the_graph():
    x = td.arange(100_000) * 2
    with spending() as spent:
        for k in range(1, 500):
            x[k] += x[k - 1]
    assert spent["launches"] < 40
    assert x[499] == 499 * 500


@pytest.mark.parametrize("dtype", DTYPES)
def test_writes_in_place_reach_no_copy_and_no_pending_reader(dtype):
    expected = sample((100, 101), dtype)
    x = td.asarray(expected)
    copy, doubled, row, item = x.copy(), x + x, x[1].copy(), x[1, 2]
    for target in x, expected:
        target[1] = target[2]
        target[1, 2] = 1
        target[3, 1:] = target[3, :-1]
        target[:, 4] *= target[::-1, 4]
        target[5, [1, 1, 3]] = target[6, :3]
    assert_same(x, expected)
    original = sample((100, 101), dtype)
    assert_same([copy, doubled, row, item], [original, original + original, original[1], original[1, 2]])


def test_a_changed_array_forgets_its_range_and_its_count():
    at, mask, x = td.asarray([0, 1]), td.asarray(np.ones(9000, bool)), td.arange(9000)
    kept = x[mask]
    assert x[at].tolist() == [0, 1] and len(kept) == 9000
    td.eval(kept)
    at[1], mask[0] = 9000, False
    assert len(x[mask]) == 8999
    with pytest.raises(IndexError):
        x[at].tolist()


@pytest.mark.parametrize("length", [9, 20_000])
def test_a_few_indices_read_and_write_as_numpys_do(length):
    expected = np.arange(length, dtype=np.int16)
    x = td.asarray(expected, device="cpu")
    before = x * 1
    for indices in [3, 1, 3], [-1, 0], []:
        at = np.array(indices, np.int64)
        x[td.asarray(at, device="cpu")] = expected[at] = 7 + len(at)
        assert_array_equal(x[td.asarray(at, device="cpu")], expected[at])
    with pytest.raises(IndexError):
        x[td.asarray([0, length], device="cpu")] = 1
    with pytest.raises(OverflowError):
        x[td.asarray([0], device="cpu")] = 1 << 20
    assert_array_equal(x, expected)
    assert_array_equal(before, np.arange(length))


@pytest.mark.parametrize("length", [10, 20_000])
def test_no_shortcut_hides_a_failed_launch(length):
    @td.kernel
    def fail(y):
        y[lang.global_index()] = 5
        assert lang.global_index() < 3

    def written(y, key):
        y[key] = 1
        return y[2]

    at = td.asarray([1, 2], device="cpu")
    for access in lambda y: y[1], lambda y: y[at], lambda y: y + 1, lambda y: written(y, 1), lambda y: written(y, at):
        y = td.zeros(length, td.float32, device="cpu")
        fail[10](y)
        for _ in range(2):
            with pytest.raises(td.ExecutionError):
                np.asarray(access(y))
        with contextlib.suppress(td.ExecutionError):
            td.synchronize()


def test_the_limit_decides_what_is_recorded():
    x = td.asarray(np.ones(100))
    assert td.explain(x + 1) == "Nothing to run.\n"
    assert td.set_eager_limit(99) == 8192
    assert "elementwise over 100 items" in td.explain(x + 1)
    with pytest.raises(ValueError, match="negative"):
        td.set_eager_limit(-1)


def test_single_items_of_a_device_array_are_soon_read_from_one_copy():
    x = td.asarray(np.arange(100, dtype=np.int32), device="webgpu")
    with spending() as spent:
        assert [int(x[k] + 1 if k > 20 else x[k]) for k in range(100)] == [k + (k > 20) for k in range(100)]
    assert spent["readbacks"] < 12
    x[50] = -1
    assert x[50] == -1


@pytest.mark.parametrize("keeps_frames", [False, True])
def test_a_long_loop_of_writes_gives_numpys_result_and_copies_nothing(device, keeps_frames):
    def run(u, source):
        frames = []
        for step in range(150):
            u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] + source[1:-1, 1:-1]) // (
                4 + step // 120
            )
            u[0] = u[1]
            u[:, -1] = 7
            if keeps_frames and step % 37 == 0:
                frames.append(u.copy())
        return [u, source, *frames]

    start, source = sample((70, 71), "int32"), sample((70, 71), "int32", 1)
    u, uploaded = td.asarray(start, device=device), td.asarray(source, device=device)
    with spending() as spent:
        ours = run(u, uploaded)
        td.eval(*ours)
    for pair in zip(ours, run(start, source), strict=True):
        assert_array_equal(*pair)
    assert keeps_frames or spent["copied_bytes"] == 0
    assert spent["launches"] <= 2 * 150 + 8


def test_an_assignment_through_a_mask_of_what_it_selects_reads_no_count(device):
    expected, other = sample((30, 31), "int32"), sample((30, 31), "int32", 1)
    x, y = td.asarray(expected, device=device), td.asarray(other, device=device)
    with spending() as spent:
        x[x > 0] = x[x > 0] * 2
        odd = x % 2 == 1
        x[odd] += y[odd] ** 2
        td.eval(x)
    assert (spent["launches"], spent["readbacks"]) == (1, 0)
    expected[expected > 0] *= 2
    expected[expected % 2 == 1] += other[expected % 2 == 1] ** 2
    assert_array_equal(x, expected)
