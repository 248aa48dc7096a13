"""Python's values as arguments are converted as NumPy converts them, or refused."""

from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from against_numpy import compare

import treadle as td

STORES = [
    "x[0] = v",
    "x[:] = v",
    "x[:] = [v, 1]",
    "x[[0, 1]] = (1, v)",
    "x[x == 0] = v",
    "x.fill(v)",
    "td.put(x, [0, 1], v)",
    "td.put(x, [0, 1], [1, v])",
    "td.put_along_axis(x, td.asarray([0], device='auto'), [v], 0)",
    "td.insert(x, 0, v)",
    "td.pad(x, 1, constant_values=v)",
    "td.pad(x, 1, constant_values=(0, v))",
    "td.full_like(x, v)",
    "td.full(2, v, x.dtype)",
]


@pytest.mark.parametrize(
    ("dtype", "value", "error"),
    [
        ("uint8", 300, OverflowError),
        ("uint8", -1, OverflowError),
        ("int8", 128.5, OverflowError),
        ("int64", 2.0**63, OverflowError),
        ("int64", 2**64, OverflowError),
        ("int64", np.inf, OverflowError),
        ("int64", np.nan, ValueError),
    ],
)
def test_a_python_value_that_does_not_fit_is_not_stored(device, dtype, value, error):
    x = td.zeros(2, dtype, device=device)
    for statement in STORES:
        with pytest.raises(error):
            exec(statement, {"td": td, "x": x, "v": value})  # noqa: S102
    assert x.tolist() == [0, 0]


def test_a_value_that_fits_is_stored_without_a_detour_through_floats(device):
    x = td.zeros(4, td.uint64, device=device)
    x[:3] = [2**64 - 1, 2**53 + 1, 1.9]
    x[3] = -0.5
    assert x.tolist() == [2**64 - 1, 2**53 + 1, 1, 0]


def test_a_numpy_scalar_must_fit_and_an_array_is_cast(device):
    x = td.zeros(2, td.int8, device=device)
    with pytest.raises(ValueError, match="NaN"):
        x[0] = np.float64("nan")
    x[:] = np.array([300, -1])
    assert x.tolist() == [44, -1]


def test_a_ufuncs_dtype_names_its_result(device):
    x, y = td.asarray([1, 2], device=device), td.asarray([3, 2], device=device)
    assert np.equal(x, y, dtype=bool).tolist() == [False, True]
    assert np.less(x, 1.5, dtype=bool).tolist() == [True, False]
    assert np.isnan(x * np.nan, dtype=bool).tolist() == [True, True]
    compare("np.add(x, x, dtype='int16'), np.ldexp(x, x // 50, dtype='float32')", np.int8([100]), device=device)
    compare("np.abs(x, dtype='float64')", np.complex64([3 + 4j]), device=device)
    assert np.add(x, y, dtype=td.float16).dtype == td.float16
    with pytest.raises(TypeError):
        np.add(x * 0.5, y, dtype=int)


@pytest.mark.parametrize(
    "expression",
    [
        "xp.searchsorted(x, 0.7), xp.searchsorted(x, 0.1, 'right'), xp.searchsorted(x, 1e300), xp.searchsorted(x, np.nan)",
        "xp.searchsorted(y, 2.5), xp.searchsorted(y, -1, 'right'), xp.searchsorted(y, 256), xp.searchsorted(y, 2**70)",
        "xp.digitize(0.7, x), xp.digitize(0.1, x[::-1], True), xp.digitize(300, y)",
        "xp.isin(x, 0.7), xp.isin(0.7, x), xp.isin(y, 511), xp.isin(y, -1)",
        "xp.intersect1d(x, 0.7), xp.setdiff1d(x, 0.7), xp.setxor1d(0.7, x)",
        "xp.histogram(0.7, x)[0], xp.clip(0.7, x, None), xp.select([y > 2, y > 0], [x, 0.7], 0)",
        "y < 2**70, y == -(2**70), xp.greater(-(2**63) - 1, y)",
    ],
)
def test_a_python_number_is_compared_at_its_own_precision(device, expression):
    compare(expression, np.float32([0.1, 0.2, 0.7]), np.uint8([0, 2, 255]), device=device, ulps=0)


def test_a_search_for_a_number_is_exact_for_the_largest_integers(device):
    x = td.asarray([2**53, 2**53 + 1, 2**63 - 1], device=device)
    assert [td.searchsorted(x, v, "right").item() for v in (2.0**53, 2**53 + 1, 2**63 - 2, 2.0**63)] == [1, 2, 2, 3]


def test_equality_with_any_object_is_elementwise(device):
    x = td.asarray([1, 2], device=device)
    nothing = None
    assert [(x == nothing).tolist(), (nothing != x).tolist()] == [[False, False], [True, True]]
    assert np.equal(x, nothing).tolist() == (x == "text").tolist() == [False, False]
    assert (x == Fraction(2)).tolist() == (x == range(0, 4, 2)).tolist() == [False, True]
    assert (x[x > 1] != nothing).tolist() == [True]


def test_an_object_with_its_own_equality_gets_its_turn():
    x = td.asarray([1, 2], device="interpreter")
    assert (x == mock.ANY) is True
    assert x[0] == pytest.approx(1)
