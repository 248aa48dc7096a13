import numpy as np
import pytest
import scipy.special
from against_numpy import assert_same, compare, sample

import treadle as td

WEIGHTS = np.array([1, 3, 2, 0, 5, 1, 2])


@pytest.mark.parametrize(
    "expression",
    [
        "xp.average(x), xp.average(x, 1, y, True), xp.average(x, weights=x * x, keepdims=True)",
        "xp.cov(x), xp.cov(x[0]), xp.cov(x[0], x[1], bias=True), xp.cov(x.T, rowvar=False, fweights=y, aweights=y + 0.5)",
        "xp.corrcoef(x), xp.corrcoef(x[0, ::2], x[1, ::2])",
        "xp.interp(x * 9, xp.cumsum(y + 1) - 9, x[0]), xp.interp(x, y[:1], y[:1], -1, 7), xp.interp(x * 9, x[1], x[0], period=4)",
        "xp.polyval(y, x), xp.polyval(y[:0], x), xp.polyder(y, 2), xp.polyder(y[:1]), xp.polyint(x[0], 2, [1, 2]), xp.polyint(y)",
    ],
)
def test_results_are_numpys(device, expression):
    compare(expression, sample((3, 7), "float64"), WEIGHTS, device=device, atol=1e-13)


def test_complex_variables_have_numpys_covariances():
    compare(
        "xp.cov(x), xp.corrcoef(x), xp.average(x, 1, y), xp.polyval(x[0], x)",
        sample((3, 7), "complex128"),
        WEIGHTS,
        atol=1e-12,
    )


def test_a_covariance_of_f32_survives_a_large_offset(device):
    x = (sample((2, 5000)) + 1e4).astype(np.float32)
    np.testing.assert_allclose(np.asarray(td.cov(td.asarray(x, device=device), dtype=td.float32)), np.cov(x), atol=1e-4)


def test_a_fit_is_numpys():
    compare(
        "xp.polyfit(x[0], x[1], 3), xp.polyfit(x[0], x[1:].T, 2, w=y)", sample((3, 7), "float64"), WEIGHTS, atol=1e-11
    )


@pytest.mark.parametrize(("dtype", "unit"), [("float32", 1), ("float64", 2.0**300), ("float64", 2.0**-300)])
def test_a_fit_keeps_every_power_whatever_the_number_and_size_of_the_points(device, dtype, unit):
    td.set_strict(False)
    x = np.resize(np.arange(100, 110), 50_000)
    fit = td.polyfit(
        td.asarray((x * unit).astype(dtype), device=device), td.asarray(x**2 + 3 * x + 2, device=device), 2
    )
    np.testing.assert_allclose(np.asarray(fit), [unit**-2, 3 / unit, 2], 1e-6)


@pytest.mark.parametrize("name", ["erf", "erfc", "erfinv", "factorial", "gamma", "gammaln"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_special_functions_are_scipys(name, dtype):
    x = np.array([-2.5, -0.75, 0, 0.25, 1, 3, 7.5, 20, np.inf, np.nan], dtype)
    theirs = getattr(scipy.special, name)(x.astype(float)).astype(getattr(scipy.special, name)(x).dtype)
    assert_same(getattr(td.special, name)(td.asarray(x, device="interpreter")), theirs, ulps=16)


def test_factorials_of_integers_are_whole(device):
    assert td.special.factorial(td.asarray([-1, 0, 5, 20], device=device)).tolist() == [0, 1, 120, 2432902008176640000]


def test_bad_weights_are_named():
    x = td.asarray(sample((3, 7)), device="interpreter")
    with pytest.raises(ValueError, match="fit neither"):
        td.average(x, 0, WEIGHTS)
    with pytest.raises(td.ExecutionError, match="sum to 0"):
        td.average(x, 1, WEIGHTS * 0).tolist()
    with pytest.raises(td.ExecutionError, match="negative"):
        td.cov(x, aweights=-WEIGHTS).tolist()
