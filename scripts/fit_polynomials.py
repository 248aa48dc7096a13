"""Writes the polynomials of the maths library. Needs mpmath.

python scripts/fit_polynomials.py | clang-format > src/lang/math/fits.hpp
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp  # type: ignore[import-not-found,import-untyped,unused-ignore]

mp.mp.dps = 80
NODES = 96
DIGITS = (24, 53)


class Fit(NamedTuple):
    name: str
    meaning: str
    function: Callable[[Any], Any]
    low: float
    high: tuple[float, float]  # For f32 and for f64.
    tolerance: Callable[[int], float]  # Of the absolute error, given the format's digits.
    centred: bool = False


def places(count: float) -> Callable[[int], float]:
    return lambda digits: count * 2.0**-digits


def odd_tail(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def scaled_erfc(t: Any) -> Any:
    x = 3 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x) - 1


def erfinv_ratio(w: Any) -> Any:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def stirling_tail(z: Any) -> Any:
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def hankel_factors(order: int, z: Any) -> tuple[Any, Any]:
    """P and x Q, where J + iY is sqrt(2 / (pi x)) (P + iQ) exp(i (x - (2 order + 1) pi / 4))."""
    x = 1 / mp.sqrt(z)
    both = mp.hankel1(order, x) * mp.sqrt(mp.pi * x / 2) * mp.expj((2 * order + 1) * mp.pi / 4 - x)
    return both.real, x * both.imag


FITS = [
    Fit(
        "exp",
        "(e^x - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        -0.35,
        (0.35, 0.35),
        places(0.5),
    ),
    Fit("exp2", "(2^x - 1) / x", lambda x: mp.expm1(x * mp.ln2) / x, -0.501, (0.501, 0.501), places(0.3)),
    Fit(
        "log",
        "(x - ln(1 + x)) / x^2",
        lambda x: (x - mp.log1p(x)) / x**2,
        -0.293,
        (0.4143, 0.4143),
        places(0.6),
    ),
    Fit("sin", "(sin(x) - x) / x^3, of x^2", odd_tail(mp.sin), 0, (0.62, 0.62), places(0.5)),
    Fit("cos", "(cos(x) - 1) / x^2, of x^2", lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, 0, (0.62, 0.62), places(0.5)),
    Fit(
        "tan",
        "(tan(x) - x) / x^3, of x^2",
        odd_tail(mp.tan),
        0,
        (0.62, 0.62),
        places(0.4),
    ),
    Fit(
        "asin",
        "(asin(x) - x) / x^3, of x^2",
        odd_tail(mp.asin),
        0,
        (0.25, 0.25),
        places(0.5),
    ),
    Fit("atan", "(atan(x) - x) / x^3, of x^2", odd_tail(mp.atan), 0, (1, 1), places(0.4)),
    Fit(
        "tanh",
        "(tanh(x) - x) / x^3, of x^2",
        odd_tail(mp.tanh),
        0,
        (0.391, 0.391),
        places(1),
    ),
    Fit(
        "cbrt",
        "cbrt(x), to half the digits",
        mp.cbrt,
        1,
        (2, 2),
        lambda digits: 2.0 ** (-digits / 2 - 2),
        True,
    ),
    Fit(
        "erf",
        "erf(x) / x - 1, of x^2",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        0,
        (1, 1),
        places(0.2),
    ),
    Fit(
        "log_erfc",
        "ln(erfc(x)) + x^2",
        lambda x: mp.log(mp.erfc(x)) + x * x,
        1,
        (4, 6),
        places(2),
        True,
    ),
    Fit(
        "erfc",
        "erfc(x) e^(x^2) (1 + 2x) - 1, of (x - 3) / (x + 3)",
        scaled_erfc,
        -0.5,
        (0.58, 0.81),
        places(0.3),
    ),
    Fit(
        "erfinv",
        "erfinv(x) / x, of w = -ln(1 - x^2)",
        erfinv_ratio,
        0,
        (4, 4),
        places(0.3),
        True,
    ),
    Fit(
        "erfinv_tail",
        "erfinv(x) / x, of sqrt(w)",
        lambda v: erfinv_ratio(v * v),
        2,
        (4, 6.0625),
        places(0.6),
        True,
    ),
    Fit(
        "lgamma_1",
        "lgamma(1 + x) / x",
        lambda x: mp.loggamma(1 + x) / x,
        -0.5,
        (0.5, 0.5),
        places(0.1),
    ),
    Fit(
        "lgamma_2",
        "lgamma(2 + x) / x",
        lambda x: mp.loggamma(2 + x) / x,
        -0.5,
        (0.5, 0.5),
        places(0.1),
    ),
    Fit(
        "stirling",
        "x times what Stirling's formula lacks, of 1 / x^2",
        stirling_tail,
        0,
        (0.018, 0.018),
        places(0.2),
    ),
    Fit("j0", "J0(x), of x^2", lambda z: mp.besselj(0, mp.sqrt(z)), 0, (25, 25), places(0.2), True),
    Fit("j1", "J1(x) / x, of x^2", lambda z: mp.besselj(1, mp.sqrt(z)) / mp.sqrt(z), 0, (25, 25), places(0.1), True),
    Fit(
        "hankel_p0", "Hankel's P of order 0, of 1 / x^2", lambda z: hankel_factors(0, z)[0], 0, (0.04, 0.04), places(1)
    ),
    Fit("hankel_q0", "x times his Q, of 1 / x^2", lambda z: hankel_factors(0, z)[1], 0, (0.04, 0.04), places(4)),
    Fit(
        "hankel_p1", "Hankel's P of order 1, of 1 / x^2", lambda z: hankel_factors(1, z)[0], 0, (0.04, 0.04), places(1)
    ),
    Fit("hankel_q1", "x times his Q, of 1 / x^2", lambda z: hankel_factors(1, z)[1], 0, (0.04, 0.04), places(4)),
]


def coefficients(fit: Fit, high: float, digits: int) -> tuple[float, list[Any]]:
    """The centre and the powers' coefficients of the shortest Chebyshev series that is within the tolerance."""
    middle, radius = (mp.mpf(high) + fit.low) / 2, (mp.mpf(high) - fit.low) / 2
    angles = [mp.pi * (k + 0.5) / NODES for k in range(NODES)]
    values = [fit.function(middle + radius * mp.cos(angle)) for angle in angles]
    series = [2 * mp.fdot(values, [mp.cos(n * angle) for angle in angles]) / NODES for n in range(NODES)]
    series[0] /= 2
    count = next(n for n in range(1, NODES) if mp.fsum(series[n:], absolute=True) < fit.tolerance(digits))

    centre = middle if fit.centred else 0
    offset = (centre - middle) / radius
    zero = [mp.mpf(0)] * count
    total, current, previous = (
        zero,
        [mp.mpf(1), *zero[1:]],
        [offset, 1 / radius, *zero[2:]],
    )
    for weight in series[:count]:
        total = [t + weight * c for t, c in zip(total, current, strict=True)]
        terms = zip(current, [0, *current[:-1]], previous, strict=True)
        previous, current = (
            current,
            [2 * (offset * c + lower / radius) - p for c, lower, p in terms],
        )
    return float(centre), total


def main() -> None:
    print("// Truncated Chebyshev series, for f32 and for f64. Written by scripts/fit_polynomials.py.")
    print('#pragma once\n\n#include "lang/math/support.hpp"\n')
    print("// NOLINTBEGIN(modernize-use-std-numbers): a coefficient near a constant is not that constant.")
    print("namespace treadle::lang::fits {")
    for fit in FITS:
        forms = []
        for high, digits in zip(fit.high, DIGITS, strict=True):
            centre, terms = coefficients(fit, high, digits)
            texts = [f"{float(term):.9g}" if digits == DIGITS[0] else repr(float(term)) for term in terms]
            forms.append(f"{{{centre:g}, {{{', '.join(texts)}}}}}")
        print(f"\n/// {fit.meaning}\ninline constexpr Fit {fit.name} = {{{', '.join(forms)}}};")
    print("\n}  // namespace treadle::lang::fits\n// NOLINTEND(modernize-use-std-numbers)")


if __name__ == "__main__":
    main()
