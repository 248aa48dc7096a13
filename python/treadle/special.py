"""SciPy's special functions of real numbers."""

from treadle._core import Array, call
from treadle._typing import Operand

__all__ = ["erf", "erfc", "erfinv", "factorial", "gamma", "gammaln"]


def erf(x: Operand, /) -> Array:
    """The error function."""
    return call("special.erf", x)


def erfc(x: Operand, /) -> Array:
    """1 - erf(x), with no loss of digits."""
    return call("special.erfc", x)


def erfinv(y: Operand, /) -> Array:
    """The inverse of erf()."""
    return call("special.erfinv", y)


def gamma(x: Operand, /) -> Array:
    """The gamma function."""
    return call("special.gamma", x)


def gammaln(x: Operand, /) -> Array:
    """The logarithm of abs(gamma(x))."""
    return call("special.gammaln", x)


def factorial(n: Operand) -> Array:
    """gamma(n + 1) as a float, and 0 for a negative n."""
    return call("special.factorial", n)
