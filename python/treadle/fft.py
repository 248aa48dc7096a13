"""Fourier transforms of any length up to 2**27. Elementwise work before and after one fuses into it.

`n` or `s` crops the input or pads it with zeros. `norm` says which direction divides by the length: "backward" or
"forward", or "ortho" for both by its root.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from treadle._core import Array, call, call_any
from treadle._output import stored
from treadle._typing import Axes, DeviceLike, DTypeLike, Operand, Out

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft", "irfft",
    "irfft2", "irfftn", "next_fast_len", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Sides: TypeAlias = Sequence[int] | None


def _named(norm: _Norm) -> str:
    return "backward" if norm is None else norm


def fft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The discrete Fourier transform along an axis."""
    return stored("fft", call("fft.fft", x, n, axis, _named(norm)), out)


def ifft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The inverse of fft()."""
    return stored("ifft", call("fft.ifft", x, n, axis, _named(norm)), out)


def rfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The first n // 2 + 1 frequencies of real items."""
    return stored("rfft", call("fft.rfft", x, n, axis, _named(norm)), out)


def irfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The inverse of rfft(). n is the length of the result, which is even unless it is given."""
    return stored("irfft", call("fft.irfft", x, n, axis, _named(norm)), out)


def hfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The real spectrum of a Hermitian signal, from its first half. n is the length of the result."""
    return stored("hfft", call("fft.hfft", x, n, axis, _named(norm)), out)


def ihfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Out = None) -> Array:
    """The inverse of hfft()."""
    return stored("ihfft", call("fft.ihfft", x, n, axis, _named(norm)), out)


def fftn(x: Operand, /, s: _Sides = None, axes: Axes = None, norm: _Norm = "backward", out: Out = None) -> Array:
    """The transform over several axes: by default all, or the last len(s)."""
    return stored("fftn", call("fft.fftn", x, s, axes, _named(norm)), out)


def ifftn(x: Operand, /, s: _Sides = None, axes: Axes = None, norm: _Norm = "backward", out: Out = None) -> Array:
    """The inverse of fftn()."""
    return stored("ifftn", call("fft.ifftn", x, s, axes, _named(norm)), out)


def rfftn(x: Operand, /, s: _Sides = None, axes: Axes = None, norm: _Norm = "backward", out: Out = None) -> Array:
    """fftn() of real items, with the last of the axes halved."""
    return stored("rfftn", call("fft.rfftn", x, s, axes, _named(norm)), out)


def irfftn(x: Operand, /, s: _Sides = None, axes: Axes = None, norm: _Norm = "backward", out: Out = None) -> Array:
    """The inverse of rfftn(). s is the shape of the result along the axes."""
    return stored("irfftn", call("fft.irfftn", x, s, axes, _named(norm)), out)


def fft2(x: Operand, /, s: _Sides = None, axes: Axes = (-2, -1), norm: _Norm = "backward", out: Out = None) -> Array:
    """fftn() over the last two axes."""
    return fftn(x, s, axes, norm, out)


def ifft2(x: Operand, /, s: _Sides = None, axes: Axes = (-2, -1), norm: _Norm = "backward", out: Out = None) -> Array:
    """ifftn() over the last two axes."""
    return ifftn(x, s, axes, norm, out)


def rfft2(x: Operand, /, s: _Sides = None, axes: Axes = (-2, -1), norm: _Norm = "backward", out: Out = None) -> Array:
    """rfftn() over the last two axes."""
    return rfftn(x, s, axes, norm, out)


def irfft2(x: Operand, /, s: _Sides = None, axes: Axes = (-2, -1), norm: _Norm = "backward", out: Out = None) -> Array:
    """irfftn() over the last two axes."""
    return irfftn(x, s, axes, norm, out)


def fftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """The frequency of each result of fft(), for samples that are d apart."""
    return call("fft.fftfreq", n, d, dtype, device)


def rfftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """The frequency of each result of rfft(), for samples that are d apart."""
    return call("fft.rfftfreq", n, d, dtype, device)


def fftshift(x: Operand, /, axes: Axes = None) -> Array:
    """Moves frequency 0 to the middle."""
    return call("fft.fftshift", x, axes)


def ifftshift(x: Operand, /, axes: Axes = None) -> Array:
    """The inverse of fftshift()."""
    return call("fft.ifftshift", x, axes)


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from target on with no prime factor over 11, or over 5 if real."""
    return int(call_any("fft.next_fast_len", target, real))
