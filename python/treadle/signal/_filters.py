"""Convolution and filters. `mode` is "full", "same" as the first array, or "valid" where the two wholly overlap."""

from typing import overload

from treadle._core import Array, call, call_many
from treadle._typing import Axes, Operand

__all__ = [
    "convolve", "convolve2d", "correlate", "correlate2d", "detrend", "fftconvolve", "hilbert", "lfilter", "sosfilt",
]  # fmt: skip


def convolve(in1: Operand, in2: Operand, mode: str = "full", method: str = "auto") -> Array:
    """The convolution over all axes: "direct", by "fft", or the faster. With "fft", one NaN reaches every result."""
    return call("signal.convolve", in1, in2, mode, method)


def correlate(in1: Operand, in2: Operand, mode: str = "full", method: str = "auto") -> Array:
    """convolve() with in2 reversed and conjugated."""
    return call("signal.correlate", in1, in2, mode, method)


def fftconvolve(in1: Operand, in2: Operand, mode: str = "full", axes: Axes = None) -> Array:
    """The convolution by FFT along some axes. The others broadcast."""
    return call("signal.fftconvolve", in1, in2, mode, axes)


def convolve2d(in1: Operand, in2: Operand, mode: str = "full", boundary: str = "fill", fillvalue: Operand = 0) -> Array:
    """The direct convolution of matrices. Beyond its edges in1 is fillvalue ("fill"), "wrap"s or is "symm"etric."""
    return call("signal.convolve2d", in1, in2, mode, boundary, fillvalue)


def correlate2d(
    in1: Operand, in2: Operand, mode: str = "full", boundary: str = "fill", fillvalue: Operand = 0
) -> Array:
    """convolve2d() with in2 reversed and conjugated."""
    return call("signal.correlate2d", in1, in2, mode, boundary, fillvalue)


@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def lfilter(
    b: Operand, a: Operand, x: Operand, axis: int = -1, zi: Operand | None = None
) -> Array | tuple[Array, Array]:
    """Filters by the numerator b and the denominator a. Given the state zi, it also returns the final state."""
    y, zf = call_many("signal.lfilter", b, a, x, axis, zi)
    return y if zi is None else (y, zf)


@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: Operand | None = None) -> Array | tuple[Array, Array]:
    """Filters by rows of second-order sections. Given the state zi, it also returns the final state.

    As in SciPy, float64 sections make the result float64.
    """
    y, zf = call_many("signal.sosfilt", sos, x, axis, zi)
    return y if zi is None else (y, zf)


def hilbert(x: Operand, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal, whose imaginary part is the Hilbert transform. N crops x or pads it with zeros."""
    return call("signal.hilbert", x, N, axis)


def detrend(data: Operand, axis: int = -1, type: str = "linear") -> Array:
    """The data less its mean ("constant") or its least-squares line ("linear")."""
    return call("signal.detrend", data, axis, type)
