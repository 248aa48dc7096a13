"""SciPy's windows. A symmetric one is for filter design, and a periodic one (sym=False) for spectral analysis."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from treadle._core import Array, call
from treadle._typing import DeviceLike, DTypeLike

__all__ = ["bartlett", "blackman", "boxcar", "general_cosine", "get_window", "hamming", "hann", "kaiser", "tukey"]

# A name, a name with its parameters, or the beta of a Kaiser window.
WindowName: TypeAlias = str | tuple[Any, ...] | float
_Type: TypeAlias = DTypeLike | None
_Device: TypeAlias = DeviceLike | None


def _name_and_parameters(window: WindowName) -> tuple[str, list[float]]:
    if not isinstance(window, tuple):
        window = (window,) if isinstance(window, str) else ("kaiser", window)
    name, *parameters = window
    if str(name).startswith("general_cosine") and len(parameters) == 1:
        parameters = parameters[0]
    return name, [float(number) for number in parameters]


def get_window(
    window: WindowName, Nx: int, fftbins: bool = True, *, dtype: _Type = None, device: _Device = None
) -> Array:
    """A window by its name, such as "hann" or ("kaiser", 8.6). It is periodic if fftbins."""
    return call("signal.window", *_name_and_parameters(window), Nx, fftbins, dtype, device)


def boxcar(M: int, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """Ones."""
    return get_window("boxcar", M, not sym, dtype=dtype, device=device)


def hann(M: int, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """A raised cosine that ends at 0."""
    return get_window("hann", M, not sym, dtype=dtype, device=device)


def hamming(M: int, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """A raised cosine that ends at 0.08, which cancels the first side lobe."""
    return get_window("hamming", M, not sym, dtype=dtype, device=device)


def blackman(M: int, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """Three cosines, with side lobes 58 dB down."""
    return get_window("blackman", M, not sym, dtype=dtype, device=device)


def bartlett(M: int, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """A triangle that ends at 0."""
    return get_window("bartlett", M, not sym, dtype=dtype, device=device)


def kaiser(M: int, beta: float, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """A Bessel window. A greater beta widens the main lobe and lowers the others."""
    return get_window(("kaiser", beta), M, not sym, dtype=dtype, device=device)


def tukey(M: int, alpha: float = 0.5, sym: bool = True, *, dtype: _Type = None, device: _Device = None) -> Array:
    """Flat, with alpha of its length in two cosine tapers."""
    return get_window(("tukey", alpha), M, not sym, dtype=dtype, device=device)


def general_cosine(
    M: int, a: Sequence[float], sym: bool = True, *, dtype: _Type = None, device: _Device = None
) -> Array:
    """The sum over k of a[k] * cos(k * angle), where the angle runs from -pi to pi."""
    return get_window(("general_cosine", a), M, not sym, dtype=dtype, device=device)
