"""Changes of a signal's rate."""

from collections.abc import Callable

from numpy.lib.array_utils import normalize_axis_index

from treadle._conversion import asarray
from treadle._core import Array, call
from treadle._typing import Operand
from treadle.fft import fftfreq, fftshift
from treadle.signal.windows import WindowName, _name_and_parameters, get_window

__all__ = ["resample", "resample_poly"]


def resample(
    x: Operand, num: int, t: Operand | None = None, axis: int = 0,
    window: WindowName | Operand | Callable[[Array], Operand] | None = None, domain: str = "time",
) -> Array | tuple[Array, Array]:  # fmt: skip
    """num samples of the periodic signal, by cropping or padding its spectrum. Given the times t, also the new times.

    The window weights the spectrum: it is a name, the weights in the order of fft(), or a function of the frequencies.
    """
    if domain not in ("time", "freq"):
        raise ValueError(f"resample: domain is 'time' or 'freq', not {domain!r}")
    x = asarray(x)
    length = x.shape[normalize_axis_index(axis, x.ndim, "resample")]
    if callable(window):
        window = window(fftfreq(length, device=x.device))
    elif isinstance(window, str | tuple | float | int):
        window = fftshift(get_window(window, length, device=x.device))
    y = call("signal.resample", x, num, axis, window, domain == "freq")
    return y if t is None else (y, call("signal.resampled_times", t, length, num))


def resample_poly(
    x: Operand, up: int, down: int, axis: int = 0, window: WindowName | Operand = ("kaiser", 5.0),
    padtype: str = "constant", cval: float | None = None,
) -> Array:  # fmt: skip
    """The signal at up / down times its rate, through a sinc under a named window, or through the taps given instead."""
    if up != int(up) or down != int(down):
        raise ValueError(f"resample_poly: up and down must be whole, not {up} and {down}")
    design = (
        (None, *_name_and_parameters(window)) if isinstance(window, str | tuple | float | int) else (window, "", ())
    )
    return call("signal.resample_poly", x, int(up), int(down), axis, *design, padtype, cval)
