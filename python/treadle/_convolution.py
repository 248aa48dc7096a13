"""NumPy's convolutions of vectors. treadle.signal has SciPy's."""

from treadle._core import Array, call
from treadle._typing import Operand

__all__ = ["convolve", "correlate"]


def convolve(a: Operand, v: Operand, mode: str = "full") -> Array:
    """The convolution of two vectors: "full", "same" as the longer, or "valid" where they wholly overlap."""
    return call("convolve", a, v, mode)


def correlate(a: Operand, v: Operand, mode: str = "valid") -> Array:
    """The sum over n of a[n + k] * conj(v[n]), for each k of the mode."""
    return call("correlate", a, v, mode)
