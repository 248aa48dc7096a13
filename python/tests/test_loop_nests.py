"""The CPU's loop nests: short axes run across a long one, and rows are folded with a last vector that overlaps."""

import numpy as np
import pytest

import treadle as td


def whole_numbers(*shape):
    """Floats whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-50, 50, shape).astype(np.float32)


def check(program, *arrays):
    got = program(td, *(td.asarray(x, device="cpu") for x in arrays))
    np.testing.assert_array_equal(np.asarray(got), program(np, *arrays))


@pytest.mark.parametrize("length", [1, 3, 31, 32, 33, 100, 1_055, 1_056, 2_100])
def test_rows_of_every_length_are_reduced(length):
    x = whole_numbers(1_100 if length < 200 else 70, length)
    check(lambda xp, x: x.sum(axis=1), x)
    check(lambda xp, x: x.argmax(axis=1), x)
    check(lambda xp, x, v: xp.abs(x - v).max(axis=1), x, x[0])


@pytest.mark.parametrize(
    ("program", "shape"),
    [
        (lambda xp, x: x * x[0] + x[:, :1], (5_001, 3)),
        (lambda xp, x: x.transpose(0, 2, 1).ravel() + 1, (1_001, 3, 5)),
        (lambda xp, x: xp.repeat(xp.repeat(x, 3, axis=0), 2, axis=1) + 1, (41, 53)),
        (lambda xp, x: x.reshape(-1, 11, 2, 23, 2).max(axis=(2, 4)), (40, 22, 46)),
        (lambda xp, x: ((x[:, None] - x[:5]) ** 2).sum(axis=2), (701, 7)),
        (lambda xp, x: x @ x, (601, 3, 3)),
        (lambda xp, x: xp.cross(x, x[::-1]), (1_999, 3)),
        (lambda xp, x: xp.roll(x, (5, -11), axis=(0, 1)), (70, 301)),
        (lambda xp, x: xp.pad(x, ((2, 3), (40, 7)), mode="reflect"), (70, 30)),
        (lambda xp, x: (xp.pad(x, 1)[2:, :-2] * x).sum(), (70, 301)),
        (lambda xp, x: xp.isin(x, x[0, :5]), (3_001, 7)),
        (lambda xp, x: x[x[:, 0] > 0], (3_001, 5)),
        (lambda xp, x: xp.stack(xp.nonzero(x > 10)), (3_001, 3, 2)),
    ],
)
def test_short_axes_and_positions_that_are_linear_in_pieces(program, shape):
    check(program, whole_numbers(*shape))


@pytest.mark.parametrize(("narrow", "wide"), [(np.float32, np.float64), (np.complex64, np.complex128)])
def test_a_cast_rounds_although_the_next_one_widens_again(narrow, wide):
    check(lambda xp, x: x.astype(narrow).astype(wide), whole_numbers(10_001).astype(wide) / 3)


def test_an_update_of_short_rows_in_place_reads_each_item_before_it_is_written():
    def scale(xp, x):
        x = x.copy()
        x *= xp.arange(3, dtype=x.dtype, device=x.device)
        x[:, 1:] += 1
        return x

    check(scale, whole_numbers(5_001, 3))


@pytest.mark.parametrize("length", [33, 2_049, 40_000])
def test_a_softmax_is_right_whether_or_not_it_keeps_its_exponentials(length):
    x = whole_numbers(9, length) / 10

    def softmax(xp, x):
        powers = xp.exp(x - x.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    got = np.asarray(softmax(td, td.asarray(x, device="cpu")))
    np.testing.assert_allclose(got, softmax(np, x.astype(np.float64)), rtol=1e-5)
