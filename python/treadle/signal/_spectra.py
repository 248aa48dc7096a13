"""Spectra of overlapping frames. The frequencies take the place of `axis`, and an axis of frames comes last."""

import warnings
from typing import Literal, TypeAlias

from numpy.lib.array_utils import normalize_axis_index

from treadle._conversion import asarray
from treadle._core import Array, call_many
from treadle._typing import Operand
from treadle.signal.windows import WindowName, get_window

__all__ = ["coherence", "csd", "istft", "periodogram", "spectrogram", "stft", "welch"]

_Window: TypeAlias = WindowName | Operand
_Detrend: TypeAlias = Literal["constant", "linear", False] | None


def _window_for(caller: str, x: Array, samples: int, window: _Window, nperseg: int | None) -> Array:
    if not isinstance(window, str | tuple | float | int):
        weights = asarray(window)
        if nperseg is not None and weights.shape != (nperseg,):
            raise ValueError(f"{caller}: nperseg is {nperseg}, and the window has the shape {weights.shape}")
        return weights
    length = 256 if nperseg is None else nperseg
    if length < 1:
        raise ValueError(f"{caller}: nperseg must be positive, not {length}")
    if length > samples:
        warnings.warn(f"{caller}: nperseg is cut from {length} to the signal's {samples} samples", stacklevel=4)
    return get_window(window, min(length, samples), device=x.device)


def _spectrum(
    caller: str, x: Operand, window: _Window, nperseg: int | None, fs: float, noverlap: int | None, nfft: int | None,
    detrend: _Detrend, onesided: bool, axis: int, *options: object,
) -> tuple[Array, Array, Array]:  # fmt: skip
    if detrend and not isinstance(detrend, str):
        raise TypeError(f"{caller}: detrend is 'constant', 'linear' or False, not {detrend!r}")
    x = asarray(x)
    signals = [x, *(option for option in options if isinstance(option, Array))]
    if (least := min(signals, key=lambda own: own.size)).size == 0:
        empty = least.real.astype("float64")
        return empty, empty.copy(), empty.copy()
    nperseg, noverlap, nfft = (None if size is None else int(size) for size in (nperseg, noverlap, nfft))
    samples = max(own.shape[normalize_axis_index(axis, own.ndim, caller)] for own in signals)
    weights = _window_for(caller, x, samples, window, nperseg)
    f, t, values = call_many(
        f"signal.{caller}", x, weights, fs, noverlap, nfft, detrend or "none", onesided, axis, *options
    )
    return f, t, values


def stft(
    x: Operand, fs: float = 1.0, window: _Window = "hann", nperseg: int | None = 256, noverlap: int | None = None,
    nfft: int | None = None, detrend: _Detrend = False, return_onesided: bool = True, boundary: str | None = "zeros",
    padded: bool = True, axis: int = -1, scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:  # fmt: skip
    """The frequencies, the times and the short-time Fourier transform."""
    options = (scaling, boundary or "none", padded)
    return _spectrum("stft", x, window, nperseg, fs, noverlap, nfft, detrend, return_onesided, axis, *options)


def spectrogram(
    x: Operand, fs: float = 1.0, window: _Window = ("tukey", 0.25), nperseg: int | None = None,
    noverlap: int | None = None, nfft: int | None = None, detrend: _Detrend = "constant", return_onesided: bool = True,
    scaling: str = "density", axis: int = -1, mode: str = "psd",
) -> tuple[Array, Array, Array]:  # fmt: skip
    """The frequencies, the times and each frame's "psd", "complex" spectrum, "magnitude" or "angle"."""
    options = (scaling, mode)
    return _spectrum("spectrogram", x, window, nperseg, fs, noverlap, nfft, detrend, return_onesided, axis, *options)


def welch(
    x: Operand, fs: float = 1.0, window: _Window = "hann", nperseg: int | None = None, noverlap: int | None = None,
    nfft: int | None = None, detrend: _Detrend = "constant", return_onesided: bool = True, scaling: str = "density",
    axis: int = -1, average: str = "mean", *, skip_nan: bool = False,
) -> tuple[Array, Array]:  # fmt: skip
    """The frequencies and the average power of the frames.

    The mean stores no frames. With skip_nan it leaves out those that hold NaN or an infinity, and a channel with no
    others gives NaN.
    """
    options = (scaling, average, skip_nan)
    f, _, power = _spectrum("welch", x, window, nperseg, fs, noverlap, nfft, detrend, return_onesided, axis, *options)
    return f, power


def periodogram(
    x: Operand, fs: float = 1.0, window: _Window | None = "boxcar", nfft: int | None = None,
    detrend: _Detrend = "constant", return_onesided: bool = True, scaling: str = "density", axis: int = -1,
) -> tuple[Array, Array]:  # fmt: skip
    """welch() with the whole signal, or its first nfft samples, as one frame."""
    x = asarray(x)
    x = x[(*[slice(None)] * normalize_axis_index(axis, x.ndim, "periodogram"), slice(nfft))]
    window = "boxcar" if window is None else window
    return welch(x, fs, window, x.shape[axis], 0, nfft, detrend, return_onesided, scaling, axis)


def csd(
    x: Operand, y: Operand, fs: float = 1.0, window: _Window = "hann", nperseg: int | None = None,
    noverlap: int | None = None, nfft: int | None = None, detrend: _Detrend = "constant", return_onesided: bool = True,
    scaling: str = "density", axis: int = -1, average: str = "mean",
) -> tuple[Array, Array]:  # fmt: skip
    """The frequencies and the average cross power of two signals' frames. It is real if y is x itself."""
    if y is x:
        return welch(x, fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average)
    options = (scaling, average, asarray(y))
    f, _, power = _spectrum("csd", x, window, nperseg, fs, noverlap, nfft, detrend, return_onesided, axis, *options)
    return f, power


def coherence(
    x: Operand, y: Operand, fs: float = 1.0, window: _Window = "hann", nperseg: int | None = None,
    noverlap: int | None = None, nfft: int | None = None, detrend: _Detrend = "constant", axis: int = -1,
) -> tuple[Array, Array]:  # fmt: skip
    """The frequencies, and the squared cross power of two signals over the product of their own."""
    f, _, ratio = _spectrum("coherence", x, window, nperseg, fs, noverlap, nfft, detrend, True, axis, "", asarray(y))
    return f, ratio


def istft(
    Zxx: Operand, fs: float = 1.0, window: _Window = "hann", nperseg: int | None = None, noverlap: int | None = None,
    nfft: int | None = None, input_onesided: bool = True, boundary: bool | str | None = True, time_axis: int = -1,
    freq_axis: int = -2, scaling: str = "spectrum",
) -> tuple[Array, Array]:  # fmt: skip
    """The times and the signal from which stft() gave Zxx."""
    values = asarray(Zxx)
    frequencies = values.shape[normalize_axis_index(freq_axis, values.ndim, "istft")]
    length = int(nperseg) if nperseg is not None else 2 * (frequencies - 1) if input_onesided else frequencies
    noverlap, nfft = (None if size is None else int(size) for size in (noverlap, nfft))
    weights = _window_for("istft", values, length, window, length)
    t, x = call_many(
        "signal.istft",
        values,
        weights,
        fs,
        noverlap,
        nfft,
        input_onesided,
        freq_axis,
        time_axis,
        scaling,
        bool(boundary),
    )
    return t, x
