"""Python functions as elementwise operations, and as the operators of reductions and scans."""

import cmath
import functools
import itertools
from typing import NamedTuple

import numpy as np
import pytest
from counting import spending

import treadle as td


@td.formula
def soft_clip(x, limit):
    if abs(x) <= limit:
        return x
    return limit if x > 0 else -limit


@td.formula
def collatz_steps(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def test_a_formula_fuses_with_its_neighbours(device):
    td.set_eager_limit(0)
    items = np.linspace(-3, 3, 5000, dtype=np.float32)
    x = td.asarray(items, device=device)
    td.eval(x)
    with spending() as spent:
        y = soft_clip(x * 2, 1.5) + 1
        td.eval(y)
    assert spent["launches"] == 1
    np.testing.assert_allclose(y, np.clip(items * 2, -1.5, 1.5) + 1)
    with spending() as spent:
        td.eval(soft_clip(x * 2, 0.25) + 1)
    assert spent["compiles"] == 0


def test_a_loop_never_meets_items_that_a_mask_dropped(device):
    """For 0 it would not end."""
    n = td.asarray([0, 6, 0, 7] * 700, td.int32, device=device)
    assert int(collatz_steps(n[n > 0]).sum()) == 700 * (8 + 16)
    assert td.concat([collatz_steps(n[1::2]), n])[:2].tolist() == [8, 16]


def test_a_formula_takes_and_gives_complex_numbers(device):
    @td.formula
    def twisted(z, w):
        return cmath.exp(z) / w if z.real > 0 else z**w, abs(z)

    items = np.array([1 + 2j, -1 + 0.5j, 0.25j], np.complex64)
    values, sizes = twisted(td.asarray(items, device=device), 2 - 1j)
    assert (values.dtype, sizes.dtype) == (td.complex64, td.float32)
    np.testing.assert_allclose(values, [twisted(complex(z), 2 - 1j)[0] for z in items], rtol=1e-5)


def gcd(a, b):
    while b:
        a, b = b, a % b
    return a


@pytest.mark.parametrize("identity", [None, 0])
def test_a_function_reduces_and_scans_along_any_axis(device, identity):
    items = np.random.default_rng(1).integers(1, 5, (3, 700), np.int32) * np.array([[6], [10], [15]], np.int32)
    x, formula = td.asarray(items, device=device), td.formula(gcd, identity=identity)
    for axis in 0, -1:
        np.testing.assert_array_equal(formula.reduce(x, axis), np.gcd.reduce(items, axis), strict=True)
    np.testing.assert_array_equal(formula.accumulate(x, 1), np.gcd.accumulate(items, 1), strict=True)
    assert formula.reduce(x[:2], axis=None) == 2


class Line(NamedTuple):
    slope: int
    offset: int


def test_an_operator_on_records_need_not_commute(device):
    @td.formula
    def composed(first, second):
        return Line(first.slope * second.slope % 101, (first.offset * second.slope + second.offset) % 101)

    slopes, offsets = np.random.default_rng(2).integers(1, 101, (2, 5000), np.int32)
    lines = list(map(Line, slopes.tolist(), offsets.tolist()))
    given = Line(td.asarray(slopes, device=device), td.asarray(offsets, device=device))
    assert composed.accumulate(given).offset.tolist() == [
        one.offset for one in itertools.accumulate(lines, composed.__wrapped__)
    ]
    assert composed.reduce(given) == functools.reduce(composed.__wrapped__, lines)


def test_mistakes_in_operators_are_named():
    x = td.zeros(0, td.int32, device="interpreter")
    assert td.formula(gcd, identity=0).reduce(x) == 0
    with pytest.raises(ValueError, match="give td.formula.. an identity"):
        td.formula(gcd).reduce(x)
    with pytest.raises(TypeError, match="returns an item like"):
        td.formula(lambda a, b: (a, b), identity=0).reduce(x)
    with pytest.raises(td.KernelError, match="expected i32 but got f32"):
        td.formula(lambda a, b: a / b, identity=1).reduce(x)
    with pytest.raises(np.exceptions.AxisError):
        td.formula(gcd).reduce(x, 1)


def test_arguments_can_keep_their_own_dtypes():
    chosen = td.formula(lambda ids, weights: ids if weights > 0 else -1, promote=False)
    assert chosen(td.asarray([2**60 + 1, 5]), td.asarray([1, -1], td.float32)).tolist() == [2**60 + 1, -1]
