"""The error bounds of the manual's table. SciPy in float64 is the reference, so its own error counts against them."""

import numpy as np
import pytest
from scipy import special

import treadle as td

RNG = np.random.default_rng(0)


def spread(low, high):
    """Evenly over the magnitudes."""
    return np.exp(RNG.uniform(np.log(low), np.log(high), 1500))


def both_signs(x):
    return x * RNG.choice([-1, 1], x.shape)


def relative(expected, *_):
    return abs(expected)


def exponential(expected, *_):
    return abs(expected) * (1 + abs(np.log(abs(expected))))


def at_least_one(expected, *_):
    return np.maximum(abs(expected), 1)


def envelope(expected, x):
    return np.maximum(abs(expected), 1 / np.sqrt(1 + abs(x)))


SHAPES = spread(1e-4, 1e5)
NEAR_SHAPES = abs(SHAPES + 3 * RNG.normal(size=SHAPES.size) * np.sqrt(SHAPES))
# The arguments, what the error is measured against, and its bound in epsilons.
BOUNDS = {
    "expit": ([both_signs(spread(1e-3, 80))], relative, 4),
    "logit": ([special.expit(both_signs(spread(1e-3, 15)))], relative, 4),
    "xlogy": ([spread(1e-3, 1e3), spread(1e-9, 1e9)], relative, 4),
    "xlog1py": ([spread(1e-3, 1e3), spread(1e-9, 1e9)], relative, 4),
    "erfcinv": ([np.r_[spread(1e-35, 1), 2 - spread(1e-6, 1)]], relative, 8),
    "ndtri": ([np.r_[spread(1e-35, 0.5), 1 - spread(1e-6, 0.5)]], relative, 8),
    "ndtr": ([both_signs(spread(1e-3, 12))], exponential, 8),
    "digamma": ([np.r_[spread(1e-9, 1e9), -spread(1e-3, 30)]], at_least_one, 16),
    "beta": ([spread(1e-3, 40), spread(1e-3, 40)], exponential, 64),
    "betaln": ([spread(1e-3, 8), spread(1e-3, 8)], at_least_one, 64),
    "gammainc": ([SHAPES, NEAR_SHAPES], exponential, 64),
    "gammaincc": ([SHAPES, NEAR_SHAPES], exponential, 256),
    **{name: ([both_signs(spread(1e-3, 80))], relative, 16) for name in ("i0", "i1", "i0e", "i1e")},
    **{name: ([spread(1e-3, 80)], relative, 16) for name in ("k0", "k1")},
    **{name: ([spread(1e-2, 1e4)], envelope, 16) for name in ("j0", "j1", "y0", "y1")},
}


def reference(name, arguments):
    wide = [x.astype(np.float64) for x in arguments]
    if name == "digamma":
        # SciPy's own reflection loses digits near the poles.
        (x,) = wide
        return np.where(
            x < 0, special.digamma(1 + abs(x)) - np.pi / np.tan(np.pi * (x - np.rint(x))), special.digamma(x)
        )
    # SciPy's functions of any order keep the phase of a large argument, and those of a fixed order do not.
    return getattr(special, f"{name[0]}v")(int(name[1]), *wide) if name[0] in "jy" else getattr(special, name)(*wide)


def assert_within_bound(device, name):
    given, scale, bound = BOUNDS[name]
    for dtype in np.float32, np.float64:
        arguments = [x.astype(dtype) for x in given]
        found = np.asarray(getattr(td.special, name)(*(td.asarray(x, device=device) for x in arguments)))
        expected = reference(name, arguments)
        is_normal = abs(expected) > 1e-35
        errors = abs(found - expected)[is_normal] / scale(expected[is_normal], arguments[0][is_normal])
        worst = errors.max() / np.finfo(dtype).eps
        print(f"{name} in {dtype.__name__} on {device}: {worst:.1f}")
        assert found.dtype == dtype and worst <= bound


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("name", BOUNDS)
def test_a_function_is_within_its_bound(name):
    assert_within_bound("interpreter", name)


@pytest.mark.parametrize("name", ["erfcinv", "gammaincc", "y1"])
def test_the_longest_formulas_are_within_their_bounds_on_every_device(device, name):
    assert_within_bound(device, name)


def test_betaln_and_gammainc_keep_their_digits_at_huge_arguments():
    huge = np.array([1e6, 1e12, 1e200])
    np.testing.assert_allclose(td.special.betaln(huge, 2), -np.log(huge) - np.log1p(huge), rtol=1e-14)
    np.testing.assert_allclose(td.special.gammainc(huge, huge), 0.5 + 1 / (3 * np.sqrt(2 * np.pi * huge)), rtol=1e-11)
